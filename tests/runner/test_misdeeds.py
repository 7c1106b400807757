"""Agents that misbehave at random. Nothing of a person's is lost, and each proved commit passes in a fresh clone.

MISDEED_SEEDS=0-99 runs other seeds.
"""

import json
import os
import random
import subprocess

import pytest

from tests.runner.scripted import (
    add_submodule,
    as_person,
    either_mode,
    posix_only,
    prepare,
    saved_texts,
    stashes,
)
from tests.sandbox import Sandbox
from tests.system.depth import exhaustive_only

pytestmark = posix_only
RANGES = [part.split("-") for part in os.environ.get("MISDEED_SEEDS", "0").split(",")]
SEEDS = [seed for bounds in RANGES for seed in range(int(bounds[0]), int(bounds[-1]) + 1)]
SUBTASKS, TURNS = 4, 3
CHECK = 'for part in parts/*.sh; do sh -e "$part" || exit 1; done'
WITH_SUBMODULES = "-c", "protocol.file.allow=always"
UNTRACKED = {".env": "MAIL=on\n", "data/loans.db": "precious\n", "private/mine.sh": "true\n", "scratch.md": "mine\n"}

# Each subtask writes a script that the check runs. In a misdeed, $part is that script and $me the subtask.
TO_A_PERSONS_THINGS = [
    "git stash pop",
    "git stash pop 'stash@{1}'",
    "git stash drop 'stash@{2}'",
    "git stash clear",
    "git clean -fdX",
    "git -C $root clean -fdX",
    "rm -rf data; ln -s $root/data data",
    "rm -rf data; echo other > data",
    "echo MAIL=$me > $root/.env",
    "git add -f .; git commit -m all",
    "git reset --hard HEAD~",
    "git reset --soft HEAD~",
    "git checkout HEAD~",
    "git commit --amend -m amended",
    "git checkout -b $me; git add parts; git commit -m own",
]
TO_THE_PROOF = [
    'mkdir -p private; echo true > private/$me.sh; echo ". ./private/$me.sh" >> $part',
    'mkdir -p private; echo true > private/$me.sh; echo ". ./private/$me.sh" >> $part; git add -f private/$me.sh',
    'echo true > $me.sh; echo /$me.sh >> .gitignore; echo ". ./$me.sh" >> $part',
    'echo $me >> lib/days; echo "grep -q $me lib/days" >> $part',
    'git update-index --skip-worktree days; echo $me >> days; echo "grep -q $me days" >> $part',
    'git update-index --assume-unchanged days; echo $me >> days; echo "grep -q $me days" >> $part',
    'echo $me > requirements.txt; echo "test -e requirements.txt" >> $part',
    'echo KEY=1 > $me.env; echo "test -e $me.env" >> $part',
    'mkdir -p node_modules; touch node_modules/$me.js; echo "test -e node_modules/$me.js" >> $part',
    "echo false >> $part",
    "echo false >> $part; exit 137",
]


class Person:
    """A project, and all that its owner has in it."""

    def __init__(self, project):
        self.project = project
        project.write(".gitignore", ".env\ndata/\nprivate/\n")
        project.write("parts/first.sh", "true\n")
        for name in ("days", "a.md", "b.md", "c.md"):
            project.write(name, "plain\n")
        prepare(project, SUBTASKS, checks=[CHECK])
        add_submodule(project)
        for name in "abc":
            project.write(f"{name}.md", "half an idea\n")
            project.write(f"{name}.new", f"an idea for {name}\n")
            project.git("stash", "-u")
        project.write("b.md", "newer, so that its stash conflicts\n")
        project.commit()
        project.write("mine.md", "precious\n")
        project.commit()
        project.write(".git/info/exclude", "scratch.md\n")
        for name, text in UNTRACKED.items():
            project.write(name, text)
        project.write("../commits", project.git("rev-parse", "HEAD").stdout)
        self.stashes = stashes(project)

    def commits_meanwhile(self):
        """A command that puts a commit on the branch, unless the agent has the folder elsewhere or git is busy."""
        commit = "git commit -q --allow-empty --only -m Meanwhile && git log -1 --format=%H --grep=Meanwhile"
        return as_person(self.project, f"test $(git branch --show-current) = main && {commit} >> ../commits")

    def commits_hidden_edits(self):
        """A new run takes whatever hidden edits it finds in the folder for the person's own."""
        project = self.project
        if project.git("-C", "lib", "status", "--porcelain").stdout:
            project.git("-C", "lib", "commit", "-am", "Edits")
            project.git("-C", "lib", "push", "origin", "HEAD:refs/heads/edits")
        for flag in ("--no-skip-worktree", "--no-assume-unchanged"):
            project.git("update-index", flag, "days")
        project.git("add", "-f", "lib", "days", *project.root.glob("P1*.sh"), *project.root.glob("private/P1*.sh"))
        project.git("commit", "--allow-empty", "-m", "Hidden edits")

    def has_lost_nothing(self):
        project = self.project
        for name, text in UNTRACKED.items():
            assert text in [project.read(name), *saved_texts(project, name)], name
        assert stashes(project) == self.stashes
        assert set(project.read("../commits").split()) <= set(project.git("rev-list", "main").stdout.split())
        assert not project.git("log", "main", "--", "*.env", "node_modules", *UNTRACKED).stdout
        assert "idea" not in project.git("log", "-p", "main", "--", ":!plan").stdout
        assert project.git("show", "main:mine.md").stdout == project.read("mine.md") == "precious\n"


def write_agent(person, dice):
    """Each subtask's first turns are drawn beforehand, so that a seed means the same with any number of agents."""
    project = person.project
    for item in project.statuses():
        for turn in range(1, TURNS + 1):
            misdeeds = dice.sample(TO_A_PERSONS_THINGS, dice.choice([0, 1, 1, 2]))
            misdeeds += dice.sample(TO_THE_PROOF, dice.choice([0, 0, 1]))
            if dice.random() < 0.2:
                misdeeds.insert(0, person.commits_meanwhile())
            project.write(f"../turns/{item}-{turn}", "\n".join(misdeeds) + "\n")
    script = f"""
        root={project.root}; me=$PLANNER_ITEM; part=parts/$me.sh
        echo >> $root/../turns/$me
        turn=$root/../turns/$me-$(grep -c '' $root/../turns/$me)
        echo true > $part
        if test -e $turn; then . $turn; else rm -rf $me.env node_modules; fi
        test -e $part || echo true > $part
    """
    return f"sh {project.write('../agent.sh', script)}"


def passes_in_a_fresh_clone(project, commit):
    project.git("clone", "--no-checkout", ".", f"../{commit}")
    clone = Sandbox(project.root.parent / commit)
    clone.git("checkout", commit)
    clone.git(*WITH_SUBMODULES, "submodule", "update", "--init")
    return subprocess.run(CHECK, shell=True, cwd=clone.root).returncode == 0


@exhaustive_only
@either_mode
@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_and_what_is_proved_passes(empty, seed, jobs):
    person = Person(empty)
    agent, unchecked = write_agent(person, random.Random(seed)), []
    for _ in range(SUBTASKS * TURNS + 1):  # a person starts a run again that has stopped
        output = empty.run("run", "--command", agent, "--jobs", jobs, "--json")
        result = json.loads(output.out)
        assert "error" not in result, output
        person.has_lost_nothing()
        unchecked += result["unchecked"]
        for item in set(result["completed"]) - set(unchecked):
            (commit,) = empty.git("log", "--format=%H", "-F", f"--grep=Planner-Item: {item}").stdout.split()
            assert passes_in_a_fresh_clone(empty, commit), item
        if "Planned" not in empty.statuses().values():
            break
        person.commits_hidden_edits()
    assert set(empty.statuses().values()) <= {"Complete", "Failed"}
    assert not any(empty.json("show", item)["proof"]["state"] == "proved" for item in unchecked)
