"""A run goes on through what the real hosts meet at night. real_hosts.py says how to opt in."""

import json
import sys

import pytest

from tests.runner.scripted import ONE, TWO, is_at_rest, landed, prepare
from tests.system.real_hosts import isolated, opt_in, planner, requests

pytestmark = opt_in
each_host = pytest.mark.parametrize("host", ["claude", "codex", "gemini", "opencode", "copilot"])
FLAGS = {"gemini": ["--yolo"]}
HALF, REST, SECOND = (["shell", f"echo good > {name}.txt"] for name in ("half", "a", "b"))
NOT_RESUMED = [["shell", "echo bad > fresh.txt"]]

RESUME_UNKNOWN = """
import sys
from planner.hosts.replies import Reply
from planner.runner.launcher import Launcher
from planner.runner.processes import Processes
from planner.store.project import find_project

project, earlier = find_project(), Reply(session="11111111-1111-4111-8111-111111111111", session_tokens=50)
logs = project.root.parent / "logs"
launcher = Launcher(sys.argv[1], None, ())
_, reply = launcher.ask(project, "Go", Processes(), logs, seconds=200, environment={}, resume=earlier)
print(reply.answer, reply.tokens, reply.trouble)
"""


def run(project, host, script, *arguments):
    return planner(project, script, "run", "--with", host, *arguments, flags=FLAGS.get(host, []))


def assert_resumed(project, result):
    assert (result["stopped"], landed(project), project.json("show", ONE)["attempts"]) == ("done", [ONE], 1), result
    assert sorted(path.name for path in project.root.glob("*.txt")) == ["a.txt", "half.txt"] and is_at_rest(project)
    assert "cut off the last turn" in requests(project).splitlines()[-1]
    assert result["tokens"] == 330  # two calls and an answer, each counted once


@each_host
def test_a_host_finishes_a_subtask_and_shows_what_it_does(empty, host):
    project = prepare(empty, 1)
    done = isolated(project, [[REST]], "planner", "run", "--with", host, "--verbose", "--", *FLAGS.get(host, []))
    assert (done.returncode, landed(project)) == (0, [ONE]), done.stdout + done.stderr
    assert ": echo good > a.txt\n" in done.stdout + done.stderr and "Finished.\n" in done.stdout + done.stderr


@each_host
def test_a_run_waits_out_two_outages_and_resumes_the_session(empty, host):
    project = prepare(empty, 1)
    script = [[HALF, ["outage", 503], REST, ["outage", 500]], NOT_RESUMED]
    assert_resumed(project, run(project, host, script, "--wait", "10m", "--attempts", "1"))


@each_host
def test_a_run_waits_for_the_network(empty, host):
    project = prepare(empty, 1)
    script = [[HALF, ["outage", "offline"], REST], NOT_RESUMED]
    assert_resumed(project, run(project, host, script, "--wait", "10m", "--attempts", "1"))


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_a_turn_that_runs_out_of_time_in_its_retries_costs_no_attempt(empty, host):
    project = prepare(empty, 1)
    project.write(".gemini/settings.json", json.dumps({"general": {"maxAttempts": 10}}))
    project.commit()
    flags = {
        "claude": ["--settings", json.dumps({"env": {"CLAUDE_CODE_MAX_RETRIES": "10"}})],
        "codex": ["-c", "model_providers.mock.stream_max_retries=100"],
        "gemini": ["--yolo"],
    }
    script = [[HALF, ["outage", 500]]]
    result = planner(project, script, "run", "--with", host, "--timeout", "40s", "--attempts", "1", flags=flags[host])
    assert (result["stopped"], result["failed"], result["tokens"]) == ("host", [], 110), result
    assert result["seconds"] > 40 and "--wait" in result["reason"]


@each_host
def test_a_refusal_costs_one_attempt(empty, host):
    project = prepare(empty, 2)
    result = run(project, host, [[["refuse"]], [REST], [SECOND]], "--wait", "10m")
    assert (result["stopped"], landed(project)) == ("done", [ONE, TWO]), result
    assert [project.json("show", name)["attempts"] for name in (ONE, TWO)] == [2, 1]
    assert "The agent did not finish" in requests(project)


@each_host
def test_a_failed_login_is_not_waited_for(empty, host):
    project = prepare(empty, 1)
    result = run(project, host, [401], "--wait", "10m")
    assert (result["stopped"], result["failed"]) == ("host", []) and "--wait" not in result["reason"], result


@each_host
def test_a_session_that_the_host_does_not_know_is_begun_again(empty, host):
    done = isolated(prepare(empty, 1), [[]], sys.executable, "-c", RESUME_UNKNOWN, host)
    assert done.stdout == "Finished. 110 None\n", done.stderr
