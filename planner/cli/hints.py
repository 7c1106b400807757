"""Which plan the hints of the running command are about."""

from contextlib import suppress
from contextvars import ContextVar

from planner.errors import PlannerError
from planner.store.all_projects import as_typed_here
from planner.store.project import find_project

_place: ContextVar[str | None] = ContextVar("place", default=None)


def point_hints_at(location: str | None) -> None:
    _place.set(location)


def pointed(hint: str) -> str:
    """Add `-C` to a hint, if it needs that to work here.

    `hint` is a command, or planner's own words with commands in backticks.
    """
    location = _place.get()
    if not location:
        return hint
    with suppress(PlannerError, OSError):
        return as_typed_here(find_project(location), hint)
    return hint
