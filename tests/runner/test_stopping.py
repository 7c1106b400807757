"""Signals, time-outs and crashes, with real processes."""

import json
import os
import random
import signal
import subprocess
import time

import pytest

from planner.runner.processes import end_processes
from tests.runner.scripted import (
    BUILD,
    ONE,
    either_mode,
    is_alive,
    is_at_rest,
    kept_file,
    landed,
    posix_only,
    prepare,
    run,
    some_cases,
    wait_for,
)
from tests.system.depth import exhaustive_only

pytestmark = posix_only


def lingering(project):
    """An agent that writes a file, marks itself done, and leaves one child in its group and one outside it."""
    pids = project.root.parent / "pids"
    detached = "python -IS -c 'import os, time; os.setsid(); time.sleep(300)'"
    children = f"env -i sleep 300 & echo $! >> {pids}; {detached} & echo $! >> {pids}"
    return f"echo half > a.txt; planner mark $PLANNER_ITEM done; {children}; echo $$ >> {pids}; wait"


def pids(project):
    return project.read("../pids").split() if (project.root.parent / "pids").exists() else []


def started(project, jobs):
    child = project.spawn("run", "--command", lingering(project), "--jobs", jobs, "--json")
    wait_for(lambda: len(pids(project)) == 3)
    return child


@some_cases(("name", "jobs"), [("SIGINT", 1), ("SIGHUP", 2), ("SIGTERM", 1)])
def test_a_signal_ends_every_process_and_frees_the_claim(empty, name, jobs):
    project = prepare(empty, 1)
    earlier = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    child = started(project, jobs)
    signal.signal(signal.SIGHUP, earlier)
    assert project.error("run", "--command", BUILD)["code"] == "already-running"
    child.send_signal(getattr(signal, name))
    result = json.loads(child.communicate()[0])
    assert (child.returncode, result["stopped"], project.statuses()) == (1, "interrupted", {ONE: "Planned"})
    assert not any(map(is_alive, pids(project))) and is_at_rest(project)
    assert kept_file(project, *result["kept"], "a.txt") == "half" and project.json("show", ONE)["attempts"] == 0
    assert run(project, BUILD)["completed"] == [ONE] and result["kept"][0] in project.read("../brief")


@either_mode
def test_after_a_kill_the_next_run_ends_the_orphan_and_saves_its_changes(empty, jobs):
    project = prepare(empty, 1)
    child = started(project, jobs)
    child.kill()
    child.communicate()
    assert all(map(is_alive, pids(project)))
    result = run(project, BUILD)
    assert not any(map(is_alive, pids(project))) and landed(project) == [ONE] and is_at_rest(project)
    assert kept_file(project, *result["kept"], "a.txt") == "half" and not (project.root / "a.txt").exists()


@pytest.mark.parametrize(("mark", "is_ended"), [("", False), ("ab", False), ("abc", True), ("abc/1", True)])
def test_only_the_processes_of_the_very_run_are_ended(monkeypatch, mark, is_ended):
    marked = subprocess.Popen(["sleep", "300"], env=os.environ | {"PLANNER_PROCESS": "abc/1"})
    other = subprocess.Popen(["sleep", "300"])
    monkeypatch.setattr("psutil.pids", lambda: [marked.pid, other.pid])  # so that a failure harms nothing else
    end_processes(mark)
    alive = is_alive(marked.pid), is_alive(other.pid)
    for child in (marked, other):
        child.kill()
        child.wait()
    assert alive == (not is_ended, True)


@exhaustive_only
@some_cases("hook", ["pre-commit", "post-commit"])
@either_mode
def test_a_kill_during_the_commit_lands_the_work_once(empty, hook, jobs):
    project = prepare(empty, 1)
    project.write(f".git/hooks/{hook}", "#!/bin/sh\nrm $0; echo $$ > ../pids; sleep 300\n").chmod(0o755)
    child = project.spawn("run", "--command", BUILD, "--jobs", jobs)
    wait_for(lambda: pids(project))
    child.kill()
    child.communicate()
    assert run(project, BUILD)["completed"] == ([ONE] if hook == "pre-commit" else [])
    assert landed(project) == [ONE] and is_at_rest(project)


@some_cases("checks", [["true"], []])
def test_a_turn_that_runs_out_of_time_has_not_finished(empty, checks):
    project = prepare(empty, 1, checks=checks)
    script = "echo half > a.txt; sleep 300 & echo $! > ../pids; wait"
    result = run(project, script, "--timeout", "1s", "--attempts", 1, code=1)
    assert project.statuses() == {ONE: "Failed"} and not is_alive(*pids(project)) and is_at_rest(project)
    assert "out of time" in project.json("show", ONE)["last_error"]
    assert kept_file(project, *result["kept"], "a.txt") == "half"


@exhaustive_only
def test_each_subtask_lands_once_under_random_kills(empty):
    count, dice = int(os.environ.get("KILLED_SUBTASKS", 5)), random.Random(1)
    project = prepare(empty, count)
    kills = 0
    while True:
        child = project.spawn("run", "--command", BUILD, "--jobs", 4, "--verbose", stderr=subprocess.STDOUT)
        # It prints a line for each step. By time alone, a busy machine would kill most runs before their first.
        said = "".join(child.stdout.readline() for _ in range(dice.randrange(20) + kills))
        time.sleep(dice.uniform(0, 0.3))
        child.kill()
        said += child.communicate()[0]
        assert child.returncode in (0, -signal.SIGKILL), said
        if not child.returncode:
            break
        kills += 1
    assert kills
    assert sorted(landed(project)) == sorted(project.statuses()) and is_at_rest(project)
    assert all(project.read(f"{name}.txt") == "made\n" for name in project.statuses())


@exhaustive_only
def test_a_terminal_shows_each_agent_at_work(empty):
    import pty

    project = prepare(empty, 2)
    reading, writing = pty.openpty()
    script = f"until test -e {project.root.parent}/seen; do sleep 0.05; done; {BUILD}"
    terminal = {"stdout": writing, "env": os.environ | {"TERM": "xterm"}}
    child = project.spawn("run", "--command", script, "-j", 2, "--timeout", "30s", "--attempts", 1, **terminal)
    os.close(writing)
    shown, table = b"", (b"run-agent-1", b"run-agent-2", b"Step 2", b" agent ", b"0:0")
    while b"Stopped" not in shown:
        shown += os.read(reading, 4096)
        if all(text in shown for text in table):
            project.write("../seen", "")
    child.communicate()
    os.close(reading)
    assert all(text in shown for text in table)


@exhaustive_only
def test_settings_that_a_killed_agent_spoiled_are_put_back(empty):
    project = prepare(empty, 1)
    child = project.spawn("run", "--command", "echo half > a.txt; echo [ > planner.toml; echo $$ > ../pids; sleep 300")
    wait_for(lambda: pids(project))
    child.kill()
    child.communicate()
    assert run(project, BUILD)["completed"] == [ONE] and is_at_rest(project)
