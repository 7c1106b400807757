"""Items as results give them."""

from dataclasses import dataclass

from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.backlog.tree import TYPES, Item
from planner.services.load.plan import LoadedSession


@dataclass
class ItemView:
    id: str
    type: str
    title: str
    status: str
    story_points: float
    dependencies: list[str]
    prd_selectors: list[str]
    context_scope: str | None
    description: str | None


def view_item(loaded: LoadedSession, item: Item) -> ItemView:
    return ItemView(
        loaded.id_of(item),
        TYPES[item.level],
        item.title,
        item.status,
        item.points if item.is_subtask else sum(inner.points for inner in item.subtasks()),
        [loaded.backlog.full_id(name) for name in item.dependencies],
        item.selectors,
        item.node.get("context_scope"),
        item.node.get("description"),
    )


@dataclass
class Branch:
    """An item in the tree. `complete` and `total` count the subtasks at or under it."""

    id: str
    type: str
    title: str
    status: str
    complete: int
    total: int
    children: list["Branch"]


def view_branch(loaded: LoadedSession, item: Item) -> Branch:
    children = [view_branch(loaded, child) for child in item.children]
    state = item.status
    if item.is_subtask:
        complete = 1 if state == COMPLETE else 0
        total = 0 if state == OBSOLETE else 1
    else:
        complete = sum(child.complete for child in children)
        total = sum(child.total for child in children)
    return Branch(loaded.id_of(item), TYPES[item.level], item.title, state, complete, total, children)
