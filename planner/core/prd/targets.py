"""What a piece of work can be linked to, and how tasks.json and the journal spell it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from planner.core.hashes import fingerprint
from planner.core.prd.document import Document, Section, Unit
from planner.core.prd.words import figures, split_number, words

_SELECTOR = re.compile(r"\b(h[1-6]|code|para|list|table|quote|html|meta)\.([0-9]{1,9})", re.I)


class Target(NamedTuple):
    """A section's prose, or one unit of it. A `whole` target is what a selector means: a heading with all beneath it,
    or a unit as part of its block."""

    section: Section
    unit: Unit | None = None
    whole: bool = False

    @property
    def line(self) -> int:
        return (self.unit or self.section).line

    @property
    def selector(self) -> str | None:
        if self.unit and (self.whole or not self.section.selector):
            return self.unit.block
        return self.section.selector or next((unit.block for unit in reversed(self.section.units)), None)

    @property
    def text(self) -> str:
        if self.unit:
            return self.unit.text
        if self.whole:
            return "\n\n".join(section.text for section in self.section.walk())
        return prose_text(self.section, self.section.prose)

    @property
    def wording(self) -> str:
        """A fingerprint that changes exactly when the requirement does."""
        return fingerprint(self.unit.key) if self.unit else prose_wording(self.section, self.section.prose)


def holder_of(unit: Unit) -> Target:
    """The requirement that a unit is, or is part of."""
    return Target(unit.section, unit if unit.is_requirement else None)


def prose_text(section: Section, units: list[Unit]) -> str:
    if len(units) == len(section.units):
        return section.text
    heading = [section.text.partition("\n")[0]] if section.level else []
    return join_units(units, heading)


def join_units(units: list[Unit], opening: list[str] | None = None) -> str:
    pieces, block = list(opening or ()), None
    for unit in units:
        pieces.append(unit.text if unit.block == block or not pieces else f"\n{unit.text}")
        block = unit.block
    return "\n".join(pieces)


def prose_wording(section: Section, units: list[Unit]) -> str:
    heading = [section.name] if section.is_bare else figures(section.name)
    return fingerprint(" ".join([*heading, *(unit.key for unit in units)]))


def selectors_of(targets: list[Target]) -> list[str]:
    return list(dict.fromkeys(selector for target in targets if (selector := target.selector)))


def at_lines(document: Document, lines: Iterable[int]) -> list[Target]:
    parts = dict.fromkeys(map(document.at_line, lines))
    return [Target(part.section, part) if isinstance(part, Unit) else Target(part) for part in parts]


class Selectors:
    """Resolves selectors.

    Where the index that the plan was made from disagrees with the snapshot, its titles decide.
    """

    def __init__(self, document: Document, index: str = "") -> None:
        self._document = document
        self._indexed = dict(re.findall(r"^\s*(h[1-6]\.[0-9]+) (.*)$", index, re.M))
        self._titled: dict[str, list[Section]] = {}
        if index:
            for section in document.sections[1:]:
                self._titled.setdefault(_title_key(section.title), []).append(section)

    def resolve(self, selector: str) -> list[Target]:
        """Nothing if the selector points at nothing. In `h2.2/h3.0` the last part counts; a title may follow."""
        path = re.match(rf"\s*(?:{_SELECTOR.pattern}/?)+", selector, re.I)
        if not path:
            return []
        plain = f"{path[1].lower()}.{int(path[2])}"
        if section := self._heading(plain):
            return [Target(section, whole=True)]
        return [Target(unit.section, unit, whole=True) for unit in self._document.blocks.get(plain, ())]

    def resolve_all(self, selectors: Iterable[str]) -> list[Target]:
        return list(dict.fromkeys(target for selector in selectors for target in self.resolve(selector)))

    def _heading(self, selector: str) -> Section | None:
        section = self._document.headings.get(selector)
        if selector not in self._indexed:
            return section
        title = _title_key(self._indexed[selector])
        if section and _title_key(section.title) == title:
            return section
        if namesakes := self._titled.get(title):
            return min(namesakes, key=lambda other: abs(other.line - section.line) if section else -other.line)
        # Retitled since the index was made: the same outline number in the same place is the same section.
        number = split_number(self._indexed[selector])[0]
        shared = section and set(title.split()) & set(words(section.name))
        return section if section and (shared or (number and number == section.number)) else None


def _title_key(title: str) -> str:
    return " ".join(words(split_number(title)[1]))


def with_prose(targets: Sequence[Target]) -> list[Target]:
    """The targets, and each unit of those that are sections. Work may be linked to either."""
    inside = [Target(target.section, unit) for target in targets if not target.unit for unit in target.section.prose]
    return [*targets, *inside]


def requirements_in(subject: list[Target]) -> list[Target]:
    """Every target that work linked to the subject could have."""
    found = []
    for part in subject:
        if part.unit or not part.whole:
            found.append(part._replace(whole=False))
        else:
            found += [Target(section, unit) for section in part.section.walk() for unit in (None, *section.units)]
    return found
