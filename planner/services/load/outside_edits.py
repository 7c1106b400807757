"""A tasks.json that the journal cannot explain: one edited by hand, or merged by git."""

from planner.core.backlog.file import TasksFile
from planner.core.journal.ledger import Ledger
from planner.core.journal.records import ADOPT, Record, baseline_of, has_beginning
from planner.core.protection import HISTORY
from planner.core.recovery.versions import Versions
from planner.errors import SessionFileError
from planner.services.load.versions import FileVersions
from planner.store.journal import stamped
from planner.store.local.ticks import latest_tick
from planner.store.session import Session


def require_beginning(session: Session, records: list[Record]) -> None:
    """Refuse a session that has a session.json, and no journal that begins with a baseline."""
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
    project = session.project
    if not records:
        found = TasksFile(tasks.data, tasks.display_path, checked=True).backlog
        record = Record(ADOPT, after=tasks.seal, baseline=baseline_of(found, {}))
        return stamped(record, project, None, after_tick=latest_tick(project))
    record = Versions(session.key, records, FileVersions(project).copies).outside_edit(tasks)
    return stamped(record, project, record.op, after_tick=max(records[-1].tick, latest_tick(project)))


def up_to_date(session: Session, tasks: TasksFile, records: list[Record]) -> list[Record]:
    """The records, with the one that the next write would add if the file was edited outside."""
    if not records or records[-1].after == tasks.seal:
        return records
    return [*records, catch_up_record(session, tasks, records)]


def ledger_up_to_date(session: Session, tasks: TasksFile, records: list[Record]) -> Ledger:
    return Ledger({session.key: up_to_date(session, tasks, records)}, tasks.backlog)
