"""The counter that orders a plan's records, whatever the clocks of the machines that wrote them say."""

from contextlib import suppress

from planner.core.lineage import sequence_of
from planner.errors import SessionFileError
from planner.store.local.log_position import LogPosition
from planner.store.project import Project
from planner.store.session import Session, session_keys


def latest_tick(project: Project) -> int:
    """The highest tick in any journal that may still be written to, or that was written here and then taken away."""
    names, ticks = project.session_names(), [LogPosition(project).tick]
    newest = max(map(sequence_of, names), default=0)
    for key in session_keys(project, names):
        if key not in names or sequence_of(key) == newest:
            with suppress(SessionFileError):
                ticks.append(Session.from_key(project, key).journal.last_tick())
    return max(ticks)
