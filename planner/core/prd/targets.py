"""What a piece of work can be linked to, and how tasks.json and the journal spell it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from planner.core.hashes import fingerprint
from planner.core.prd.document import Document, Role, Section, Unit
from planner.core.prd.requirement_ids import section_label
from planner.core.prd.words import figures, split_number, words

_SELECTOR = re.compile(r"\b(h[1-6]|code|para|list|table|quote|html|meta)\.([0-9]{1,9})", re.I)


class Target(NamedTuple):
    """A section's prose, or one unit of it. A `whole` target is what a selector means: a heading with all beneath it,
    or a unit as part of its block."""

    section: Section
    unit: Unit | None = None
    whole: bool = False

    @property
    def part(self) -> Unit | Section:
        return self.unit or self.section

    @property
    def is_whole_section(self) -> bool:
        return self.whole and not self.unit

    @property
    def is_put_off(self) -> bool:
        return self.part.role is Role.EXCLUDED or self.part.attributes.is_deferred

    @property
    def units(self) -> list[Unit]:
        """Its one unit, or its section's prose."""
        return [self.unit] if self.unit else self.section.prose

    @property
    def line(self) -> int:
        return self.part.line

    @property
    def selector(self) -> str | None:
        heading = self.section.selector
        if self.unit and self.whole:
            return self.unit.block
        if heading:
            return heading
        if self.unit:
            return self.unit.block
        return self.section.units[-1].block if self.section.units else None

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
        if self.unit:
            return fingerprint(self.unit.key)
        return prose_wording(self.section, self.section.prose)


def holder_of(unit: Unit) -> Target:
    """Returns the requirement that a unit is, or is part of."""
    if unit.is_requirement:
        return Target(unit.section, unit)
    return Target(unit.section)


def label_of(target: Target) -> str:
    """Returns its requirement id, as written."""
    if target.unit:
        return target.unit.label
    return section_label(target.section)


def prose_text(section: Section, units: list[Unit]) -> str:
    if len(units) == len(section.units):
        return section.text
    if not section.level:
        return join_units(units)
    return join_units(units, heading=section.text.partition("\n")[0])


def join_units(units: list[Unit], heading: str | None = None) -> str:
    """Joins the units' texts, with a blank line between blocks."""
    lines = []
    if heading is not None:
        lines.append(heading)
    block = None
    for unit in units:
        if lines and unit.block != block:
            lines.append("")
        lines.append(unit.text)
        block = unit.block
    return "\n".join(lines)


def prose_wording(section: Section, units: list[Unit]) -> str:
    heading = [section.name] if section.is_bare else figures(section.name)
    return fingerprint(" ".join([*heading, *(unit.key for unit in units)]))


def selectors_of(targets: list[Target]) -> list[str]:
    selectors = dict.fromkeys(target.selector for target in targets)
    return [selector for selector in selectors if selector]


def at_lines(document: Document, lines: Iterable[int]) -> list[Target]:
    targets = []
    for part in dict.fromkeys(map(document.at_line, lines)):
        if isinstance(part, Unit):
            targets.append(Target(part.section, part))
        else:
            targets.append(Target(part))
    return targets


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
        """Finds what a selector points at, if anything. In `h2.2/h3.0` the last part counts; a title may follow."""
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
        namesakes = self._titled.get(title, [])
        if not section:
            return max(namesakes, key=lambda other: other.line, default=None)
        if _title_key(section.title) == title:
            return section
        if namesakes:
            return min(namesakes, key=lambda other: abs(other.line - section.line))
        return section if _was_retitled(section, self._indexed[selector]) else None


def _was_retitled(section: Section, indexed_title: str) -> bool:
    """Whether the section in a heading's place is still the same: it has its outline number, or a word of its title."""
    number = split_number(indexed_title)[0]
    if number and number == section.number:
        return True
    return not set(_title_key(indexed_title).split()).isdisjoint(words(section.name))


def _title_key(title: str) -> str:
    return " ".join(words(split_number(title)[1]))


def with_prose(targets: Sequence[Target]) -> list[Target]:
    """Returns the targets, and each unit of those that are sections. Work may be linked to either."""
    inside = [Target(target.section, unit) for target in targets if not target.unit for unit in target.section.prose]
    return [*targets, *inside]


def requirements_in(subject: list[Target]) -> list[Target]:
    """Returns every target that work linked to the subject could have."""
    found = []
    for part in subject:
        if part.is_whole_section:
            found += [Target(section, unit) for section in part.section.walk() for unit in (None, *section.units)]
        else:
            found.append(part._replace(whole=False))
    return found
