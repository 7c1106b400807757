import errno
import json
import os
import shutil

import filelock
import pytest
from pyfakefs.fake_filesystem_unittest import Patcher

from planner import SessionFileError
from planner.store.disk import Disk
from planner.store.local import lock
from planner.store.project import find_project
from tests.sandbox import BORROW, LIST, PRD


def fail_renames(monkeypatch, times):
    real, calls = os.replace, []

    def replace(source, target):
        calls.append(target)
        if len(calls) <= times:
            raise PermissionError(errno.EACCES, "Access is denied")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)


def test_a_rename_that_fails_twice_is_retried(shed, monkeypatch):
    fail_renames(monkeypatch, 2)
    shed.json("mark", LIST, "done")
    assert shed.statuses()[LIST] == "Complete"


def test_a_rename_that_fails_for_good_changes_nothing(shed, monkeypatch):
    fail_renames(monkeypatch, 99)
    error = shed.error("mark", LIST, "done")
    assert (error["code"], error["operation"]) == ("permission-denied", "write") and error["path"].endswith(
        "tasks.json"
    )


def test_a_full_disk_leaves_the_file_as_it_was():
    with Patcher() as patcher:
        patcher.fs.create_file("/project/notes.md", contents="old")
        patcher.fs.set_disk_usage(10)
        disk = Disk(find_project("/project").root)
        with pytest.raises(SessionFileError) as raised:
            disk.write(disk.root / "notes.md", b"x" * 100)
        assert raised.value.code == "disk-full"
        assert [path.read_text() for path in disk.root.iterdir()] == ["old"]


def test_a_first_start_that_fails_leaves_no_plan_folder(empty, monkeypatch):
    empty.write("PRD.md", PRD)
    fail_renames(monkeypatch, 99)
    assert empty.error("start")["code"] == "permission-denied"
    assert not (empty.root / "plan").exists()


def test_the_store_refuses_to_harm_protected_files(shed):
    disk, before = Disk(shed.root), shed.files()
    for path in (shed.root / "plan", shed.session(), shed.session() / "tasks.json", shed.session() / "history.jsonl"):
        with pytest.raises(SessionFileError, match="protected"):
            disk.delete(path)
    with pytest.raises(SessionFileError, match="protected"):
        disk.write(shed.session() / "prd_snapshot.md", b"")
    assert shed.files() == before


def test_a_record_whose_rename_never_came_counts_for_nothing(shed):
    tasks, journal = shed.session() / "tasks.json", shed.session() / "history.jsonl"
    before = tasks.read_bytes()
    shed.json("mark", LIST, "done", "--note", "never acknowledged")
    tasks.rename(tasks.with_name(f".tasks.json.{json.loads(journal.read_text().splitlines()[-1])['id']}.tmp"))
    tasks.write_bytes(before)
    shutil.rmtree(shed.root / ".planner")  # the log hears of a change only after the rename
    assert shed.codes() == [] and shed.json("show", LIST)["notes"] == []
    shed.json("mark", BORROW, "done")
    assert "never acknowledged" not in journal.read_text() and not list(shed.session().glob(".*"))


@pytest.mark.parametrize("spoil", [lambda data: data + b'{"id": "cut sh', lambda data: data.rstrip()])
def test_the_next_write_tidies_the_end_of_the_journal(shed, spoil):
    journal = shed.session() / "history.jsonl"
    journal.write_bytes(spoil(journal.read_bytes()))
    shed.json("mark", LIST, "done")
    assert [json.loads(line)["op"] for line in journal.read_text().splitlines()] == ["start", "mark"]


def test_a_lock_held_too_long_is_an_error(shed, monkeypatch):
    monkeypatch.setattr(lock, "LOCK_SECONDS", 0.05)
    with lock.locked(find_project(shed.root)):
        assert shed.error("mark", LIST, "done")["code"] == "lock-timeout"


def test_the_lock_that_the_first_release_takes_keeps_this_one_out(shed, monkeypatch):
    monkeypatch.setattr(lock, "LOCK_SECONDS", 0.05)
    with filelock.FileLock(shed.root / ".planner" / "lock"):
        assert shed.error("mark", LIST, "done")["code"] == "lock-timeout"


def test_results_do_not_depend_on_local_state(shed):
    before = shed.json("status")
    shutil.rmtree(shed.root / ".planner")
    assert shed.json("status") == before
    assert not (shed.root / ".planner").exists()


def test_in_git_local_state_is_out_of_the_work_tree_and_history_names_the_commit(empty):
    empty.write("PRD.md", PRD)
    empty.commit()
    empty.git("pack-refs", "--all")
    empty.json("start")
    assert sorted(path.name for path in empty.root.iterdir()) == [".git", "PRD.md", "plan"]
    assert (
        json.loads(empty.read(empty.session() / "history.jsonl"))["commit"]
        == empty.git("rev-parse", "HEAD").stdout.strip()
    )
