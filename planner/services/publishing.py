"""The one way in which a plan changes. Callers hold the project's lock, and read afresh inside it."""

import os
from contextlib import suppress
from pathlib import Path

from planner.core.backlog.tree import Json
from planner.core.hashing import seal
from planner.core.journal.records import encode
from planner.core.protection import HISTORY, TASKS
from planner.store import disk
from planner.store.journal import JournalTail, new_record, read_tail, staged_path
from planner.store.local.backups import Backups
from planner.store.project import Project
from planner.store.session import Session
from planner.store.tasks import TasksFile, remember_valid


def commit(
    session: Session,
    tasks: TasksFile,
    op: str,
    actor: str | None,
    details: Json | None = None,
    *,
    catch_up: Json | None = None,
) -> Json:
    """Journal the changes that `tasks` holds, with `details`, and write them. Returns the record."""
    tail = read_tail(session)
    if not catch_up and (not tail.last or tail.last.get("after") != tasks.seal):
        from planner.services.loading.outside import catch_up_record

        catch_up = catch_up_record(session, tasks)
    data = tasks.render()
    record = new_record(session.project, op, actor, catch_up or tail.last)
    record |= {"before": tasks.seal, "after": seal(data), "changes": tasks.backlog.changes, **(details or {})}
    appended = write(session, tail, [catch_up, record] if catch_up else [record], None if data == tasks.data else data)
    Backups(session.project).after_write(session, data, appended)
    return record


def mend(project: Project, display_path: str, data: bytes, record: Json | None, session: Session | None) -> None:
    """Put back a file that `restore` has checked. Nothing else may rewrite one that never changes."""
    if session and record:
        Backups(project).after_write(session, data, write(session, read_tail(session), [record], data))
    else:
        with project.disk.failing("write", project.root / display_path):
            disk.replace_file(project.root / display_path, data)


def write(session: Session, tail: JournalTail, records: list[Json], data: bytes | None) -> bytes:
    """Append the records and, unless `data` is None, make it the session's tasks.json.

    On failure nothing has changed.
    """
    files, journal, target = session.project.disk, session.path / HISTORY, session.path / TASKS
    staged = staged_path(session, records[-1]["id"])
    had_journal = journal.exists()
    try:
        with files.failing("write", journal):
            appended = _tidy(session, tail) + b"".join(map(encode, records))
        with files.failing("write", target):
            if data is not None:
                disk.write_durably(staged, data)
                disk.keep_mode(target, staged)
        with files.failing("write", journal):
            disk.write_durably(journal, appended, "ab")
        with files.failing("write", target):
            if data is not None:
                disk.rename(staged, target)
    except BaseException:
        # An interrupt can land just after the rename, and the change then stands.
        if data is None or staged.exists():
            with suppress(OSError):
                if journal.exists():
                    os.truncate(journal, tail.end) if had_journal else journal.unlink()
                staged.unlink(missing_ok=True)
        raise
    disk.sync_folder(session.path)
    if data is not None:
        remember_valid(session, data)
    return appended


def _tidy(session: Session, tail: JournalTail) -> bytes:
    """Clear away what an unfinished write left. Returns the newline that the journal's last record lacks, if any."""
    separator = b""
    if (session.path / HISTORY).exists():
        with open(session.path / HISTORY, "r+b") as file:
            if file.seek(0, os.SEEK_END) > tail.end:
                file.truncate(tail.end)
                os.fsync(file.fileno())
            file.seek(max(tail.end - 1, 0))
            separator = b"" if file.read(1) in (b"\n", b"") else b"\n"
    for name in os.listdir(session.path):
        if name.startswith(".") and name.endswith(".tmp") and name.count(".") == 4:
            session.project.disk.delete(session.path / name)
    return separator


def publish(session: Session, files: dict[str, bytes]) -> None:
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
            _take_in_shell(session.path, building)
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
    Backups(project).after_write(session, files[TASKS])
    with suppress(OSError):
        (project.worktree_state / "used").touch()


def _take_in_shell(shell: Path, building: Path) -> None:
    """Another branch's session of this name may have left its folder, with whatever git did not track."""
    if shell.exists():
        import shutil

        shutil.copytree(shell, building, symlinks=True, dirs_exist_ok=True)
        aside = shell.with_name(f".shell-{os.urandom(4).hex()}")
        disk.rename(shell, aside)
        shutil.rmtree(aside)
