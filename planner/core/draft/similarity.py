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
    """Numbers each word by its group. Words of one group mean the same act, and those of two groups different ones."""
    groups = enumerate(phrases("words.opposites", "/"))
    return {word: number for number, group in groups for word in keywords(group)}


@lru_cache(maxsize=8192)
def keywords(text: str) -> tuple[str, ...]:
    """Returns a text's stems, and pairs of characters in scripts that have no spaces."""
    found: list[str] = []
    for is_syllabic, run in groupby(terms(REQUIREMENT_ID.sub(" ", text[:_READ_CHARACTERS])), is_syllable):
        if is_syllabic:
            found += [one + other for one, other in pairwise(run)]
        else:
            found += [word for word in run if len(word) > 1]
    return tuple(_root(word) for word in found if word not in _common_words() and not word.isdigit())


@lru_cache(maxsize=65536)
def _root(word: str) -> str:
    return (re.sub(r"(?<=...)(?:ing|ed|ations?|ions?|ers?|ate|ly|e)$", "", word))[:7]


def acts_differ(one: str, other: str) -> bool:
    """Whether two titles ask for different acts, as `Book a seat` and `Cancel a seat` do."""
    own, theirs = set(keywords(one)), set(keywords(other))
    own_acts, their_acts = _acts_among(own), _acts_among(theirs)
    if own_acts and their_acts:
        return own_acts.isdisjoint(their_acts)
    if own <= theirs or theirs <= own:
        return False
    are_short = max(len(own), len(theirs)) <= 4
    return are_short and len(own & theirs) < 2


def _acts_among(words: set[str]) -> set[int]:
    return {_opposites()[word] for word in words if word in _opposites()}


class Similarity:
    def __init__(self, passages: Sequence[tuple[str, str]]) -> None:
        """Weighs the words of each passage, which is a title and a text."""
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
        """Scores, from 0 to 1, each other passage that shares a word with this one."""
        scores: dict[int, float] = {}
        for word, weight in self._vectors[position].items():
            for other in self._holders.get(word, ()):
                scores[other] = scores.get(other, 0) + weight * self._vectors[other][word]
        scores.pop(position, None)
        return scores


def _unit_length(vector: Weights) -> Weights:
    length = sqrt(sum(weight * weight for weight in vector.values())) or 1
    return {word: weight / length for word, weight in vector.items()}
