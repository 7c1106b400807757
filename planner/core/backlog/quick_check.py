"""A quick yes for an ordinary tasks.json. Anything else goes to schema.py, which decides and says why."""

from typing import Any

from planner.core.backlog.tree import CHILD_KEYS


def is_plainly_valid(document: Any) -> bool:
    if type(document) is not dict:
        return False
    nodes = document.get("backlog")
    if type(nodes) is not list:
        return False
    ids: list[str] = []
    for key in CHILD_KEYS:
        if not all(_is_item(node) and type(node.get(key, [])) is list for node in nodes):
            return False
        ids += [node["id"] for node in nodes]
        nodes = [child for node in nodes for child in node.get(key, ())]
    if not all(_is_item(node) and _is_subtask(node) for node in nodes):
        return False
    ids += [node["id"] for node in nodes]
    return len(set(ids)) == len(ids)


def _is_item(node: Any) -> bool:
    if type(node) is not dict or not node.get("id"):
        return False
    lists = [node.get("dependencies", []), node.get("prd_selectors", [])]
    if not all(type(values) is list for values in lists):
        return False
    texts = [node["id"], node.get("title"), node.get("status"), node.get("description", ""), *lists[0], *lists[1]]
    return all(type(text) is str for text in texts)


def _is_subtask(node: Any) -> bool:
    if type(node.get("context_scope", "")) is not str:
        return False
    points = node.get("story_points", 0)
    return type(points) in (int, float) and 0 <= points < 1e9
