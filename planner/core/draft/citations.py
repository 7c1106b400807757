"""The requirements that a text names: by id, by a range of ids, or as its dependencies."""

import re
from collections.abc import Collection
from functools import cache
from string import ascii_lowercase

from planner.core.prd.requirement_ids import REQUIREMENT_ID, canonical_label, ids_in, plain_hyphens
from planner.core.prd.vocabulary import phrases

_LONGEST_RANGE = 200
_UP_TO_SENTENCE_END = (
    r"[ \t]*[:：]?[ \t]*((?:\n[ \t]*[-*+] [^\n]{1,80}){1,20}|(?:[^\n.;。；|)]|\.(?=[\w.])|(?<=\.)\.){1,300})"
)


@cache
def _phrases_of(lists: tuple[str, ...]) -> list[str]:
    return sorted((phrase for name in lists for phrase in phrases(name)), key=len, reverse=True)


def _any_of(*lists: str) -> str:
    return "|".join(map(_as_pattern, _phrases_of(lists)))


def _as_pattern(phrase: str) -> str:
    if phrase.isascii():
        return rf"\b{re.escape(phrase)}\b"
    return re.escape(phrase)


@cache
def _statement(*lists: str) -> re.Pattern[str]:
    return re.compile(rf"(?i:{_any_of(*lists)}){_UP_TO_SENTENCE_END}")


@cache
def _range() -> re.Pattern[str]:
    between = rf"\.{{2,3}}|…|[–—~〜～-]|{_any_of('words.through')}"
    return re.compile(rf"({REQUIREMENT_ID.pattern}) ?(?:{between}) ?([A-Z][A-Z-]*)?([0-9]+(?:\.[0-9]+)*)")


def labels_cited(text: str, known: Collection[str]) -> list[str]:
    """Returns those of the `known` ids, in canonical form, that the text names."""
    text = plain_hyphens(text)
    if not known or not REQUIREMENT_ID.search(text):
        return []
    found = [canonical_label(label) for label in ids_in(text)]
    for first, _, last in _range().findall(text):
        stem, start = re.split(r"(?=[0-9]+[a-z]?$)(?<![0-9])", canonical_label(first))
        numbers = range(int(start.rstrip(ascii_lowercase)), int(last.rpartition(".")[2]) + 1)
        found += [f"{stem}{number}" for number in numbers[:_LONGEST_RANGE]]
    return [label for label in dict.fromkeys(found) if label in known]


def without_dependencies(text: str) -> str:
    return _statement("words.depends", "words.follows", "words.blocks").sub("", _without_markup(text))


def stated_after(text: str, *lists: str) -> list[str]:
    """Returns what follows each phrase of these lists, to the end of its sentence. A negated one does not count."""
    lowered = text.lower()
    if not any(phrase in lowered for phrase in _phrases_of(lists)):
        return []
    text = _without_markup(text)
    found = _statement(*lists).finditer(text)
    return [match[1] for match in found if not _is_negated(match)]


def _is_negated(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 8, 0) : match.start()]
    return bool(re.search(r"(?i)(?:\bnot?|n't|不)\s*$", before))


def _without_markup(text: str) -> str:
    return re.sub(r"\]\([^()\s]*\)|[*`\[\]]|(?<!\w)_+|_+(?!\w)", "", re.sub(r"(?m)^(\s*)\* ", r"\1- ", text))


def states_other_dependencies(before: str, after: str) -> bool:
    lists = ("words.depends", "words.follows")
    return stated_after(before, *lists) != stated_after(after, *lists)
