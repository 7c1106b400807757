"""How commits.txt, uncommitted/, local/ and answers.json were made: `python -m tests.promises.v0_2_0.make`.

It is a record, and a pattern for the next release. The files are worth something only because the second release
(38e0f80, which still called itself 0.1.0) wrote them, so never run it with other code. The story is that of 0.1.0, so
that the same tests apply, but `run` does some of the work.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.promises.old_project import FOLDER, SECOND, answers, files_with_placeholders, items
from tests.promises.v0_1_0.make import BUGS, PRD
from tests.sandbox import Sandbox

# With a subtask for "Status", the ids are those that 0.1.0 gave.
SETTINGS = 'checks = ["test ! -e broken"]\n\n[sections]\nwork = ["Status"]\n'


def live(project):
    def do(*arguments):
        return project.json(*arguments)

    def work(words):
        (found,) = [name for name, item in items(project).items() if ".S" in name and words in item["title"]]
        return found

    def run(words, agent, code=0):
        return project.json("run", "--scope", work(words), "--attempts", 2, "--command", agent, code=code)

    project.write("PRD.md", PRD)
    project.write("planner.toml", SETTINGS)
    project.write("tests/test_plots.txt", "No plots yet.\n")
    project.commit("Write the PRD")
    do("start")
    do("edit", work("FR-001"), "--check", "grep -q apply plots.txt")
    do("edit", work("FR-003"), "--check", "grep -q card rents.txt", "--as", "ada")  # it waits for a person
    assert run("FR-001", "echo apply | tee plots.txt > tests/test_plots.txt")["completed"]
    assert run("Status", 'planner mark "$PLANNER_ITEM" blocked --note "The meeting has not been held"', 1)["held"]
    project.write("offers.txt", "7 days\n")
    project.commit("Let offers lapse")
    do("verify", work("FR-002"))
    do("mark", work("FR-002"), "done", "--tokens", 900)
    do("mark", work("Gate"), "done")
    do("note", "Rents are kept in pence", "--kind", "decision", "--priority", "critical")
    do("note", "Use the council's survey", "--item", work("map"))
    do("edit", work("map"), "--title", "Draw the field")
    do("note", "Ask Mina for the date", "--item", work("Status"))
    do("note", "--retire", do("note", "The meeting is in March")["notes"][0]["id"])
    do("checkpoint", "create", "first-week")
    project.commit("Plan")

    # A delta: finished work gets a follow-up, and open work a new title.
    project.edit("by card", "by card or transfer")
    project.revise("7 days", "14 days")
    assert run("compost", "echo $PLANNER_ITEM >> broken", 1)["failed"]

    # Each branch makes a session 003 with a phase P3, so the join renumbers one of them.
    project.git("switch", "-c", "shed")
    project.revise("## Non-goals", "## Shed\n\nTools in the shed are signed out.\n\n## Non-goals")
    do("mark", work("Shed"), "done", "--note", "The book hangs by the door")
    project.commit("Add the shed")
    project.git("switch", "main")
    project.revise("## Watering", "## Bees\n\nA hive needs the neighbours' consent.\n\n## Watering")
    do("mark", work("Bees"), "researching", "--note", "Two hives at most")
    project.commit("Add bees")
    project.git("merge", "shed")
    assert do("reconcile")["renumbered"]

    do("next", "--claim", "--scope", work("Watering"), "--as", "ada", "--role", "builder")
    do("mark", work("Watering"), "implementing", "--step", "execute", "--as", "ada", "--role", "builder")
    project.write("TEST_RESULTS.md", BUGS)
    do("bugfix", "TEST_RESULTS.md")
    project.commit("Join the branches")

    # From here on, only the working tree and the local log know.
    do("mark", "004/bugfix/001/P1.M1.T1.S1", "done", "--note", "The field was too short")
    do("next", "--claim", "--scope", "004/bugfix/001/P1.M1.T2.S1", "--as", "bob")
    do("checkpoint", "create", "before-harvest")
    do("mark", work("Draw the field"), "done", "--note", "Drawn to scale")
    do("mark", work("seeds"), "done")


def store(project):
    """Proof names commits, so all of them are kept. `git fast-import` gives them the same hashes again."""
    stored = Sandbox(SECOND.folder)
    for part in ("uncommitted", "local"):
        shutil.rmtree(stored.root / part, ignore_errors=True)
    stored.write("commits.txt", project.git("fast-export", "--all").stdout)
    for name in project.git("ls-files", "--modified", "--others").stdout.splitlines():
        stored.write(f"uncommitted/{name}", project.read(name))
    local = stored.root / "local"
    shutil.copytree(project.root / ".git/planner", local, ignore=shutil.ignore_patterns("cache", "*lock", "output"))
    for path in files_with_placeholders(local):
        path.write_text(path.read_text().replace(str(project.root), FOLDER))

    tables = [
        f'"{name}": {{\n' + ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in table.items()) + "\n}"
        for name, table in answers(project, SECOND.questions).items()
    ]
    stored.write("answers.json", "{\n" + ",\n".join(tables) + "\n}\n")


if __name__ == "__main__":
    os.environ |= {f"GIT_{who}_{part}": "dev" for who in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    os.environ |= {"USER": "dev", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_EDITOR": "true"}
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        project = Sandbox(os.path.realpath(folder))
        live(project)
        store(project)
