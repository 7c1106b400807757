"""How alike two statements of a feature are, by the rare words that they share (TF-IDF)."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise
from math import log, sqrt

from planner.core.prd.requirement_ids import REQUIREMENT_ID
from planner.core.prd.vocabulary import is_syllable, phrases, terms

Weights = dict[str, float]

_TITLE_WEIGHT = 2
_READ_CHARACTERS = 1500
_TOO_COMMON = 60  # a word that more texts share finds no partner, and would make the search quadratic


@cache
def _common_words() -> frozenset[str]:
    return frozenset("".join(terms(phrase)) for phrase in phrases("words.common"))


@cache
def _opposites() -> dict[str, int]:
    """Words of one group mean the same act, and words of two groups different ones."""
    groups = enumerate(phrases("words.opposites", "/"))
    return {word: number for number, group in groups for word in keywords(group)}


@lru_cache(maxsize=8192)
def keywords(text: str) -> tuple[str, ...]:
    """Stems, and pairs of characters in scripts that have no spaces."""
    found = []
    for is_syllabic, run in groupby(terms(REQUIREMENT_ID.sub(" ", text[:_READ_CHARACTERS])), is_syllable):
        words = list(run)
        found += [one + other for one, other in pairwise(words)] if is_syllabic else words
    return tuple(_root(word) for word in found if word not in _common_words() and not word.isdigit() and len(word) > 1)


@lru_cache(maxsize=65536)
def _root(word: str) -> str:
    return (re.sub(r"(?<=...)(?:ing|ed|ations?|ions?|ers?|ate|ly|e)$", "", word))[:7]


def acts_differ(one: str, other: str) -> bool:
    """Whether two titles ask for different acts, as `Book a seat` and `Cancel a seat` do."""
    own, theirs = set(keywords(one)), set(keywords(other))
    acts = [{_opposites()[word] for word in side if word in _opposites()} for side in (own, theirs)]
    if acts[0] and acts[1]:
        return acts[0].isdisjoint(acts[1])
    is_short = max(len(own), len(theirs)) <= 4
    return is_short and bool(own - theirs) and bool(theirs - own) and len(own & theirs) < 2


class Similarity:
    def __init__(self, passages: Sequence[tuple[str, str]]) -> None:
        """Each passage is a title and a text."""
        counts = [Counter(keywords(title) * _TITLE_WEIGHT + keywords(text)) for title, text in passages]
        spread = Counter(word for count in counts for word in count)
        self._vectors = [
            _unit_length(
                {word: (1 + log(times)) * log(1 + len(counts) / spread[word]) for word, times in count.items()}
            )
            for count in counts
        ]
        self._holders: dict[str, list[int]] = {}
        for position, vector in enumerate(self._vectors):
            for word in vector:
                if spread[word] <= _TOO_COMMON:
                    self._holders.setdefault(word, []).append(position)

    def neighbours(self, position: int) -> dict[int, float]:
        """From 0 to 1, for each other passage that shares a word with this one."""
        scores: dict[int, float] = {}
        for word, weight in self._vectors[position].items():
            for other in self._holders.get(word, ()):
                scores[other] = scores.get(other, 0) + weight * self._vectors[other][word]
        scores.pop(position, None)
        return scores


def _unit_length(vector: Weights) -> Weights:
    length = sqrt(sum(weight * weight for weight in vector.values())) or 1
    return {word: weight / length for word, weight in vector.items()}
