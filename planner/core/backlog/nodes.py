"""New items, in the strict form that the other tools of this format accept."""

import re

from planner.core.backlog.ids import SUBTASK, child_id
from planner.core.backlog.status import PLANNED, parent_status
from planner.core.backlog.tree import CHILD_KEYS, TYPES
from planner.core.fields import Json

MAX_TITLE = 200
_CONTRACT = re.compile(
    r"CONTRACT DEFINITION:\n(?>.*?1\. RESEARCH NOTE:)(?>.*?2\. INPUT:)(?>.*?3\. LOGIC:).*?4\. OUTPUT:", re.S
)


def shorten(text: str, limit: int = MAX_TITLE) -> str:
    """One line of at most `limit` characters, counted in UTF-16 units as the JavaScript tools count them."""
    line = " ".join(text.split())
    if len(line.encode("utf-16-le", "replace")) <= 2 * limit:
        return line
    head = line.encode("utf-16-le", "replace")[: 2 * (limit - 1)].decode("utf-16-le", "ignore")
    whole_words = head.rpartition(" ")[0]
    if len(whole_words) > limit // 2:
        head = whole_words
    return head.rstrip(" ,;:") + "…"


def contract(
    logic: str,
    *,
    research: str = "None recorded.",
    given: str = "The project as it stands.",
    output: str = "The work above, done and tested.",
) -> str:
    return (
        f"CONTRACT DEFINITION:\n1. RESEARCH NOTE: {research}\n2. INPUT: {given}\n3. LOGIC: {logic}\n4. OUTPUT: {output}"
    )


def own_words(scope: str) -> str:
    """A scope without the lines that `contract` fills in by itself."""
    filler = contract("").split("\n")
    return "\n".join(line for line in scope.split("\n") if line not in filler)


def is_contract(scope: str) -> bool:
    return bool(_CONTRACT.match(scope))


def as_contract(scope: str) -> str:
    return scope if is_contract(scope) else contract(scope)


def are_valid_points(points: float) -> bool:
    return 0.5 <= points <= 21 and points * 2 == int(points * 2)


def subtask_node(
    title: str, scope: str, *, points: float = 1, selectors: list[str] | None = None, status: str = PLANNED
) -> Json:
    if points == int(points):
        points = int(points)  # written as 2, and not as 2.0
    return {
        "type": TYPES[SUBTASK],
        "id": "",
        "title": shorten(title),
        "status": status,
        "story_points": points,
        "dependencies": [],
        "context_scope": scope,
        "prd_selectors": selectors or [],
    }


def parent_node(level: int, title: str, description: str, children: list[Json]) -> Json:
    status = PLANNED
    if children:
        status = parent_status(child["status"] for child in children)
    return {
        "type": TYPES[level],
        "id": "",
        "title": shorten(title),
        "status": status,
        "description": description.strip() or shorten(title),
        CHILD_KEYS[level]: children,
    }


def number(node: Json, item_id: str, level: int = 0) -> Json:
    """Give a node its id, and everything under it ids from 1 with no gaps."""
    node["id"] = item_id
    if level < SUBTASK:
        for position, child in enumerate(node.get(CHILD_KEYS[level]) or (), 1):
            number(child, child_id(item_id, level + 1, position), level + 1)
    return node


def numbered_document(phases: list[Json]) -> Json:
    return {"backlog": [number(phase, child_id(None, 0, position)) for position, phase in enumerate(phases, 1)]}
