"""What is wrong with a backlog that has the right shape."""

from collections.abc import Iterator

from planner.core.backlog.dependencies import loop_errors
from planner.core.backlog.ids import child_id, own_number
from planner.core.backlog.status import STATUSES
from planner.core.backlog.tree import MAX_COUNTED_POINTS, Backlog, Item, id_of
from planner.core.findings import Finding


def check_backlog(backlog: Backlog) -> Iterator[Finding]:
    for item in backlog.walk():
        yield from _check_id(item)
        yield from _check_status(backlog, item)
        yield from _check_points(backlog, item)
        yield from _check_dependencies(backlog, item)
    for error in loop_errors(backlog):
        yield Finding(error.code, "error", error.message, error.hint)


def _check_id(item: Item) -> Iterator[Finding]:
    expected = child_id(id_of(item.parent), item.level, own_number(item.id))
    if item.id != expected:
        message = f"{item.id} sits where an id like {expected} belongs."
        yield Finding("misplaced-id", "warning", message, "Correct the id, or move the item under its parent.")


def _check_status(backlog: Backlog, item: Item) -> Iterator[Finding]:
    stored = item.stored_status
    if stored not in STATUSES:
        message = f"{item.id} has the unknown status '{stored}', which counts as unfinished."
        hint = f"Give it a known one: `planner mark {backlog.full_id(item.id)} STATUS`."
        yield Finding("unknown-status", "warning", message, hint)
    elif stored != item.status:
        reason = f"its children make it {item.status}" if item.children else "it is empty"
        hint = "planner goes by the children, and corrects the file when one of them is next marked."
        yield Finding("parent-status", "warning", f"{item.id} is stored as {stored}, but {reason}.", hint)


def _check_points(backlog: Backlog, item: Item) -> Iterator[Finding]:
    if item.is_subtask and item.points >= MAX_COUNTED_POINTS:
        message = f"{item.id} has too many points to count, and is taken to have {MAX_COUNTED_POINTS:,}."
        hint = f"Run `planner edit {backlog.full_id(item.id)} --points N`."
        yield Finding("too-many-points", "warning", message, hint)


def _check_dependencies(backlog: Backlog, item: Item) -> Iterator[Finding]:
    for name in item.dependencies:
        needed = backlog.get(name)
        hint = f"Run `planner edit {backlog.full_id(item.id)} --not-depends-on {name}`."
        if needed is item:
            message = f"{item.id} depends on itself, and that dependency is ignored."
            yield Finding("self-dependency", "warning", message, hint)
        elif needed is None:
            yield Finding("missing-dependency", "error", f"{item.id} depends on {name}, which does not exist.", hint)
