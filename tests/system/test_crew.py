import json
import subprocess
import sys
import time

from tests.sandbox import GuardedSandbox, flat_backlog
from tests.system.depth import exhaustive_only

SUBTASKS = 200

AGENT = """
import os, sys, planner
name, lifetime = sys.argv[1], int(sys.argv[2])
for turn in range(1000):
    item = planner.next(claim=True, agent=name).item
    if not item:
        break
    print(item.id, flush=True)
    planner.mark(item.id, "implementing", step="execute", agent=name)
    if turn == lifetime:
        os.kill(os.getpid(), 9)
    planner.mark(item.id, "done", agent=name)
"""


def test_eight_callers_claim_the_one_ready_subtask(empty):
    empty.start_with(flat_backlog(1))
    children = [empty.spawn("next", "--claim", "--as", f"agent-{number}", "--json") for number in range(8)]
    assert sorted(child.communicate() and child.returncode for child in children) == [0] + [3] * 7


@exhaustive_only
def test_16_agents_in_4_worktrees_drain_the_queue_though_some_are_killed(empty, tmp_path):
    empty.start_with(flat_backlog(SUBTASKS))
    empty.commit()
    empty.json("install", "git")
    empty.commit()
    trees = []
    for number in range(4):
        empty.git("worktree", "add", tmp_path / f"tree{number}")
        trees.append(GuardedSandbox(tmp_path / f"tree{number}"))

    def run(lifetimes):
        commands = [[sys.executable, "-c", AGENT, name, str(lifetime)] for name, lifetime in lifetimes.items()]
        children = [
            subprocess.Popen(command, cwd=trees[at % 4].root, stdout=subprocess.PIPE, text=True)
            for at, command in enumerate(commands)
        ]
        return [(child.communicate()[0].split(), child.returncode) for child in children]

    outcomes = run({f"agent-{number}": 1 if number % 5 == 0 else -1 for number in range(16)})
    handed_out = [name for names, _ in outcomes for name in names]
    assert len(handed_out) == len(set(handed_out)) == SUBTASKS
    abandoned = {names[-1] for names, code in outcomes if code}
    trees[0].write("planner.toml", "claim_minutes = 0.01")
    time.sleep(0.7)
    assert abandoned and set(run({"sweeper": -1})[0][0]) == abandoned
    for tree in trees:
        tree.commit()
        empty.git("merge", tree.root.name)
    assert list(empty.statuses().values()) == ["Complete"] * SUBTASKS and empty.codes() == []
    assert json.loads(empty.run("claims", "--json").out)["claims"] == []
