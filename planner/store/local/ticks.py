"""The counter that orders a plan's records, whatever the clocks of the machines that wrote them say."""

from contextlib import suppress

from planner.core.lineage import sequence_of
from planner.errors import SessionFileError
from planner.store.local.log_position import LogPosition
from planner.store.project import Project
from planner.store.session import all_sessions


def latest_tick(project: Project) -> int:
    """The highest in any journal that may still be written to, or that was written here and then taken away."""
    sessions, ticks = all_sessions(project), [LogPosition(project).tick]
    newest = max((sequence_of(session.key) for session in sessions), default=0)
    for session in sessions:
        if session.owner or sequence_of(session.key) == newest:
            with suppress(SessionFileError):
                ticks.append(session.journal.last_tick())
    return max(ticks)
