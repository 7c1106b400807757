"""Going on when a teammate's newer planner has added a setting. It is for what git or an agent host calls."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from planner.errors import PlannerError
from planner.store.project import Location, find_project
from planner.store.settings import passing_over_unknown, read_settings


@contextmanager
def despite_unknown_settings(location: Location | None) -> Iterator[list[str]]:
    """Pass over unknown settings, and yield a warning for each: this project's, and any read meanwhile."""
    with passing_over_unknown() as warnings:
        with suppress(PlannerError, OSError):  # any other fault is for the code that needs the settings
            project = find_project(location)
            read_settings(project.root, project.folders_above)
        yield warnings
