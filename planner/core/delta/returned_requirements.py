"""Requirements that leave the PRD, and are known again if they come back."""

from typing import NamedTuple

from planner.core.delta.links import LinkedSubtask
from planner.core.delta.pairs import Pairing
from planner.core.draft.subtask_text import target_title
from planner.core.journal.links import GoneText
from planner.core.prd.targets import Target


class FormerLink(NamedTuple):
    """Work, and a requirement of it that has left the PRD."""

    work: LinkedSubtask
    gone: GoneText


class _Candidate(NamedTuple):
    place: str
    wording: str
    text: str
    line: int = -1  # -1 for text that is gone


def gone_text(target: Target) -> GoneText:
    own = target._replace(whole=False)
    return GoneText(target_title(own), _place(own), own.wording, own.text, target.whole)


def _place(target: Target) -> str:
    """Names a section by its heading and the one above, unless that is the title. A unit has no such name."""
    if target.unit:
        return ""
    parent = target.section.parent
    if parent and parent.parent:
        return f"{parent.name} > {target.section.name}"
    return f" > {target.section.name}"


def find_returns(works: list[LinkedSubtask], added: list[Target]) -> dict[Target, list[FormerLink]]:
    """Finds, for each added requirement that was in the PRD before, the work that remembers it."""
    former: dict[tuple[str, str], list[FormerLink]] = {}
    for work in works:
        for gone in work.link.gone:
            former.setdefault((gone.place, gone.wording), []).append(FormerLink(work, gone))
    if not former:
        return {}
    olds = [_Candidate(place, wording, links[0].gone.text) for (place, wording), links in former.items()]
    news = {_Candidate(_place(target), target.wording, target.text, target.line): target for target in added}
    pairs: Pairing[_Candidate] = Pairing(lambda old, new: bool(old.place) == bool(new.place))
    pairs.by_key(olds, news, lambda side: (side.place, side.wording))
    pairs.by_similarity(olds, news, lambda side: side.text, 0.7)
    pairs.by_key(olds, news, lambda side: side.place, unique=True)
    return {news[new]: former[old.place, old.wording] for old, new in pairs.forward.items()}
