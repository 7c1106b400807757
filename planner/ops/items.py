"""Items as results give them."""

from dataclasses import dataclass

from planner.core.work.backlog import TYPES, Item
from planner.ops.plan import Opened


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


def view_item(opened: Opened, item: Item) -> ItemView:
    return ItemView(
        opened.id_of(item),
        TYPES[item.level],
        item.title,
        item.status,
        item.points if item.is_subtask else sum(inner.points for inner in item.subtasks()),
        [opened.prefix + name for name in item.dependencies],
        item.selectors,
        item.node.get("context_scope"),
        item.node.get("description"),
    )
