"""Whether one session is whole."""

from collections.abc import Iterator

from planner.core.findings import Finding
from planner.core.hashes import hash_text
from planner.core.journal.records import file_seals
from planner.core.protection import SNAPSHOT
from planner.errors import SessionFileError
from planner.services.load.outside_edits import require_beginning
from planner.services.load.plan import LoadedSession
from planner.services.recovery.findings import items_lost, session_missing
from planner.services.recovery.survey import deleted_sessions
from planner.store.project import Project
from planner.store.seals import seals_of
from planner.store.session import Session


def require_sound(loaded: LoadedSession) -> None:
    """Refuse to build on a damaged session."""
    session = loaded.session
    session.journal.require_readable()
    require_beginning(session, session.journal.records)
    findings = []
    if loaded.vanished:
        findings.append(items_lost(session.key, loaded.vanished))
    if not session.is_foreign:
        findings += check_snapshot(session)
    if findings:
        raise _as_error(findings[0])


def require_no_session_missing(project: Project) -> None:
    """Refuse to go on after a session was deleted. A new one would take its number, and hide the loss."""
    for key in deleted_sessions(project):
        raise _as_error(session_missing(key))


def _as_error(finding: Finding) -> SessionFileError:
    return SessionFileError(finding.code, finding.message, finding.hint, path=str(finding.path))


def check_snapshot(session: Session) -> Iterator[Finding]:
    actual, display_path = hash_text(session.snapshot), session.display_path(SNAPSHOT)
    accepted = session.metadata.accepted_snapshot if session.metadata else None
    if actual in (session.hash, accepted) or _was_accepted(session):
        return
    hint = "Run `planner restore`."
    if not session.metadata:
        hint = "If the tool that made it rewrote it, `planner migrate` accepts that."
    message = f"{display_path} hashes to {actual}, not to {session.hash}."
    yield Finding("snapshot-mismatch", "error", message, hint, session.key, display_path)


def _was_accepted(session: Session) -> bool:
    acceptances = [record for record in session.journal.records if record.op == "accept"]
    return seals_of(session).get(SNAPSHOT) in file_seals(acceptances, SNAPSHOT)
