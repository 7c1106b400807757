"""A subtask gets as many attempts as the limit allows, whatever hooks and agents do to the plan on the way."""

import json
import sys

import pytest

from tests.runner.scripted import (
    BUILD,
    ONE,
    calls,
    either_mode,
    hook,
    is_at_rest,
    kept_file,
    posix_only,
    prepare,
    run,
    some_cases,
)
from tests.system.depth import exhaustive_only

pytestmark = [posix_only, exhaustive_only]


def until_call(number, project):
    """From that call on, the agent cannot start. That stops the run, so an endless one fails its test."""
    return f"[ $(wc -l < {project.root.parent}/calls) -lt {number} ] || exit 127"


@either_mode
def test_a_hook_that_refuses_every_commit_uses_up_the_attempts(empty, jobs):
    project = prepare(empty, 1)
    hook(project, f"! test -f {ONE}.txt")
    result = run(project, f"{until_call(6, project)}; {BUILD}", "--jobs", jobs, code=1)
    assert (result["failed"], len(calls(project))) == ([ONE], 3)


def test_refused_commits_are_counted_across_runs(empty):
    project = prepare(empty, 1)
    hook(project, f"! test -f {ONE}.txt")
    assert run(project, f"{until_call(3, project)}; {BUILD}", code=1)["stopped"] == "host"
    result = run(project, f"{until_call(9, project)}; {BUILD}", code=1)
    assert (result["failed"], len(calls(project))) == ([ONE], 4)


def test_landed_work_that_is_reopened_has_all_its_attempts_again(empty):
    project = prepare(empty, 1)
    run(project, f"[ $(wc -l < ../calls) -lt 3 ] || {BUILD}")
    project.json("mark", ONE, "planned")
    assert (run(project, "true", code=1)["failed"], len(calls(project))) == ([ONE], 6)


@some_cases("meddling", ["git stash -uq", "planner reset $PLANNER_ITEM", "planner undo"])
def test_an_agent_cannot_win_itself_more_attempts(empty, meddling):
    project = prepare(empty, 1)
    result = run(project, f"{until_call(6, project)}; {meddling}", code=1)
    assert (result["failed"], len(calls(project))) == ([ONE], 3)


@either_mode
def test_a_commit_that_git_cannot_sign_stops_the_run_and_costs_no_attempt(empty, jobs):
    project = prepare(empty, 1)
    project.git("config", "commit.gpgsign", "true")
    project.git("config", "gpg.program", "false")
    result = run(project, BUILD, "--jobs", jobs, "--attempts", 1, code=1)
    assert (result["stopped"], result["failed"]) == ("blocked", []) and "sign" in result["reason"]
    assert kept_file(project, *result["kept"], f"{ONE}.txt") == "made"
    project.git("config", "commit.gpgsign", "false")
    assert run(project, BUILD, "--jobs", jobs, "--attempts", 1)["completed"] == [ONE] and is_at_rest(project)


@either_mode
def test_a_message_that_a_hook_refuses_stops_the_run_and_names_the_setting(empty, jobs):
    project = prepare(empty, 1)
    project.write(".git/hooks/commit-msg", '#!/bin/sh\ngrep -q "^feat: " "$1"\n').chmod(0o755)
    result = run(project, BUILD, "--jobs", jobs, code=1)
    assert (result["stopped"], calls(project)) == ("blocked", [ONE]) and "commit_prefix" in result["reason"]
    project.write("planner.toml", project.read("planner.toml") + 'commit_prefix = "feat: "')
    assert run(project, BUILD, "--jobs", jobs)["completed"] == [ONE] and is_at_rest(project)


# Linux offers a signal first to the thread whose id it was sent to.
A_WORKER_THREAD = "$(ls /proc/$PPID/task | grep -vx $PPID | head -1)"


@pytest.mark.parametrize("target", ["$PPID", A_WORKER_THREAD] if sys.platform == "linux" else ["$PPID"])
def test_a_signal_stops_an_agent_that_is_too_quick_to_be_seen_running(empty, target):
    project = prepare(empty, 1)
    calls_file = project.root.parent / "calls"
    agent = f"echo call >> {calls_file}; kill -TERM {target}"
    result = json.loads(project.process("run", "--command", agent, "--attempts", 9, "--json").out)
    assert (result["stopped"], len(calls(project))) == ("interrupted", 1) and is_at_rest(project)


@some_cases("is_tracked", [True, False])
def test_a_file_that_both_setup_and_the_agent_write_lands(empty, is_tracked):
    if is_tracked:
        empty.write("deps.lock", "old\n")
    empty.write("gone.md", "old\n")
    project = prepare(empty, 1, settings='setup = "echo set-up | tee deps.lock > built"')
    assert run(project, f"{until_call(3, project)}; echo added >> deps.lock; rm gone.md", "--jobs", 2)["kept"] == []
    assert project.read("deps.lock") == "set-up\nadded\n"
    assert project.json("show", ONE)["proof"]["files"] == ["deps.lock", "gone.md"]


def test_taking_back_what_setup_wrote_is_no_work(empty):
    project = prepare(empty, 1, settings='setup = "touch built"')
    result = run(project, f"{until_call(6, project)}; rm built", "--jobs", 2, code=1)
    assert (result["failed"], len(calls(project))) == ([ONE], 3)


def test_what_setup_wrote_stays_out_after_a_check_fails_on_the_merge(empty):
    count = empty.root.parent / "checked"
    fails_the_second_time = f"echo >> {count}; [ $(wc -l < {count}) -ne 2 ]"
    project = prepare(empty, 1, checks=[fails_the_second_time], settings='setup = "touch built"')
    run(project, BUILD, "--jobs", 2)
    assert (len(calls(project)), project.json("show", ONE)["proof"]["files"]) == (2, [f"{ONE}.txt"])


@either_mode
def test_what_a_check_wrote_is_not_the_work_of_the_next_attempt(empty, jobs):
    project = prepare(empty, 1, checks=["touch report.out; test ! -e bad"])
    result = run(project, "rm bad || touch bad", "--jobs", jobs, "--attempts", 2, code=1)
    assert result["failed"] == [ONE] and "changed no code" in project.run("show", ONE).out
