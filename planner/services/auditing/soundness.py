"""Whether one session is whole."""

from collections.abc import Iterator

from planner.core.findings import Finding
from planner.core.hashing import hash_text
from planner.core.journal.ledger import Ledger
from planner.core.journal.records import Record
from planner.core.listing import listing
from planner.core.protection import PLAN, SNAPSHOT, TASKS
from planner.errors import SessionFileError
from planner.services.loading.outside import require_beginning, up_to_date
from planner.services.loading.session import LoadedSession
from planner.services.loading.versions import FileVersions
from planner.store.project import Project
from planner.store.session import Session


def require_sound(loaded: LoadedSession) -> None:
    """Refuse to build on a damaged session."""
    session = loaded.session
    session.journal.require_readable()
    findings = list(check_against_journal(loaded, session.journal.records))
    if not session.is_foreign:
        findings += check_snapshot(session)
    for finding in findings:
        if finding.severity == "error":
            raise SessionFileError(
                finding.code, finding.message, finding.hint, path=finding.path or session.display_path()
            )


def missing_sessions(project: Project) -> Iterator[Finding]:
    hint = "`planner restore` brings it back. If it was meant to go, run `planner restore --accept`."
    for key in FileVersions(project).missing_sessions():
        yield Finding("session-missing", "error", f"{PLAN}/{key} has been deleted.", hint, key, f"{PLAN}/{key}")


def require_no_session_missing(project: Project) -> None:
    """A new session would take the deleted one's number, and hide the loss."""
    for finding in missing_sessions(project):
        raise SessionFileError(finding.code, finding.message, finding.hint, path=str(finding.path))


def check_snapshot(session: Session) -> Iterator[Finding]:
    actual, display_path = hash_text(session.snapshot), session.display_path(SNAPSHOT)
    accepted = session.metadata.accepted_snapshot if session.metadata else None
    if actual not in (session.hash, accepted):
        hint = (
            "Run `planner restore`."
            if session.metadata
            else "If the tool that made it rewrote it, `planner migrate` accepts that."
        )
        yield Finding(
            "snapshot-mismatch",
            "error",
            f"{display_path} hashes to {actual}, not to {session.hash}.",
            hint,
            session.key,
            display_path,
        )


def check_against_journal(loaded: LoadedSession, records: list[Record]) -> Iterator[Finding]:
    """What edits from outside have dropped or set back, whether or not the journal has recorded them yet."""
    session, display_path = loaded.session, loaded.session.display_path(TASKS)
    require_beginning(session, records)
    records = up_to_date(session, loaded.tasks, records)
    if not any(record.is_from_outside for record in records):
        return
    histories = Ledger({session.key: records}, loaded.backlog).histories
    hint = "`planner restore` takes that edit back; `planner restore --accept` keeps it."
    if lost := [history.id for history in histories if history.lost and not history.item]:
        yield Finding(
            "items-lost",
            "error",
            f"An edit outside planner dropped {listing(lost)} from {display_path}.",
            hint,
            session.key,
            display_path,
        )
    if reopened := [
        history.item.id for history in histories if history.set_back and history.item and history.item.is_subtask
    ]:
        message = f"An edit outside planner set finished work back in {display_path}: {listing(reopened)}."
        yield Finding("work-set-back", "warning", message, hint, session.key, display_path)
