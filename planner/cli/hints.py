"""A hint must work where it is typed, so it names the plan with -C if that is not the current folder's."""

from contextlib import suppress
from contextvars import ContextVar

from planner.errors import PlannerError
from planner.store.project import find_project
from planner.store.projects import path_from_here, with_project

_place: ContextVar[str | None] = ContextVar("place", default=None)


def point_hints_at(location: str | None) -> None:
    _place.set(location)


def pointed(hint: str) -> str:
    """`hint` is a command, or planner's own words with commands in backticks."""
    if not (location := _place.get()) or "planner " not in hint:
        return hint
    with suppress(PlannerError, OSError):
        here, there = find_project(), find_project(location)
        if here.root != there.root and there.root.is_relative_to(here.top.root):
            return with_project(hint, path_from_here(there.root))
    return hint
