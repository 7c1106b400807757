import json
import shutil
from itertools import product

import pytest

from tests.sandbox import BORROW, LIST, RATE, REMINDERS, SIGN_IN, Sandbox, flat_backlog
from tests.system.depth import sample

NAMES = ["tasks.json", "history.jsonl", "session.json", "prd_snapshot.md", "delta_from.txt", "delta_prd.md"]
PLACES = ["backups", "git", "both"]
DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "conflicted": lambda path: path.write_bytes(b"<<<<<<< a\n" + path.read_bytes() + b"\n=======\n>>>>>>> b\n"),
}


@pytest.fixture(params=PLACES)
def worked(shed, request, tmp_path):
    """Two sessions with marks in each: outside git, in a fresh clone, or in git with marks not yet committed."""
    if request.param != "backups":
        shed.commit()
    shed.json("mark", LIST, "done")
    shed.revise("7 days", "8 days")
    if request.param == "both":
        shed.commit()
    shed.json("mark", RATE, "done", "--note", "Kept")
    if request.param != "git":
        return shed
    shed.commit()
    shed.git("clone", ".", tmp_path / "clone")
    return Sandbox(tmp_path / "clone")


@pytest.mark.parametrize(("damage", "worked"), sample(product(DAMAGE, PLACES), every=5), indirect=["worked"])
def test_every_file_comes_back_byte_for_byte(worked, damage):
    before = worked.files()
    assert worked.json("restore")["restored"] == []
    for path in [worked.session(1) / name for name in NAMES] + [worked.session(0) / name for name in NAMES[:4]]:
        DAMAGE[damage](path)
        damaged = worked.files()
        assert len(worked.json("restore", "--dry-run")["restored"]) == 1 and worked.files() == damaged, path
        kept_in = worked.json("restore")["kept_in"]
        assert worked.files() == before, path
        assert damage == "deleted" or list(worked.files(kept_in).values()) == [
            damaged[path.relative_to(worked.root).as_posix()]
        ]
    assert worked.codes() == []


def test_all_of_the_plan_and_the_prd(worked):
    before, prd = worked.files(), worked.read("PRD.md")
    shutil.rmtree(worked.root / "plan")
    (worked.root / "PRD.md").unlink()
    worked.json("restore")
    assert (worked.files(), worked.read("PRD.md")) == (before, prd)


def test_a_deleted_newest_session_is_noticed(worked):
    before = worked.files()
    shutil.rmtree(worked.session())
    assert worked.codes() == ["session-missing"]
    worked.json("restore")
    assert worked.files() == before


def test_a_gutted_backlog(worked):
    before = worked.files()
    worked.write(worked.session() / "tasks.json", json.dumps(flat_backlog(2)))
    assert "items-lost" in worked.codes() and worked.error("start")["code"] == "items-lost"
    worked.json("restore")
    assert worked.files() == before


def test_dropped_items_come_back_beside_later_work(worked):
    before = worked.statuses()
    worked.edit_tasks(lambda backlog: backlog.remove(backlog.items["P1.M1"]))
    worked.json("mark", SIGN_IN, "done")
    assert "items-lost" in worked.codes()
    worked.json("restore")
    assert worked.statuses() == before | {SIGN_IN: "Complete"} and worked.codes() == []


def test_a_drop_can_be_accepted(shed):
    shed.edit_tasks(lambda backlog: backlog.remove(backlog.items["P1.M3"]))
    assert shed.json("restore", "--accept")["accepted"]
    assert shed.codes() == [] and shed.json("restore")["restored"] == [] and REMINDERS not in shed.statuses()


def test_a_hand_edit_is_allowed_and_recorded_by_the_next_write(shed):
    shed.edit_tasks(lambda backlog: backlog.items[BORROW].node.update(story_points=8))
    assert shed.codes() == [] and shed.json("restore")["restored"] == []
    shed.json("mark", LIST, "done")
    (change,) = shed.json("log", "--actor", "outside")["entries"][0]["changes"]
    assert [change[key] for key in ("id", "field", "old", "new")] == [BORROW, "story_points", 1, 8]


def test_finished_work_set_back_is_a_warning(shed):
    shed.json("mark", LIST, "done")
    shed.edit_tasks(lambda backlog: backlog.items[LIST].node.update(status="Ready"))
    assert [finding["code"] for finding in shed.json("audit")["findings"]] == ["work-set-back"]
    shed.json("restore")
    assert shed.statuses()[LIST] == "Complete"


def test_a_branch_switch_is_no_damage_but_a_hard_reset_is(shed):
    shed.commit()
    shed.json("mark", LIST, "done")
    shed.revise("7 days", "8 days")
    shed.git("switch", "-c", "work")
    shed.commit()
    shed.git("switch", "main")
    assert shed.json("restore")["restored"] == [] and shed.codes() == []
    shed.json("mark", RATE, "done")
    shed.git("reset", "--hard")
    shed.json("restore")
    assert [name for name, status in shed.statuses().items() if status == "Complete"] == [RATE]


def test_marks_are_made_again_from_the_journal_when_no_backup_has_them(shed):
    shed.commit()
    shed.json("add", "Extra")
    shed.json("mark", LIST, "done")
    before = shed.files()
    shutil.rmtree(shed.root / ".git" / "planner")
    (shed.session() / "tasks.json").unlink()
    shed.json("restore")
    assert shed.files() == before


def test_what_has_no_copy_is_said_to_be_lost(shed):
    shutil.rmtree(shed.root / ".planner")
    shed.write(shed.session() / "tasks.json", "{")
    assert shed.json("restore", code=1)["lost"][0]["path"].endswith("tasks.json")
    assert shed.read(shed.session() / "tasks.json") == "{"


def test_no_new_session_hides_a_deleted_one_until_that_is_accepted(worked):
    shutil.rmtree(worked.session())
    assert "planner restore" in worked.error("start")["hint"]
    worked.json("restore", "--accept")
    assert worked.json("start")["action"] == "delta"


def test_backups_from_before_git_init_still_serve(shed):
    shed.json("mark", LIST, "done")
    shed.git("init")
    (shed.session() / "tasks.json").unlink()
    shed.json("restore")
    assert shed.statuses()[LIST] == "Complete"


def test_undo_takes_back_an_acceptance(shed):
    shed.edit_tasks(lambda backlog: backlog.remove(backlog.items[RATE]))
    shed.json("restore", "--accept")
    assert shed.codes() == []
    assert shed.json("undo")["op"] == "accept" and shed.codes() == ["items-lost"]
    shed.json("restore")
    assert RATE in shed.statuses()


def test_a_deleted_plan_comes_back_with_all_that_git_tracks_in_it(shed):
    shed.json("brief", RATE, "--save")
    (shed.session() / "artifacts" / "empty.txt").touch()
    shed.commit()
    shutil.rmtree(shed.root / "plan")
    shed.json("restore")
    assert shed.git("status", "--porcelain").stdout == "" and any(shed.session().glob("prps/*"))
