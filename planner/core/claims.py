"""Who holds which subtask.

A claim is plain JSON: item, title, session and its `earlier` sessions, agent, place, since and active. Once its work is
finished it stays, with the id of the record that finished it, until that record reaches the other places.
"""

from collections.abc import Collection

from planner.core.backlog.tree import Item, Json


def is_same_item(claim: Json, item: Item, session: str, earlier: Collection[str]) -> bool:
    """Ids repeat across branches and bugfixes, and a delta may draft a title again."""
    if claim["item"] != item.id:
        return False
    if claim["session"] == session:
        return "finished" not in claim or claim["title"] == item.title
    if "/" in session or "/" in claim["session"]:
        return False
    return claim["title"] == item.title or claim["session"] in earlier or session in claim["earlier"]


def are_claims(value: object) -> bool:
    keys = ("item", "title", "session", "agent", "place", "since", "active")
    return isinstance(value, list) and all(
        isinstance(claim, dict)
        and isinstance(claim.get("earlier"), list)
        and all(isinstance(claim.get(key), str) for key in keys)
        for claim in value
    )
