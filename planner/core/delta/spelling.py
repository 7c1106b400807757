"""Telling a corrected misspelling from one word that was changed for another. English only."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_LONG_WORD = 8
_SAMPLE = 40


@cache
def _dictionary() -> "SpellChecker":
    """It takes a third of a second to load, so it is asked only about words that are nearly the same."""
    from spellchecker import SpellChecker

    return SpellChecker()


def corrects_a_misspelling(old: str, new: str, around: Sequence[str]) -> bool:
    """The old word is none, the new one is, and so are most of the words around them."""
    if not all(word.isascii() and word.isalpha() and word.islower() and len(word) > 2 for word in (old, new)):
        return False
    if old[0] != new[0] or OSA.distance(old, new) > (2 if len(new) >= _LONG_WORD else 1):
        return False
    sample = {word for word in around[:_SAMPLE] if word.isalpha()}
    return old not in _dictionary() and new in _dictionary() and 4 * len(_dictionary().known(sample)) >= 3 * len(sample)
