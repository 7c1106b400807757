"""During a run, the guard keeps git from taking a person's ignored files."""

import json

import pytest

TAKING = [
    *("git clean -fdx", "git clean -xdf", "git clean -f -X", "git -C . clean --force -d -x src", "git clean -ffdX"),
    *("npm test; bash -c 'git clean -fx'", "git stash --all", "git stash -a", "git stash push -qa -m wip"),
    *("git stash save --all wip", "git stash -a -- src"),
]
HARMLESS = [
    *("git clean -ndx", "git clean -X --dry-run", "git clean -fd", "git clean -f -e x", "git clean -f -- -x"),
    *("git stash", "git stash -u", "git stash pop", "git stash list --all", "git stash push --message -a"),
    *("git stash && git commit -a", "echo git clean -fdx", "rm -r build"),
]


@pytest.fixture
def committed(shed):
    shed.commit()
    return shed


def refused(project):
    return [command for command in TAKING + HARMLESS if project.run("guard", "--command", command).code]


def test_only_what_takes_ignored_files_is_refused_and_only_in_a_run(committed, monkeypatch):
    assert refused(committed) == []
    monkeypatch.setenv("PLANNER_ITEM", "P1.M1.T1.S1")
    assert refused(committed) == TAKING


@pytest.mark.parametrize("command", ["git clean -fdx", "git stash -a"])
def test_the_hook_says_what_to_do_instead(committed, monkeypatch, command):
    payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": command}})
    assert committed.process("hook", "claude", stdin=payload) == (0, "", "")
    monkeypatch.setenv("PLANNER_ITEM", "P1.M1.T1.S1")
    output = committed.process("hook", "claude", stdin=payload)
    assert output.code == 2 and "`rm -r build`" in output.err
