"""Gathering what `whole_plan` decides from."""

from contextlib import suppress

from planner.core.recovery.evidence import WorkingSession
from planner.core.recovery.owed import Debts
from planner.core.recovery.whole import whole_plan
from planner.errors import SessionFileError
from planner.services.loading.versions import FileVersions
from planner.services.recovery.held import in_git
from planner.store.project import Project
from planner.store.session import Session, all_sessions
from planner.store.tasks import read_tasks_file


class Survey:
    def __init__(self, project: Project) -> None:
        self.project, self.versions = project, FileVersions(project)
        self.git = in_git(self.versions)
        working = {session.key: _working(session) for session in all_sessions(project)}
        self.sessions = whole_plan(working, self.versions.log, self.git, self.versions.copies)


def deleted_sessions(project: Project) -> list[str]:
    """The part of a survey that needs no backlog."""
    versions = FileVersions(project)
    working = {session.key: _journal_only(session) for session in all_sessions(project)}
    return sorted(Debts(working, versions.log, in_git(versions)).missing.keys() - working.keys())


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
