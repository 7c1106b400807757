import json
import keyword
import os
import re

import click
import pytest

import planner
from planner.cli.app import GROUPS, app
from tests.runner.scripted import posix_only
from tests.sandbox import LIST, flat_backlog
from tests.system.depth import exhaustive_only

CONTEXT = click.Context(app)
COMMANDS = [name for names in GROUPS.values() for name in names if not app.get_command(CONTEXT, name).hidden]
FRONT_END_ONLY = ("hook", "mcp")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_and_a_function(empty, name):
    assert f"planner {name}" in empty.run(name, "--help").out.partition("Example:")[2]
    assert name in FRONT_END_ONLY or callable(getattr(planner, name + "_" * keyword.iskeyword(name)))


def test_every_public_name_resolves():
    assert all(getattr(planner, name) for name in planner.__all__)


def test_help_leads_with_the_daily_commands_and_lists_each_once(empty):
    listed = re.findall(r"^  ([a-z]+)  ", empty.run("--help").out, re.M)
    assert listed[:2] == ["start", "run"] and listed[-1] == "hook" and sorted(listed) == sorted(COMMANDS)


@pytest.mark.parametrize(
    "arguments", [["nonsense"], ["status", "--nope"], ["mark"], ["mark", LIST], ["--session", "1", "start"], []]
)
def test_bad_usage_is_one_json_object(shed, arguments):
    assert shed.error(*arguments, code=2)["code"] == "usage"


def test_an_error_is_a_cause_and_a_cure_on_stderr(shed):
    code, out, err = shed.process("show", "P7")
    assert (code, out) == (1, "") and [line.partition(":")[0] for line in err.splitlines()] == ["error", "hint"]


def test_json_has_no_colour_even_where_colour_is_forced(shed):
    output = shed.process("status", "--json", env=os.environ | {"FORCE_COLOR": "1"})
    assert json.loads(output.out)["progress"]["total"] == 5


@pytest.mark.parametrize("command", [["status"], ["next"], ["show", LIST], ["mark", LIST, "done"]])
def test_titles_stay_text(empty, command):
    document = flat_backlog(1)
    document["backlog"][0]["milestones"][0]["tasks"][0]["subtasks"][0]["title"] = "[beta] [/x] a|b\n\x1b[2J :smile:"
    empty.start_with(document)
    assert "[beta] [/x] a|b\\n\\x1b[2J :smile:" in empty.process(*command, env=os.environ | {"FORCE_COLOR": "1"}).out


def test_status_of_two_thousand_items_fits_a_screen(empty):
    empty.start_with(flat_backlog(2000))
    lines = empty.run("status").out.splitlines()
    assert len(lines) < 60 and max(map(len, lines)) <= 80
    assert len(empty.run("status", "--all").out.splitlines()) > 2000


def test_completion_offers_commands_and_ids(shed):
    def offered(words):
        asking = {"_PLANNER_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return [line.partition(",")[2] for line in shed.process(env=os.environ | asking).out.split()]

    assert offered("planner sta") == ["start", "status"]
    assert offered("planner mark p1.m2.t1.") == ["P1.M2.T1.S1"]


def test_the_demo_tells_the_whole_story(empty):
    output = empty.run("demo", empty.root / "demo")
    assert "[-7-]{+14+}" in output.out and "No faults in 2 sessions" in output.out
    assert "start --skip 3" in output.out and "its checks passed" in output.out
    assert set(re.findall("Files: (.*)", output.out)) == {"loans.py"}
    assert empty.error("demo", empty.root / "demo")["code"] == "folder-in-use"


def test_the_demo_does_without_git(empty):
    output = empty.process("demo", "story", env=os.environ | {"PATH": ""})
    assert output.code == 0 and "No faults in 2 sessions" in output.out


@exhaustive_only
@posix_only
def test_a_slow_command_shows_progress_on_a_terminal_and_nowhere_else(shed):
    shed.write("planner.toml", 'checks = ["sleep 1.5"]\n')
    screen, terminal = os.openpty()
    assert shed.process("verify", stderr=terminal).code == 0
    os.close(terminal)
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    assert "planner verify: running sleep 1.5" in shown and shown.endswith(" \r")
    assert shed.process("verify").err == ""
