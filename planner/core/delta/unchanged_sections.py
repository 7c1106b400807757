"""The sections that plainly stayed from one PRD to the next. To follow a link to them, neither need be read."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from planner.core.delta.pairs import out_of_order
from planner.core.prd.document import Document, Section
from planner.core.prd.targets import Target
from planner.core.prd.words import words

_Path = tuple[object, ...]
_Phrase = tuple[str, str]


class UnchangedSections:
    """A section has stayed if it has the same headings above it and its place in the order, and no text left it."""

    def __init__(self, old: Document, new: Document) -> None:
        self._new = new
        olds, news = _by_path(old), _by_path(new)
        pairs = {section: news[path] for path, section in olds.items() if path in news}
        moved = out_of_order([(section, partner.line) for section, partner in pairs.items()])
        self._forward = {section: partner for section, partner in pairs.items() if section not in moved}
        self._backward = {partner: section for section, partner in self._forward.items()}
        self._keeps_its_text: dict[Section, bool] = {}

    def follow(self, target: Target) -> Target | None:
        """Follows a link to a whole section into the new PRD. Returns None if only a comparison can tell."""
        if target.is_whole_section and all(map(self._has_stayed, target.section.walk())):
            return Target(self._forward[target.section], whole=True)
        return None

    def unchanged(self, target: Target) -> Target | None:
        """Finds a whole section of the new PRD in the old one, if all of it is the same to the letter."""
        old = self._backward.get(target.section)
        if not old or not target.is_whole_section:
            return None
        before, after = list(old.walk()), list(target.section.walk())
        if [self._forward.get(section) for section in before] != after:
            return None
        if any(one.text != other.text for one, other in zip(before, after, strict=True)):
            return None
        return Target(old, whole=True)

    def _has_stayed(self, section: Section) -> bool:
        if section not in self._forward:
            return False
        if section not in self._keeps_its_text:
            partner = self._forward[section]
            lost, gained = _lines_only_in(section, partner), _phrases(_lines_only_in(partner, section))
            self._keeps_its_text[section] = not any(self._went_elsewhere(line, gained) for line in lost)
        return self._keeps_its_text[section]

    def _went_elsewhere(self, line: str, gained: set[_Phrase]) -> bool:
        """Whether a third of a line that the section lost is gone from it, and new somewhere else."""
        phrases = _phrases([line])
        missing = phrases - gained
        least = len(phrases) / 3
        return len(missing) >= least and len(missing & self._gained_anywhere) >= least

    @cached_property
    def _gained_anywhere(self) -> set[_Phrase]:
        sections = self._new.sections
        return _phrases(line for section in sections for line in _lines_only_in(section, self._backward.get(section)))


def _by_path(document: Document) -> dict[_Path, Section]:
    """Keys each section by its headings. Namesakes are told apart by their order, for as long as there are as many."""
    totals = Counter((section.parent, section.title) for section in document.sections)
    seen: Counter[tuple[Section | None, str]] = Counter()
    paths: dict[Section | None, _Path] = {None: ()}
    for section in document.sections:
        name = section.parent, section.title
        seen[name] += 1
        paths[section] = (paths[section.parent], section.level, section.title, seen[name], totals[name])
    return {paths[section]: section for section in document.sections}


def _lines_only_in(section: Section, other: Section | None) -> list[str]:
    if other and other.text == section.text:
        return []
    shared = set(other.text.split("\n")) if other else set()
    return [line for line in section.text.split("\n") if line not in shared and any(map(str.isalnum, line))]


def _phrases(lines: Iterable[str]) -> set[_Phrase]:
    """Returns the pairs of neighbouring words. A single word makes one too."""
    return {phrase for line in lines for phrase in pairwise([*words(line), ""])}
