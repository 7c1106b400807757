"""A tasks.json that the journal cannot explain: one edited by hand, or merged by git."""

from contextlib import suppress

from planner.core.backlog.tree import Backlog, Json
from planner.core.journal.applying import not_included
from planner.core.journal.difference import since_journal
from planner.core.journal.ledger import Ledger, baseline
from planner.core.journal.records import ADOPT, MERGE, OUTSIDE
from planner.core.protection import HISTORY
from planner.errors import SessionFileError
from planner.services.loading.versions import FileVersions
from planner.store.journal import new_record, read_records
from planner.store.session import Session
from planner.store.tasks import TasksFile


def require_beginning(session: Session, records: list[Json]) -> None:
    """A session with a session.json has a journal, and that begins with a baseline."""
    if session.metadata and not any("baseline" in record for record in records):
        if not session.has(HISTORY):
            raise session.missing(HISTORY)
        display_path = session.display_path(HISTORY)
        raise SessionFileError(
            "invalid-history", f"{display_path} has lost its first record.", "Run `planner restore`.", path=display_path
        )


def catch_up_record(session: Session, tasks: TasksFile, records: list[Json] | None = None) -> Json:
    """The record that brings the journal up to the file as it was read."""
    records = read_records(session) if records is None else records
    require_beginning(session, records)
    found = TasksFile(tasks.data, tasks.display_path, checked=True).backlog
    if not records:
        return new_record(session.project, ADOPT, None) | {"after": tasks.seal, "baseline": baseline(found, {})}
    last = records[-1]
    was_merged = bool(not_included(records, last.get("after"))) or sum("baseline" in record for record in records) > 1
    changes = since_journal(
        Ledger(records, found), found, None if was_merged else _last_written(session, tasks.display_path, last)
    )
    op = MERGE if was_merged else OUTSIDE
    return new_record(session.project, op, op, last) | {
        "before": last.get("after"),
        "after": tasks.seal,
        "changes": changes,
    }


def _last_written(session: Session, display_path: str, last: Json) -> Backlog | None:
    with suppress(SessionFileError):
        if data := FileVersions(session.project).sealed(display_path, last.get("after")):
            return TasksFile(data, display_path, checked=True).backlog
    return None


def up_to_date(session: Session, tasks: TasksFile, records: list[Json]) -> list[Json]:
    """The records, with the one that the next write would add if the file was edited outside."""
    is_behind = records and records[-1].get("after") != tasks.seal
    return [*records, catch_up_record(session, tasks, records)] if is_behind else records


def ledger_up_to_date(session: Session, tasks: TasksFile, records: list[Json]) -> Ledger:
    return Ledger(up_to_date(session, tasks, records), tasks.backlog)
