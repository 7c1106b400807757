"""Requirements that leave the PRD, and are known again if they come back."""

from typing import NamedTuple

from planner.core.backlog.tree import Json
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.pairing import Pairing
from planner.core.draft.requirements import target_title
from planner.core.prd.targets import Target


class _Side(NamedTuple):
    place: str  # a section's name with its parent's; empty for a single requirement
    wording: str
    text: str
    line: int = -1  # -1 for text that is gone


def gone_entry(target: Target) -> Json:
    own = target._replace(whole=False)
    entry = {"title": target_title(own), "place": _place(own), "wording": own.wording, "text": own.text}
    return entry | {"whole": True} if target.whole else entry


def _place(target: Target) -> str:
    parent = target.section.parent
    return "" if target.unit else f"{parent.name if parent and parent.parent else ''} > {target.section.name}"


def find_returns(works: list[LinkedSubtask], added: list[Target]) -> dict[Target, list[tuple[LinkedSubtask, Json]]]:
    """For each added requirement that was in the PRD before, the work that remembers it."""
    holders: dict[tuple[str, str], list[tuple[LinkedSubtask, Json]]] = {}
    for work in works:
        for entry in work.link.get("gone", ()):
            holders.setdefault((entry["place"], entry["wording"]), []).append((work, entry))
    if not holders:
        return {}
    olds = [_Side(place, wording, held[0][1]["text"]) for (place, wording), held in holders.items()]
    news = {_Side(_place(target), target.wording, target.text, target.line): target for target in added}
    pairs: Pairing[_Side] = Pairing(lambda old, new: bool(old.place) == bool(new.place))
    pairs.by_key(olds, news, lambda side: (side.place, side.wording))
    pairs.by_similarity(olds, news, lambda side: side.text, 0.7)
    pairs.by_key(olds, news, lambda side: side.place, unique=True)
    return {news[new]: holders[old.place, old.wording] for old, new in pairs.forward.items()}
