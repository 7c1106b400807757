"""The journal's entries, as results give them."""

from dataclasses import dataclass
from typing import Any, Literal

from planner.core.backlog.tree import Json


@dataclass
class ItemChange:
    id: str
    title: str
    kind: Literal["added", "removed", "changed"]
    field: str | None = None
    old: Any = None
    new: Any = None


def view_changes(changes: list[Json], prefix: str = "") -> list[ItemChange]:
    return [
        ItemChange(prefix + change["item"], change["title"], "changed", change["field"], change["from"], change["to"])
        if "field" in change
        else ItemChange(prefix + change["item"], change["title"], "added" if "added" in change else "removed")
        for change in changes
    ]
