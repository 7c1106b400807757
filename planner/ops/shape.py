"""`add` and `edit`: shape the backlog by hand."""

from collections.abc import Sequence
from dataclasses import dataclass

from planner.core.prd.targets import Target, selectors_of
from planner.core.trace.lookup import require_targets
from planner.core.work.backlog import SUBTASK, TYPES, Item, Json
from planner.core.work.dependencies import find_loops, loop_error
from planner.core.work.ids import parse_reference
from planner.core.work.marking import leaves_to_mark, set_statuses
from planner.core.work.nodes import MAX_TITLE, are_valid_points, as_contract, number, parent_node, subtask_node
from planner.core.work.status import OBSOLETE
from planner.errors import UsageError
from planner.ops.caller import Caller
from planner.ops.items import ItemView, view_item
from planner.ops.memory import Recall
from planner.ops.plan import Opened, SessionName
from planner.ops.writing import locked_plan, open_to_change, save
from planner.store.project import Location

_ADDED_WORK = "Added work"


@dataclass
class Shaped:
    session: str
    item: ItemView
    changed: list[str]  # the names of its fields


def add(
    title: str,
    project: Location | None = None,
    *,
    to: str | None = None,
    type: str = "subtask",
    scope: str | None = None,
    points: float | None = None,
    depends_on: Sequence[str] = (),
    link: Sequence[str] = (),
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
) -> Shaped:
    """Add an item last under `to`, making any levels that lie between. With no `to`, it goes under “Added work”."""
    if type.capitalize() not in TYPES:
        raise UsageError(f"'{type}' is not a type of item.", f"Use one of: {', '.join(TYPES).lower()}.")
    level = TYPES.index(type.capitalize())
    _check(title, points, level)
    caller = Caller(agent, role)
    with locked_plan(project, caller, "shape") as plan:
        opened, named = open_to_change(plan, to, session)
        if named and named[0].level >= level:
            raise UsageError(
                f"A {type.lower()} cannot go under the {TYPES[named[0].level].lower()} {to}.",
                "Name an item of a higher level.",
            )
        node = (
            subtask_node(title, as_contract(scope or title), points=points or 1)
            if level == SUBTASK
            else parent_node(level, title, scope or "", [])
        )
        parent = _parent_for(opened, named[0] if named else None, level, title if named else _ADDED_WORK)
        item = opened.backlog.add(parent, number(node, opened.backlog.next_id(parent), level))
        _depend(opened, item, depends_on, ())
        links = _link(opened, item, link, ())
        opened.backlog.roll_up([item])
        save(opened, "add", caller, {"links": links})
    return Shaped(opened.session.key, view_item(opened, item), list(item.fields))


def _parent_for(opened: Opened, parent: Item | None, level: int, title: str) -> Item | None:
    backlog = opened.backlog
    for between in range(parent.level + 1 if parent else 0, level):
        existing = [
            item for item in (parent.children if parent else backlog.phases) if item.title == title == _ADDED_WORK
        ]
        parent = (
            existing[-1]
            if existing
            else backlog.add(parent, number(parent_node(between, title, "", []), backlog.next_id(parent), between))
        )
    return parent


def edit(
    id: str,
    project: Location | None = None,
    *,
    title: str | None = None,
    scope: str | None = None,
    points: float | None = None,
    depends_on: Sequence[str] = (),
    not_depends_on: Sequence[str] = (),
    link: Sequence[str] = (),
    unlink: Sequence[str] = (),
    drop: bool = False,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
) -> Shaped:
    """Change an item. A parent's scope is its description, and its links are those of its subtasks."""
    if all(value is None for value in (title, scope, points)) and not (
        depends_on or not_depends_on or link or unlink or drop
    ):
        raise UsageError("Nothing to change was given.", "See `planner edit --help`.")
    caller = Caller(agent, role)
    with locked_plan(project, caller, "shape") as plan:
        opened, (item,) = open_to_change(plan, [id], session)
        backlog = opened.backlog
        _check(title, points, item.level)
        if title is not None:
            backlog.set(item, "title", " ".join(title.split()))
        if scope is not None:
            text = scope.strip() or item.title
            backlog.set(item, *(("context_scope", as_contract(text)) if item.is_subtask else ("description", text)))
        if points is not None:
            backlog.set(item, "story_points", int(points) if points == int(points) else points)
        _depend(opened, item, depends_on, not_depends_on)
        links = _link(opened, item, link, unlink)
        if drop:
            set_statuses(backlog, leaves_to_mark([item], OBSOLETE), OBSOLETE)
        if backlog.changes or links:
            save(opened, "edit", caller, {"items": [item.mention()], "links": links})
    changed = [change["field"] for change in backlog.changes] + ["prd_selectors"] * bool(links)
    return Shaped(opened.session.key, view_item(opened, item), list(dict.fromkeys(changed)))


def _check(title: str | None, points: float | None, level: int) -> None:
    if title is not None and not 0 < len(title.strip()) <= MAX_TITLE:
        raise UsageError(
            f"A title has 1 to {MAX_TITLE} characters, and this has {len(title.strip())}.",
            "Put the details in --scope.",
        )
    if points is not None and level != SUBTASK:
        raise UsageError("Only a subtask has points of its own.", "Set them on its subtasks.")
    if points is not None and not are_valid_points(points):
        raise UsageError(f"{points:g} is not a number of points.", "Use 0.5 to 21, in halves.")


def _depend(opened: Opened, item: Item, added: Sequence[str], removed: Sequence[str]) -> None:
    backlog = opened.backlog
    needed = list(item.dependencies)
    for typed in removed:
        name = typed if typed in needed else backlog.find(parse_reference(typed).item).id
        if name not in needed:
            raise UsageError(
                f"{item.id} does not depend on {name}.", f"It depends on: {', '.join(needed) or 'nothing'}."
            )
        needed.remove(name)
    for typed in added:
        holder, other = opened.plan.open_item(typed, opened.session.key)
        if holder is not opened:
            raise UsageError(f"{typed} is in another session.", "An item can depend only on items of its own session.")
        if other is item:
            raise loop_error([item.id, item.id])
        needed += [] if other.id in needed else [other.id]
    known = find_loops(backlog)
    if needed != item.dependencies:
        backlog.set(item, "dependencies", needed)
    for loop in find_loops(backlog) if added else ():
        if loop not in known:
            raise loop_error(loop)


def _link(opened: Opened, item: Item, added: Sequence[str], removed: Sequence[str]) -> list[Json]:
    if not added and not removed:
        return []
    if not item.subtasks():
        raise UsageError(f"{item.id} has no subtasks, and links belong to subtasks.", "Link them as you add them.")
    recall, entries = Recall(opened), []
    held = {name for subtask in item.subtasks() for name in subtask.selectors}
    dropped: list[Target] = [
        target for typed in removed if typed not in held for target in require_targets(recall.document, typed)
    ]
    new = [target for typed in added for target in require_targets(recall.document, typed)]
    for subtask in item.subtasks():
        work = recall.work(subtask)
        kept = [
            target
            for target in work.targets
            if target.selector not in removed and not any(_is_within(target, other) for other in dropped)
        ]
        work.targets = list(dict.fromkeys(kept + new))
        work.pending = [(target, change) for target, change in work.pending if target in work.targets]
        opened.backlog.set(subtask, "prd_selectors", selectors_of(work.targets))
        entries.append(subtask.mention() | {"link": work.stored_link()})
    return entries


def _is_within(target: Target, other: Target) -> bool:
    return target.unit is other.unit if other.unit else target.section is other.section
