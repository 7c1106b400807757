"""Replies that stay short however large the plan is."""

from collections.abc import Sequence
from typing import Any

from planner.core.backlog.ids import ItemRef

PAGE = 50


def paged(key: str, entries: Sequence[Any], offset: int, size: int = PAGE) -> dict[str, Any]:
    start = max(offset, 0)
    return {
        key: entries[start : start + size],
        "total": len(entries),
        "next_offset": start + size if start + size < len(entries) else None,
    }


def clipped(value: Any, length: int = 12000) -> Any:
    """Long texts and lists are cut, and say so."""
    if isinstance(value, dict):
        return {key: clipped(inner, length) for key, inner in value.items() if key != "segments"}
    if isinstance(value, list):
        kept = [clipped(inner, length) for inner in value[:PAGE]]
        if len(value) > PAGE:
            kept.append(f"… and {len(value) - PAGE} more")
        return kept
    if isinstance(value, str) and len(value) > length:
        return f"{value[:length]} … and {len(value) - length} more characters"
    return value


def listed_items(tree: list[dict[str, Any]], scope: str) -> list[dict[str, Any]]:
    found = []
    for branch in tree:
        found += listed_items(branch["children"], scope)
        if not branch["children"] and (not scope or ItemRef.parse(scope).contains(ItemRef.parse(branch["id"]))):
            found.append({"id": branch["id"], "title": branch["title"][:100], "status": branch["status"]})
    return found
