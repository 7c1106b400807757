import json
import subprocess
import sys

from tests.sandbox import PRD, flat_backlog
from tests.system.depth import EXHAUSTIVE

MARKS, STARTS = (32, 8) if EXHAUSTIVE else (8, 4)

HOLD_LOCK = """
import sys
from planner.store.local.lock import locked
from planner.store.project import find_project
with locked(find_project()):
    print(flush=True)
    sys.stdin.read()
"""


def test_marks_at_once_are_all_kept_though_the_lock_holder_dies(empty):
    empty.start_with(flat_backlog(MARKS))
    with subprocess.Popen(
        [sys.executable, "-c", HOLD_LOCK], cwd=empty.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        children = [empty.spawn("mark", name, "done", "--json") for name in empty.statuses()]
        holder.kill()
    assert [json.loads(child.communicate()[0]).get("error") for child in children] == [None] * MARKS
    assert set(empty.statuses().values()) == {"Complete"} and empty.codes() == []


def test_starts_at_once_make_one_session(empty):
    for text, action in ((PRD, "created"), (PRD + "More.\n", "delta")):
        empty.write("PRD.md", text)
        children = [empty.spawn("start", "--json") for _ in range(STARTS)]
        actions = sorted(json.loads(child.communicate()[0])["action"] for child in children)
        assert actions == [action] + ["resumed"] * (STARTS - 1)
    assert len(list((empty.root / "plan").iterdir())) == 2
