"""A tasks.json that the journal cannot explain: one edited by hand, or merged by git."""

from contextlib import suppress

from planner.core.backlog.file import TasksFile
from planner.core.backlog.tree import Backlog
from planner.core.journal.applying import not_included
from planner.core.journal.difference import since_journal
from planner.core.journal.ledger import Ledger
from planner.core.journal.records import ADOPT, MERGE, OUTSIDE, Record, baseline_of, has_beginning
from planner.core.protection import HISTORY
from planner.errors import SessionFileError
from planner.services.loading.versions import FileVersions
from planner.store.journal import stamped
from planner.store.local.ticks import latest_tick
from planner.store.session import Session


def require_beginning(session: Session, records: list[Record]) -> None:
    """A session with a session.json has a journal, and that begins with a baseline."""
    if session.metadata and not has_beginning(records):
        if not session.has(HISTORY):
            raise session.missing(HISTORY)
        display_path = session.display_path(HISTORY)
        raise SessionFileError(
            "invalid-history", f"{display_path} has lost its first record.", "Run `planner restore`.", path=display_path
        )


def catch_up_record(session: Session, tasks: TasksFile, records: list[Record]) -> Record:
    """The record that brings the journal up to the file as it was read."""
    require_beginning(session, records)
    found = TasksFile(tasks.data, tasks.display_path, checked=True).backlog
    if not records:
        return stamped(
            Record(ADOPT, after=tasks.seal, baseline=baseline_of(found, {})), session.project, None, after_tick=0
        )
    last = records[-1]
    beginnings = [record for record in records if record.begins_journal]
    was_merged = bool(not_included(records, last.after)) or len(beginnings) > 1
    last_written = None if was_merged else _last_written(session, tasks.display_path, last)
    changes = since_journal(Ledger({session.key: records}, found), found, last_written)
    record = Record(MERGE if was_merged else OUTSIDE, before=last.after, after=tasks.seal, changes=changes)
    return stamped(record, session.project, record.op, after_tick=max(last.tick, latest_tick(session.project)))


def _last_written(session: Session, display_path: str, last: Record) -> Backlog | None:
    with suppress(SessionFileError):
        if data := FileVersions(session.project).sealed(display_path, last.after):
            return TasksFile(data, display_path, checked=True).backlog
    return None


def up_to_date(session: Session, tasks: TasksFile, records: list[Record]) -> list[Record]:
    """The records, with the one that the next write would add if the file was edited outside."""
    is_behind = records and records[-1].after != tasks.seal
    return [*records, catch_up_record(session, tasks, records)] if is_behind else records


def ledger_up_to_date(session: Session, tasks: TasksFile, records: list[Record]) -> Ledger:
    return Ledger({session.key: up_to_date(session, tasks, records)}, tasks.backlog)
