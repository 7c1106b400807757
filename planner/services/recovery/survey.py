"""Gathering what `whole_plan` decides from."""

from contextlib import suppress

from planner.core.protection import HISTORY, METADATA
from planner.core.recovery.missing_records import MissingRecords
from planner.core.recovery.sources import WorkingSession
from planner.core.recovery.whole_plan import whole_plan
from planner.errors import SessionFileError
from planner.services.load.versions import FileVersions
from planner.services.recovery.in_git import in_git
from planner.store.project import Project
from planner.store.session import Session, all_sessions
from planner.store.tasks import read_tasks_file


class Survey:
    """Reads the working plan, the local log and git. `sessions` is the whole plan that follows from them."""

    def __init__(self, project: Project) -> None:
        self.project, self.versions = project, FileVersions(project)
        self.git = in_git(self.versions)
        self.working = {session.key: _working(session) for session in all_sessions(project)}
        self.sessions = whole_plan(self.working, self.versions.log, self.git, self.versions.copies)


def deleted_sessions(project: Project) -> list[str]:
    """The keys of the sessions that should be there and are not. No backlog is read, and seldom a journal."""
    versions, sessions = FileVersions(project), all_sessions(project)
    git = in_git(versions)
    with suppress(SessionFileError):
        parents = [name for session in sessions for name in _parents(session)]
        if {*versions.log.sessions, *git.on_branch, *git.at_head, *parents} <= {session.key for session in sessions}:
            return []
    working = {session.key: _journal_only(session) for session in sessions}
    return sorted(MissingRecords(working, versions.log, git).missing.keys() - working.keys())


def _parents(session: Session) -> list[str]:
    if not session.metadata and session.has(HISTORY):
        raise session.missing(METADATA)  # so only its journal knows them
    return session.metadata.parents if session.metadata else []


def _working(session: Session) -> WorkingSession:
    working = _journal_only(session)
    with suppress(SessionFileError):
        return working._replace(tasks=read_tasks_file(session, remember=False))
    return working


def _journal_only(session: Session) -> WorkingSession:
    malformed = {line.record_id for line in session.journal.damaged_lines if line.record_id}
    working = WorkingSession(session.journal.records, None, malformed=malformed)
    with suppress(SessionFileError):
        return working._replace(metadata=session.metadata)
    return working
