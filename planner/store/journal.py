"""A session's history.jsonl.

A change stages its new tasks.json under the record's id, appends the record, and renames. The rename takes the staged
file away, so a last record whose staged file is still there is exactly one whose rename never came.
"""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from planner.core.backlog.tree import Json
from planner.core.journal.records import decode_all, decode_record, in_time_order
from planner.core.protection import HISTORY, TASKS
from planner.errors import SessionFileError
from planner.store.project import Project
from planner.store.session import Session
from planner.store.text import refuse_conflict

_FIRST_READ = 16384


class JournalTail(NamedTuple):
    last: Json | None  # the last record that counts
    end: int  # where it ends; whatever follows was left by a write that did not finish


def staged_path(session: Session, record_id: str) -> Path:
    return session.path / f".{TASKS}.{record_id}.tmp"


def read_tail(session: Session) -> JournalTail:
    """Reads only the end of the file, however long the history is."""
    path = session.path / HISTORY
    if not path.exists():
        return JournalTail(None, 0)
    with session.project.disk.failing("read", path), open(path, "rb") as file:
        size, length = file.seek(0, os.SEEK_END), _FIRST_READ
        while True:
            start = file.seek(max(size - length, 0))
            tail = _last_record(session, file.read(), start)
            if tail.last or not start:
                return tail
            length *= 16


def _last_record(session: Session, data: bytes, start: int) -> JournalTail:
    end = len(data)
    while end:
        begin = data.rfind(b"\n", 0, end - 1) + 1
        if not begin and start:
            break
        line = data[begin:end]
        record = decode_record(line)
        if record and not staged_path(session, record["id"]).exists():
            return JournalTail(record, start + end)
        if not record and line.strip() and line.endswith(b"\n"):
            refuse_unreadable(session)
        end = begin
    return JournalTail(None, 0)


def read_records(session: Session) -> list[Json]:
    """Oldest first. Lines that cannot be read are passed over; audit reports them."""
    records, _ = decode_all(session.project.disk.read_if_there(session.path / HISTORY) or b"")
    if records and staged_path(session, records[-1]["id"]).exists():
        records.pop()
    return in_time_order(records)


def refuse_unreadable(session: Session) -> None:
    data, display_path = (
        session.project.disk.read_if_there(session.path / HISTORY) or b"",
        session.display_path(HISTORY),
    )
    if unreadable := decode_all(data)[1]:
        refuse_conflict(data.decode(errors="replace"), display_path)
        message = f"{display_path}, line {unreadable[0]}: this is not a record of planner's."
        raise SessionFileError("invalid-history", message, "Run `planner restore`.", path=display_path)


def timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def new_record(project: Project, op: str, actor: str | None, follows: Json | None = None) -> Json:
    """Its time is later than that of the record it follows, whatever the clocks of two machines say."""
    time = timestamp()
    if follows and time <= follows["time"]:
        time = timestamp(datetime.fromisoformat(follows["time"]) + timedelta(microseconds=1))
    return {
        "id": os.urandom(6).hex(),
        "time": time,
        "op": op,
        "actor": actor or default_actor(),
        "commit": project.commit,
    }


def default_actor() -> str:
    return next(
        (name for key in ("PLANNER_AGENT", "USER", "USERNAME", "LOGNAME") if (name := os.environ.get(key))), "unknown"
    )
