"""A new project's first subtask, and the hints that lead from `init` to a run."""

import json
import subprocess
import sys

import pytest

from tests.runner.reviewing import reviewer_command, reviews
from tests.runner.scripted import either_mode
from tests.sandbox import PRD, assert_strict, flat_backlog
from tests.system.depth import exhaustive_only

FIRST = "P1.M1.T1.S1"
SETTINGS = 'checks = ["sh check.sh"]\njunit = "out.xml"\n[agents.builder]\ncommand = "true"\n'
BUILDER = f"""\
if [ ! -e check.sh ]; then
  echo '"{sys.executable}" -B -m pytest -q -p no:cacheprovider --junitxml=junit.xml' > check.sh
fi
name=part_$(echo $PLANNER_ITEM | tr -d .)
echo 'BUILT = True' > $name.py
echo "def test_it(): import $name" > test_$name.py
"""


@pytest.fixture
def new(empty):
    empty.write("PRD.md", PRD)
    empty.write("planner.toml", SETTINGS)
    return empty


def assert_all_waits(project):
    first = project.titled("check.sh")
    others = [item for item in project.backlog().subtasks() if item.id != first.id and item.status == "Planned"]
    assert others and all(first.id in item.dependencies for item in others)
    assert [item["id"] for item in project.json("next", "--all")["items"]] == [first.id]
    assert project.codes() == []


def test_the_draft_begins_with_it(new):
    new.edit("## 3. Sign-in", "## Project setup\n\nCreate the repository with Vite.\n\n## 3. Sign-in")
    assert new.json("start")["first_subtask"] == FIRST
    assert "out.xml" in new.titled("check.sh").text
    assert_strict(new.backlog())
    assert_all_waits(new)
    before = new.files()
    assert new.json("start")["reread"] is None and new.files() == before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("planner.toml", 'checks = ["sh check.sh"]'),
        ("planner.toml", SETTINGS.replace("sh check.sh", "make test")),
        ("src/app.py", ""),
    ],
)
def test_other_drafts_keep_their_ids(new, name, text):
    new.write(name, text)
    new.json("start")
    assert new.titled("list a tool").id == FIRST


@pytest.mark.parametrize("flags", [(), ("--replace",), ("--merge",), ("--append",)])
def test_an_import_keeps_it_and_waits_for_it(new, flags):
    new.json("start")
    assert f"{FIRST} is planned already" in new.json("breakdown", "--print")["prompt"]
    new.write("answer.json", json.dumps(flat_backlog(2)))
    new.json("import", "answer.json", *flags)
    assert new.titled("check.sh").id == FIRST
    assert_strict(new.backlog())
    assert_all_waits(new)


def test_a_delta_keeps_it_and_new_work_waits_for_it(new):
    new.json("start")
    text = new.titled("check.sh").text
    assert new.revise("- **FR-003**", "- **FR-004**: Members can pay a deposit.\n- **FR-003**")["unknown"] == []
    assert new.titled("check.sh").text == text
    assert_all_waits(new)


@pytest.mark.parametrize("is_touched", [False, True])
def test_a_plan_from_before_the_settings_gets_it(shed, is_touched):
    if is_touched:
        shed.json("edit", FIRST, "--title", "Mine")
    shed.write("planner.toml", SETTINGS)
    assert shed.json("start")["first_subtask"] == ("P2.M1.T1.S1" if is_touched else FIRST)
    assert_all_waits(shed)


def test_a_given_backlog_gets_it(new):
    new.start_with(flat_backlog(2))
    assert_all_waits(new)


def test_with_no_agent_the_way_leads_to_next(empty):
    empty.write("PRD.md", PRD)
    empty.write("app.py", "")
    said = empty.run("start").out
    assert "planner breakdown --existing" in said and "planner init --with" in said
    assert said.endswith("Next: planner next\n")


def test_with_a_builder_the_way_leads_to_breakdown_and_run(new):
    new.write("app.py", "")
    assert new.json("start")["next"] == new.json("start")["next"] == "planner breakdown --existing"
    assert new.json("start", "--as", "ada")["next"] == "planner next"
    new.write("../answer.json", json.dumps(flat_backlog(2)))
    assert new.json("import", "../answer.json")["next"].startswith("git init && git add -A && git commit")
    new.commit()
    new.json("mark", FIRST, "done")
    assert new.json("start")["next"] == "planner run"
    new.write("more.py", "")
    assert new.json("start")["next"].startswith("git add -A && git commit")


@exhaustive_only
@either_mode
def test_from_an_empty_folder_to_reviewed_commits(empty, jobs):
    empty.git("init", "-b", "main")
    hint = empty.json("init", "--with", "claude")["next"]
    empty.write("PRD.md", "# Shed\n\n## Features\n\n- **FR-001**: Lend a tool.\n- **FR-002**: Rate a loan.\n")
    reviewer = reviewer_command(empty, "export PROOF=check.sh; answer")
    for command in (f"sh {empty.write('../builder', BUILDER)}", reviewer):
        empty.edit('with = "claude"', f"command = {json.dumps(command)}", "planner.toml")
    subprocess.run(hint, shell=True, cwd=empty.root, check=True, capture_output=True)

    assert empty.json("run", "--jobs", jobs)["stopped"] == "done"
    assert reviews(empty)[0] == FIRST and len(empty.statuses()) == 3
    for item_id in empty.statuses():
        proof = empty.json("show", item_id)["proof"]
        assert proof["evidence"] == ["checks", "tests", "review"] and len(proof["tests"]) == 1
    empty.write("package-lock.json", "{}")
    assert empty.json("init", "--with", "claude")["changed"] == []
    assert empty.git("status", "--porcelain").stdout == "?? package-lock.json\n"
