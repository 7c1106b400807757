import json
import subprocess
import sys

from tests.sandbox import PRD, flat_backlog

HOLD_LOCK = """
import sys
from planner.store.local.lock import locked
from planner.store.project import find_project
with locked(find_project()):
    print(flush=True)
    sys.stdin.read()
"""


def test_32_marks_at_once_keep_32_though_the_lock_holder_dies(empty):
    empty.start_with(flat_backlog(32))
    with subprocess.Popen(
        [sys.executable, "-c", HOLD_LOCK], cwd=empty.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        children = [empty.spawn("mark", name, "done", "--json") for name in empty.statuses()]
        holder.kill()
    assert [json.loads(child.communicate()[0]).get("error") for child in children] == [None] * 32
    assert set(empty.statuses().values()) == {"Complete"} and empty.codes() == []


def test_8_starts_at_once_make_one_session(empty):
    for text, action in ((PRD, "created"), (PRD + "More.\n", "delta")):
        empty.write("PRD.md", text)
        children = [empty.spawn("start", "--json") for _ in range(8)]
        assert sorted(json.loads(child.communicate()[0])["action"] for child in children) == [action] + ["resumed"] * 7
    assert len(list((empty.root / "plan").iterdir())) == 2
