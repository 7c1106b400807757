"""The journal's entries, as results give them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from planner.core.backlog.changes import BacklogChange, FieldChange
from planner.core.backlog.tree import Backlog


@dataclass
class ItemChange:
    id: str
    title: str
    kind: Literal["added", "removed", "changed"]
    field: str | None = None
    old: Any = None
    new: Any = None


def view_changes(changes: Iterable[BacklogChange], backlog: Backlog) -> list[ItemChange]:
    return [view_change(change, backlog.full_id(change.item.id)) for change in changes]


def view_change(change: BacklogChange, full_id: str) -> ItemChange:
    if isinstance(change, FieldChange):
        return ItemChange(full_id, change.item.title, "changed", change.field, change.old, change.new)
    return ItemChange(full_id, change.item.title, "added" if change.is_added else "removed")
