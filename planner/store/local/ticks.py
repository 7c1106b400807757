"""The counter that orders a plan's records, whatever the clocks of the machines that wrote them say."""

from contextlib import suppress

from planner.errors import SessionFileError
from planner.store.project import Project
from planner.store.session import Session


def latest_tick(project: Project) -> int:
    """The highest in any journal that may still be written to."""
    sessions = [Session(project, name) for name in project.session_names()]
    newest = [session for session in sessions if session.number == sessions[-1].number]
    ticks = [0]
    for session in (*newest, *(bugfix for owner in sessions for bugfix in owner.bugfixes)):
        with suppress(SessionFileError):
            ticks.append(session.journal.last_tick())
    return max(ticks)
