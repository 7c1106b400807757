import json

import pytest

from tests.sandbox import BORROW, LIST, PRD, PROJECTS, RATE, copy_project, flat_backlog, needs_corpus
from tests.system.depth import sample


def tasks(project):
    return project.read(project.session() / "tasks.json")


def test_the_log_and_its_filters(shed):
    shed.json("mark", LIST, "done", "--as", "ada")
    shed.revise("7 days", "8 days")
    shed.json("mark", RATE, "done", "--as", "bo")

    def ops(*filters):
        return [entry["op"] for entry in shed.json("log", *filters)["entries"]]

    assert ops() == ["mark", "start", "mark", "start"] == ops("--since", "1h")
    assert ops("--actor", "ada") == ops("--item", LIST) == ops("-n", "1") == ["mark"]
    assert ops("--until", "2001-01-01") == [] and "Planned → Complete" in shed.run("log").out
    assert shed.error("log", "--since", "soon", code=2)


def test_undo_walks_back_through_every_kind_of_change(shed):
    shed.write("other.json", json.dumps(flat_backlog(2)))
    states = []
    for command in (
        ["mark", "P1.M1", "done"],
        ["add", "Extra"],
        ["edit", LIST, "--title", "T"],
        ["reset"],
        ["import", "other.json", "--replace"],
    ):
        states.append(tasks(shed))
        shed.json(*command)
    for state in reversed(states):
        shed.json("undo")
        assert tasks(shed) == state and shed.codes() == []
    assert [entry["op"] for entry in shed.json("log")["entries"]].count("undo") == 5
    assert shed.revise("7 days", "8 days")["affected"] == [BORROW]


def test_a_hand_edit_can_be_undone(shed):
    shed.edit_tasks(lambda backlog: backlog.remove(backlog.items[RATE]))
    assert shed.json("undo")["op"] == "outside"
    assert RATE in shed.statuses() and shed.codes() == []


def test_a_new_session_is_taken_back_only_until_it_is_committed(shed):
    shed.commit()
    shed.revise("7 days", "8 days")
    files = list(shed.files(shed.session()).values())
    assert list(shed.files(shed.json("undo")["kept_in"]).values()) == files
    assert len(shed.json("lineage")["sessions"]) == 1 and shed.codes() == [] and shed.json("restore")["restored"] == []
    shed.json("start")
    shed.commit()
    assert shed.error("undo")["code"] == "nothing-to-undo"


def test_checkpoints(shed):
    shed.commit()
    shed.json("checkpoint", "create", "first")
    shed.write("app.py", "")
    shed.json("mark", LIST, "done")
    saved = tasks(shed)
    (second,) = shed.json("checkpoint", "create", "second")["checkpoints"]
    assert second["commit"] == shed.git("rev-parse", "HEAD").stdout.strip() and "app.py" in second["changed_files"]
    shed.json("add", "Extra")
    shed.json("reset")
    assert shed.json("checkpoint", "show", "second")["progress"]["complete"] == 1
    shed.json("checkpoint", "restore", "second")
    assert tasks(shed) == saved and shed.codes() == []
    assert [entry["automatic"] for entry in shed.json("checkpoint", "list")["checkpoints"]] == [
        False,
        False,
        True,
        True,
    ]

    next(shed.root.glob(".git/planner/**/first/tasks.json")).write_text("{}")
    shed.write("planner.toml", "stale_hours = 0.0000001")
    assert [entry["state"] for entry in shed.json("checkpoint")["checkpoints"]][:2] == ["corrupted", "stale"]
    assert shed.error("checkpoint", "restore", "first")["code"] == "corrupted-checkpoint"
    assert shed.error("checkpoint", "create", "../out", code=2)
    shed.json("checkpoint", "delete", "first")

    before = shed.files()
    assert str(shed.json("gc", "--days", "0", "--dry-run")["removed"]).count("/checkpoints/") == 2
    assert shed.json("gc")["removed"] == []
    shed.json("gc", "--days", "0")
    assert [entry["name"] for entry in shed.json("checkpoint")["checkpoints"]] == ["second"] and shed.files() == before


def test_reset_clears_errors_and_keeps_notes(shed):
    shed.json("mark", LIST, "failed", "--error", "Broke", "--note", "Try again")
    shed.json("reset", LIST)
    shown = shed.json("show", LIST)
    assert (shown["item"]["status"], shown["last_error"], len(shown["notes"])) == ("Planned", None, 1)


def test_backups_grow_only_as_history_does(empty):
    empty.start_with(flat_backlog(300))

    def size_after(marks):
        for number in range(marks):
            empty.json("mark", LIST, ("implementing", "done")[number % 2])
        return sum(map(len, empty.files(".planner").values()))

    assert -size_after(2) + size_after(40) < 40 * 1500


def test_a_newer_format_is_refused_by_name(shed):
    shed.edit('"format": 1', '"format": 7', shed.session() / "session.json")
    for command in (["status"], ["start"], ["migrate"], ["restore"], ["mark", LIST, "done"]):
        assert "format 7" in shed.error(*command)["message"]


def test_after_migrate_a_further_rewrite_is_an_error_that_restore_mends(empty):
    empty.write("PRD.md", PRD)
    empty.write("plan/001_0123456789ab/prd_snapshot.md", PRD)
    empty.write("plan/001_0123456789ab/tasks.json", json.dumps(flat_backlog(1)))
    assert empty.json("migrate")["accepted"] == ["001_0123456789ab"] and empty.codes() == []
    empty.write("plan/001_0123456789ab/prd_snapshot.md", "other")
    assert empty.codes() == ["snapshot-mismatch"]
    empty.json("restore")
    assert empty.codes() == []


@needs_corpus
@pytest.mark.parametrize("name", sample(PROJECTS, every=2))
def test_real_projects_audit_clean_after_migrate(name, tmp_path):
    project = copy_project(name, tmp_path)
    theirs = project.files()
    assert project.json("restore", "--dry-run")["restored"] == []
    project.json("migrate")
    assert theirs.items() <= project.files().items()
    assert project.json("audit", "--strict")["findings"] == []
    assert project.json("start")["action"] == "resumed" and project.json("migrate")["adopted"] == []
    assert project.json("restore")["restored"] == []


@pytest.mark.parametrize("time", ["2001-01-01T00:00:00Z", "2101-01-01T00:00:00Z"])
def test_a_wrong_clock_changes_no_order(shed, monkeypatch, time):
    shed.write("bugs.md", "- It crashes.\n")
    shed.json("bugfix", "bugs.md")
    shed.json("mark", LIST, "done")
    with monkeypatch.context() as patch:
        patch.setattr("planner.store.journal.timestamp", lambda: time)
        shed.json("mark", BORROW, "done")
    shed.json("mark", f"001/bugfix/001/{LIST}", "done")
    marked = [entry["items"][0] for entry in shed.json("log", "-n", 3)["entries"]]
    assert marked == [f"001/bugfix/001/{LIST}", BORROW, LIST]
    assert ["bugfix" in shed.json("undo")["session"] for _ in range(2)] == [True, False]
    assert (shed.statuses()[LIST], shed.statuses()[BORROW], shed.codes()) == ("Complete", "Planned", [])


def test_a_record_that_an_older_planner_appended_comes_last(shed):
    for status in ("implementing", "done"):
        shed.json("mark", LIST, status)
    shed.edit(',"tick":3', "", shed.session() / "history.jsonl")
    shed.json("note", "Later")
    assert [entry["op"] for entry in shed.json("log")["entries"]] == ["note", "mark", "mark", "start"]
    assert shed.codes() == []
