"""One term replaced throughout."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from planner.core.delta.matches import Matching
from planner.core.delta.pairs import align
from planner.core.prd.document import Section
from planner.core.prd.words import word_pattern

_MIN_SECTIONS = 3
_MAX_WORDS = 4
_MAX_TERMS = 8


@dataclass(frozen=True)
class Term:
    old: str
    new: str

    @cached_property
    def _old(self) -> re.Pattern[str]:
        return _pattern(self.old)

    @cached_property
    def _either(self) -> re.Pattern[str]:
        return _pattern(self.old, self.new)

    def apply(self, text: str) -> str:
        return self._old.sub(self._replacement_for, text)

    def _replacement_for(self, found: re.Match[str]) -> str:
        is_singular = len(found[0]) == len(self.old)
        return self.new if is_singular else _plural(self.new)

    def without_replaced(self, old: str, new: str) -> str:
        """Returns `new`, with the old term put back wherever it gave way to the new one."""
        before, after = self._either.split(old), self._either.split(new)
        if len(before) != len(after):
            return new
        for position in range(1, len(after), 2):
            if self._old.fullmatch(before[position]) and not self._old.fullmatch(after[position]):
                after[position] = before[position]
        return "".join(after)


def _pattern(*terms: str) -> re.Pattern[str]:
    """Matches the terms and their plurals in any letter case, as words or as parts of a name such as `SHED_DIR`."""
    forms = sorted((*terms, *map(_plural, terms)), key=len, reverse=True)
    spellings = "|".join(r"[ _-]".join(map(re.escape, re.split(r"[ _-]", form))) for form in forms)
    return re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))((?i:{spellings}))(?![a-z])")


def _plural(term: str) -> str:
    if re.search(r"[b-df-hj-np-tv-z]y$", term):
        return f"{term[:-1]}ies"
    if term.endswith(("s", "x", "ch", "sh")):
        return f"{term}es"
    return f"{term}s"


def find_terms(matching: Matching) -> list[Term]:
    """Finds the terms that gave way to one other term in several sections, and that the new PRD has all but lost."""
    places: dict[tuple[str, str], set[Section]] = {}
    spellings: dict[tuple[str, str], Counter[Term]] = {}
    edits = [(old, old.name, new.name) for old, new in matching.sections.forward.items()]
    edits += [
        (old.section, old.key, new.key) for old, new in matching.units.forward.items() if old not in matching.regrouped
    ]
    for section, old, new in edits:
        if old == new:
            continue
        for term in _substitutions(old, new):
            key = (term.old.lower(), term.new.lower())
            places.setdefault(key, set()).add(section)
            spellings.setdefault(key, Counter())[term] += 1
    for old, new in list(places):
        plural = (_plural(old), _plural(new))
        if plural in places and (old, new) in places:
            places[old, new] |= places.pop(plural)
    terms: list[Term] = []
    for key in sorted(places, key=lambda key: -len(places[key]))[:_MAX_TERMS]:
        term = spellings[key].most_common(1)[0][0]
        is_explained = any(earlier.apply(term.old).lower() == term.new.lower() for earlier in terms)
        if is_explained or len(places[key]) < _MIN_SECTIONS:
            continue
        if _is_throughout(term, spellings[key].total(), matching):
            terms.append(term)
    return terms


def _substitutions(old: str, new: str) -> Iterator[Term]:
    before, after = (list(word_pattern(text).finditer(text)) for text in (old, new))
    for same, old_run, new_run in align([word[0] for word in before], [word[0] for word in after]):
        if same or not all(0 < len(run) <= _MAX_WORDS for run in (old_run, new_run)):
            continue
        term = Term(
            old[before[old_run[0]].start() : before[old_run[-1]].end()],
            new[after[new_run[0]].start() : after[new_run[-1]].end()],
        )
        # A changed figure is a changed requirement each time, however often it recurs.
        are_words = term.old[0].isalpha() and term.new[0].isalpha()
        if are_words and term.old.lower() != term.new.lower():
            yield term


def _is_throughout(term: Term, replaced: int, matching: Matching) -> bool:
    """Whether the old term is all but gone. A few may remain, as in "formerly called", and any inside the new one."""
    text = "\n".join(section.text for section in matching.new.sections)
    remaining = _count(term.old, text) - _count(term.old, term.new) * _count(term.new, text)
    return 5 * remaining <= replaced


def _count(word: str, text: str) -> int:
    return len(re.findall(rf"(?a)(?<!\w){re.escape(word.lower())}(?!\w)", text.lower()))
