"""A night of outages, questions, failures and kills, all at random.

NIGHT_SUBTASKS=100 runs a longer one, and NIGHT_SEED another.
"""

import json
import os
import random
import shlex
import subprocess
import sys
import time

from tests.runner.scripted import BUILD, either_mode, is_at_rest, landed, posix_only, prepare
from tests.system.depth import exhaustive_only

pytestmark = posix_only
SUBTASKS = int(os.environ.get("NIGHT_SUBTASKS", 5))
SEED = int(os.environ.get("NIGHT_SEED", 1))
IMPATIENT_PLANNER = "import planner.runner.retry_schedule as o, planner.__main__ as m; o.FIRST_PAUSE = 0.1; m.main()"
MISHAPS = [
    "echo half > $PLANNER_ITEM.txt; exit 75",
    "exit 75",
    "echo bad > $PLANNER_ITEM.txt",
    "echo half > $PLANNER_ITEM.txt; exit 1",
    "exit 1",
    'planner mark $PLANNER_ITEM blocked --note "Which way for $PLANNER_ITEM?"',
    "echo half > $PLANNER_ITEM.txt; touch $outside/kill-me; sleep 300",
]


def write_agent(project, dice):
    """Each subtask's first turns are drawn beforehand."""
    for item in project.statuses():
        turns = dice.choices(MISHAPS, k=dice.choice([0, 0, 1, 1, 2, 3]))
        if dice.random() < 0.1:
            turns = ["echo bad > $PLANNER_ITEM.txt"] * 2
        for number, turn in enumerate(turns, 1):
            project.write(f"../turns/{item}-{number}", turn)
    script = f"""
        outside={project.root.parent}; echo >> $outside/turns/$PLANNER_ITEM
        turn=$outside/turns/$PLANNER_ITEM-$(grep -c '' $outside/turns/$PLANNER_ITEM)
        if test -e $turn; then . $turn; else {BUILD}; fi
    """
    return f"sh {project.write('../agent.sh', script)}"


def run_to_its_end(project, agent, jobs, dice):
    """It is started again after a kill, and after a stop that leaves work which could start."""
    flags = ["--command", agent, "--jobs", str(jobs), "--wait", "1h", "--attempts", "2", "--json"]
    printed, request = project.root.parent / "printed", project.root.parent / "kill-me"
    for kills in range(10 * SUBTASKS):
        command = [sys.executable, "-c", IMPATIENT_PLANNER, "run", *flags]
        with open(printed, "wb") as out:
            child = subprocess.Popen(command, cwd=project.root, stdout=out, stderr=subprocess.DEVNULL)
        deadline = time.monotonic() + dice.uniform(2, 10) + kills / 2
        while child.poll() is None and time.monotonic() < deadline and not request.exists():
            time.sleep(0.02)
        child.kill()
        request.unlink(missing_ok=True)
        if child.wait() >= 0:
            result = json.loads(printed.read_bytes())
            assert result.get("stopped") in ("done", "blocked", "failures", "host"), result
            if result["stopped"] in ("done", "blocked"):
                return
    raise AssertionError("The run came to no end.")


@exhaustive_only
@either_mode
def test_each_subtask_has_landed_once_or_is_in_the_digest_with_a_hint_that_works(empty, jobs):
    project, dice = prepare(empty, SUBTASKS, checks=["! grep -l bad P1*.txt"]), random.Random(SEED)
    agent, everything = write_agent(project, dice), sorted(project.statuses())
    mornings = []
    while sorted(landed(project)) != everything:
        run_to_its_end(project, agent, jobs, dice)
        needs = project.json("log", "--run")["run"]["needs"]
        assert sorted(landed(project) + [need["id"] for need in needs]) == everything and is_at_rest(project)
        mornings.append([need["kind"] for need in needs])
        assert len(mornings) <= 4
        for need in needs:
            project.json(*shlex.split(need["command"])[1:])
    print(mornings)
    assert mornings[0] and set(project.statuses().values()) == {"Complete"}
