"""A run that nobody watches goes on through trouble with its hosts, and tells a person what they need to know."""

import json
import time

import pytest

import planner
from planner.hosts.custom_command import CustomCommand
from planner.hosts.replies import Trouble
from tests.runner.reviewing import reviews, shed
from tests.runner.scripted import (
    BUILD,
    FOUR,
    ONE,
    THREE,
    TWO,
    calls,
    either_mode,
    first_turn,
    is_at_rest,
    kept_file,
    landed,
    posix_only,
    prepare,
    run,
    said,
    some_cases,
    wait_for,
)
from tests.system.depth import exhaustive_only

pytestmark = posix_only
LATER = "echo 'Over quota' >&2; exit 75"


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("planner.runner.retry_schedule.FIRST_PAUSE", 0.05)


def trouble_is(monkeypatch, trouble):
    """What a command's exit 75 is read as, since only a host can give a reset time."""
    read = CustomCommand.read

    def reading(self, output, options):
        reply = read(self, output, options)
        return reply._replace(trouble=trouble) if reply.trouble else reply

    monkeypatch.setattr(CustomCommand, "read", reading)


def fallback(project, script):
    outside = project.root.parent
    command = f'echo "fallback" >> {outside}/calls; cat > {outside}/brief; {script}'
    return f"[agents.fallback]\ncommand = {json.dumps(command)}\n"


def history(project, item=ONE):
    return [(own["agent"], own["outcome"], own["counts"]) for own in project.json("show", item)["attempt_history"]]


def notifying(project, then="true"):
    return f'notify = "cat >> {project.root.parent}/told; {then}"\n'


def told(project):
    return [json.loads(line) for line in project.read("../told").splitlines()]


@either_mode
def test_an_outage_is_waited_out_with_the_work_in_place_and_costs_no_attempt(empty, jobs):
    project = prepare(empty, 1, settings=notifying(empty))
    script = f"echo part >> a.txt; test $(grep -c part a.txt) = 3 || {{ {LATER}; }}"
    result = run(project, script, "--wait", "1m", "--attempts", 1, "--jobs", jobs)
    assert result["completed"] == [ONE] and project.read("a.txt") == "part\n" * 3 and is_at_rest(project)
    assert project.json("show", ONE)["attempts"] == 1 and history(project) == [("builder", "landed", True)]
    assert "cut off the last turn" in project.read("../brief")
    assert [news["event"] for news in told(project)] == ["waiting", "stopped"]
    (wait,) = project.json("log", "--run")["run"]["waits"]
    assert wait["agent"] == "builder" and "Over quota" in wait["reason"]


@some_cases(("flags", "words"), [((), "With --wait"), (("--wait", "0.3s"), "longer than --wait")])
def test_trouble_that_outlasts_the_wait_stops_the_run_and_keeps_the_work(empty, flags, words):
    project = prepare(empty, 2)
    result = run(project, f"echo half > a.txt; {LATER}", *flags, code=1)
    assert result["stopped"] == "host" and words in result["reason"] and "Over quota" in result["reason"]
    assert set(project.statuses().values()) == {"Planned"} and project.json("show", ONE)["attempts"] == 0
    assert kept_file(project, *result["kept"], "a.txt") == "half" and is_at_rest(project)


@some_cases("flags", [(), ("--wait", "1h")])
def test_a_limit_that_resets_too_late_is_not_waited_for_and_the_stop_says_when(empty, monkeypatch, flags):
    trouble_is(monkeypatch, Trouble("usage limit", is_temporary=True, resets_at=time.time() + 7200))
    result = run(prepare(empty, 1), LATER, *flags, code=1)
    assert calls(empty) == [ONE] and "resets at" in result["reason"] and result["resets_at"]


def test_a_failed_login_is_not_waited_for_and_no_fallback_takes_over(empty, monkeypatch):
    trouble_is(monkeypatch, Trouble("not logged in"))
    result = run(prepare(empty, 1, settings=fallback(empty, BUILD)), LATER, "--wait", "1h", code=1)
    assert calls(empty) == [ONE] and result["stopped"] == "host" and "not logged in" in result["reason"]


@exhaustive_only
def test_a_reviewer_is_waited_for_too_and_the_work_is_not_built_again(empty):
    is_odd_turn = f"test $(($(grep -c . {empty.root.parent}/reviews) % 2)) = 1"
    project = shed(empty, f"if {is_odd_turn}; then exit 75; fi; answer")
    result = run(project, BUILD, "--wait", "1m")
    assert result["stopped"] == "done" and calls(project) == [ONE, TWO]
    assert reviews(project) == [ONE, ONE, TWO, TWO, "all", "all"]


def test_a_reviewer_that_never_answers_does_not_put_the_whole_plan_on_hold(empty):
    prd = "# Shed\n\n## Features\n\n- Lend a tool.\n- Remind the borrower.\n- Print a label for each shelf.\n"
    result = run(shed(empty, "exit 1", prd=prd), BUILD, code=1)
    assert result["stopped"] == "host" and result["held"] == calls(empty) == [ONE, TWO]
    assert [need["kind"] for need in result["needs"]] == ["held", "held"]


@either_mode
def test_the_fallback_makes_the_last_attempt_from_the_work_that_is_there(empty, jobs):
    project = prepare(empty, 1, settings=fallback(empty, "grep -q bad a.txt && echo good > a.txt"))
    run(project, "echo bad >> a.txt", "--jobs", jobs)
    assert calls(project) == [ONE, ONE, "fallback"] and "exited with 1" in project.read("../brief")
    assert [own[:2] for own in history(project)] == [("builder", "failed")] * 2 + [("fallback", "landed")]


def test_a_single_attempt_is_the_builders(empty):
    run(prepare(empty, 1, settings=fallback(empty, BUILD)), BUILD, "--attempts", 1)
    assert calls(empty) == [ONE]


def test_the_fallback_takes_over_for_as_long_as_the_builder_is_limited(empty, monkeypatch):
    trouble_is(monkeypatch, Trouble("usage limit", is_temporary=True, resets_at=time.time() + 7200))
    project = prepare(empty, 2, settings=fallback(empty, BUILD))
    assert run(project, f"echo half > a.txt; {LATER}")["completed"] == [ONE, TWO]
    assert calls(project) == [ONE, "fallback", "fallback"] and project.read("a.txt") == "half\n"
    assert history(project) == [("fallback", "landed", True)]


def test_a_fallback_that_cannot_start_leaves_the_last_attempt_to_the_builder(empty):
    project = prepare(empty, 1, settings=fallback(empty, "no-such-program"))
    result = run(project, first_turn(project, "echo bad > a.txt", "echo good > a.txt"), "--attempts", 2)
    assert calls(project) == [ONE, "fallback", ONE] and "goes on without it" in said(result)


@some_cases("jobs", [1, 3])
def test_when_every_turn_fails_with_no_change_no_subtask_is_blamed(empty, jobs):
    project = prepare(empty, 4)
    result = run(project, "echo 'Come back tomorrow' >&2; exit 1", "--jobs", jobs, code=1)
    assert (result["stopped"], result["failed"], result["needs"]) == ("host", [], [])
    assert "Come back tomorrow" in result["reason"]
    assert set(project.statuses().values()) == {"Planned"} and is_at_rest(project)
    for item in project.statuses():
        shown = project.json("show", item)
        assert (shown["attempts"], shown["last_error"]) == (0, None)


@some_cases("between", [BUILD, "planner mark $PLANNER_ITEM blocked --note Why", "echo bad > a.txt"])
def test_subtasks_that_an_agent_cannot_do_are_still_their_own_failures(empty, between):
    project = prepare(empty, 3)
    result = run(project, f"test $PLANNER_ITEM = {TWO} || exit 1; {between}", "--attempts", 1, code=1)
    assert result["stopped"] != "host" and {ONE, THREE} <= set(result["failed"])


@exhaustive_only
@either_mode
def test_stop_lets_the_attempts_under_way_land_and_starts_no_more(empty, jobs):
    project, outside = prepare(empty, 4), empty.root.parent
    script = f"{BUILD}; touch {outside}/begun-$PLANNER_ITEM; until test -e {outside}/go; do sleep 0.05; done"
    child = project.spawn("run", "--command", script, "--jobs", jobs, "--json")
    try:
        wait_for(lambda: len(list(outside.glob("begun-*"))) == jobs)
        assert project.json("log", "--run")["run"]["state"] == "running"
        assert project.json("run", "--stop")["is_stopping"]
    finally:
        project.write("../go", "")
        result = json.loads(child.communicate()[0])
    assert result["stopped"] == "interrupted" and sorted(landed(project)) == [ONE, TWO][:jobs] and is_at_rest(project)
    assert project.error("run", "--stop")["code"] == "not-running"
    assert FOUR in run(project, BUILD)["completed"]


@some_cases("how", ["stop", "terminate"])
def test_a_waiting_run_holds_its_claim_and_can_be_ended(empty, how):
    project = prepare(empty, 1)
    child = project.spawn("run", "--command", f"echo half > a.txt; {LATER}", "--wait", "1h", "--json")
    try:
        wait_for(lambda: '"state": "waiting"' in project.run("log", "--run", "--json").out)
        assert [claim["state"] for claim in project.json("claims")["claims"]] == ["held"]
        if how == "stop":
            project.json("run", "--stop")
        else:
            child.terminate()
        result = json.loads(child.communicate(timeout=60)[0])
    finally:
        child.kill()
    assert result["stopped"] == "interrupted" and kept_file(project, *result["kept"], "a.txt") == "half"
    assert is_at_rest(project)


def test_notify_hears_of_questions_failures_and_the_stop_and_its_failure_is_one_warning(empty, monkeypatch):
    monkeypatch.setenv("MAIL_TOKEN", "a-very-secret-value")
    project = prepare(empty, 3, settings=notifying(empty, "exit 3"))
    asks = 'planner mark $PLANNER_ITEM blocked --note "Is $MAIL_TOKEN right? \\$(touch owned)"'
    result = run(project, f"case $PLANNER_ITEM in {ONE}) {asks};; {TWO}) echo bad > a.txt;; *) {BUILD};; esac", code=1)
    question, failure, stop = told(project)
    assert [(news["event"], news["item"]) for news in told(project)] == [
        ("question", ONE),
        ("failed", TWO),
        ("stopped", None),
    ]
    assert "Is *** right? $(touch owned)" in question["message"] and f"planner mark {ONE}" in question["message"]
    assert "exited with 1" in failure["message"] and "1 done, 1 failed, 1 on hold" in stop["message"]
    assert said(result).count("notify command exited with 3") == 1 and result["completed"] == [THREE]
    assert is_at_rest(project)


def test_a_notify_command_that_hangs_is_ended(empty, monkeypatch):
    monkeypatch.setattr("planner.runner.notify.SECONDS", 0.2)
    result = run(prepare(empty, 1, settings='notify = "sleep 300"\n'), BUILD)
    assert result["stopped"] == "done" and "notify command was ended" in said(result)


@exhaustive_only
def test_only_a_verbose_run_streams_what_the_agent_prints_and_masks_it(empty, monkeypatch):
    monkeypatch.setenv("MAIL_TOKEN", "a-very-secret-value")
    project, events = prepare(empty, 3), []
    script = f"printf 'Reading %s \\033[2J\\007\\n' $MAIL_TOKEN; echo Careful >&2; {BUILD}"
    printed = project.run("run", "--command", script, "--max", 1, "--verbose").out
    assert f"{ONE} | Reading ***" in printed and f"{ONE} | Careful" in printed and not {"\033", "\007"} & set(printed)
    assert "Reading" not in project.run("run", "--command", script, "--max", 1).out
    planner.run(project.root, command=script, watch=events.append)
    assert {event.kind for event in events} == {"notice", "step", "done"}
