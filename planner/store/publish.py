"""Writing a change to disk so that it is there whole or not at all. Only a transaction calls these."""

import os
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from planner.core.journal.lines import decode_journal, encode_records
from planner.core.journal.records import Record
from planner.core.protection import HISTORY, METADATA, TASKS
from planner.errors import PlannerError
from planner.store import disk
from planner.store.journal import JournalFile, JournalTail
from planner.store.local.log import LocalLog
from planner.store.project import Project
from planner.store.session import Session
from planner.store.tasks import remember_valid


def publish_records(session: Session, records: list[Record], tasks: bytes, *, has_new_tasks: bool) -> None:
    """Journal the records, write the tasks.json that results from them, and log them."""
    log = LocalLog(session.project)
    was_up_to_date = log.position.is_up_to_date(session) and not any(record.is_from_outside for record in records)
    append_records(session, records, tasks if has_new_tasks else None)
    log.add(session, records, was_up_to_date=was_up_to_date)


def put_back(project: Project, display_path: str, data: bytes) -> None:
    """Write a file that `restore` or `reconcile` has checked. Nothing else may rewrite one that never changes."""
    with project.disk.failing("write", project.root / display_path):
        disk.replace_file(project.root / display_path, data)


def record_prd_path(session: Session, prd: str, parts: list[str]) -> None:
    if session.metadata:
        put_back(
            session.project, session.display_path(METADATA), session.metadata._replace(prd=prd, includes=parts).encode()
        )
        with suppress(PlannerError):
            LocalLog(session.project).catch_up()


def append_records(session: Session, records: list[Record], data: bytes | None) -> None:
    """Append the records and, unless `data` is None, make it the session's tasks.json. A failure changes nothing."""
    files, target = session.project.disk, session.path / TASKS
    journal = JournalFile(files, session.path)
    tail, had_journal = journal.read_tail(), journal.path.exists()
    # Until the rename, an empty staged file keeps each earlier record from counting too.
    *markers, staged = (journal.staged_path(record.id) for record in records)
    try:
        with files.failing("write", journal.path):
            appended = _tidy(session, tail) + encode_records(records)
        if data is not None:
            with files.failing("write", target):
                for marker in markers:
                    marker.touch()
                disk.write_durably(staged, data)
                disk.keep_mode(target, staged)
        with files.failing("write", journal.path):
            disk.write_durably(journal.path, appended, "ab")
        if data is not None:
            with files.failing("write", target):
                disk.rename(staged, target)
    except BaseException:
        # An interrupt can land just after the rename, and the change then stands.
        if data is None or staged.exists():
            with suppress(OSError):
                _cut_back(journal.path, tail.end if had_journal else None)
                _unlink([*markers, staged])
        raise
    with suppress(OSError):
        _unlink(markers)
    disk.sync_folder(session.path)
    if data is not None:
        remember_valid(session, data)


def _cut_back(journal: Path, length: int | None) -> None:
    if length is None:
        journal.unlink(missing_ok=True)
    else:
        os.truncate(journal, length)


def _unlink(paths: list[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)


def _tidy(session: Session, tail: JournalTail) -> bytes:
    """Clear away what an unfinished write left. Returns the newline that the journal's last record lacks, if any."""
    separator = b""
    if (session.path / HISTORY).exists():
        with open(session.path / HISTORY, "r+b") as file:
            if file.seek(0, os.SEEK_END) > tail.end:
                file.truncate(tail.end)
                os.fsync(file.fileno())
            file.seek(max(tail.end - 1, 0))
            if file.read(1) not in (b"\n", b""):
                separator = b"\n"
    for name in os.listdir(session.path):
        if _is_staged_file(name):
            session.project.disk.delete(session.path / name)
    return separator


def _is_staged_file(name: str) -> bool:
    """Whether it is named as in `.tasks.json.1a2b.tmp`."""
    return name.count(".") == 4 and fnmatchcase(name, ".*.tmp")


def publish_session(session: Session, files: dict[str, bytes]) -> None:
    """Build a new session in a hidden folder, and rename it into place."""
    project, parent = session.project, session.path.parent
    building = parent / ".building"
    had_parent = parent.exists()
    try:
        with project.disk.failing("write", parent):
            project.disk.delete(building)
            for folder in ("prps", "artifacts"):
                (building / folder).mkdir(parents=True)
        for name, data in files.items():
            with project.disk.failing("write", session.path / name):
                disk.write_durably(building / name, data)
        with project.disk.failing("write", session.path):
            disk.sync_folder(building)
            _take_in_leftovers(session.path, building)
            disk.rename(building, session.path)
    except BaseException:
        with suppress(Exception):
            project.disk.delete(building)
            if not had_parent:
                parent.rmdir()
        raise
    disk.sync_folder(parent)
    disk.sync_folder(parent.parent)
    remember_valid(session, files[TASKS])
    LocalLog(project).add(session, decode_journal(files[HISTORY]).records, was_up_to_date=False)
    with suppress(OSError):
        (project.worktree_state / "used").touch()


def _take_in_leftovers(left_over: Path, building: Path) -> None:
    """Another branch's session of this name may have left its folder, with whatever git did not track."""
    if left_over.exists():
        import shutil

        shutil.copytree(left_over, building, symlinks=True, dirs_exist_ok=True)
        aside = left_over.with_name(f".shell-{os.urandom(4).hex()}")
        disk.rename(left_over, aside)
        shutil.rmtree(aside)
