"""Which work a PRD's decision bears on: that whose requirement it cites, or else that which shares its rare words."""

import re
from collections.abc import Sequence

from planner.core.backlog.scope_text import telling_parts
from planner.core.draft.similarity import Similarity
from planner.core.prd.requirement_ids import canonical_label, ids_in

_LEAST_SIMILARITY = 0.08
_SHARE_OF_THE_BEST = 0.6


def work_concerned(decisions: Sequence[str], works: Sequence[tuple[str, str]]) -> list[dict[int, float]]:
    """Finds the work that each decision concerns, by position, with a weight up to 1. A work is a title and a scope."""
    if not decisions:
        return []
    passages = [(title, telling_parts(scope)) for title, scope in works]
    similarity = Similarity([*passages, *map(_subject_and_answer, decisions)])
    citing: dict[str, list[int]] = {}
    for position, (title, text) in enumerate(passages):
        for label in ids_in(f"{title}\n{text}"):
            citing.setdefault(canonical_label(label), []).append(position)
    found = []
    for place, decision in enumerate(decisions, len(works)):
        cited = {position: 1.0 for label in ids_in(decision) for position in citing.get(canonical_label(label), ())}
        scores = {position: score for position, score in similarity.neighbours(place).items() if position < len(works)}
        least = max(_LEAST_SIMILARITY, _SHARE_OF_THE_BEST * max(scores.values(), default=0))
        found.append(cited or {position: score for position, score in scores.items() if score >= least})
    return found


def _subject_and_answer(decision: str) -> tuple[str, str]:
    """Splits a decision at its question mark. The question names the work, as a title would."""
    subject, *answer = re.split("[?？]", decision, maxsplit=1)
    return subject, "".join(answer)
