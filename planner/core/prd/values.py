"""A parsed PRD, and the places in it, as immutable values that a cache can hold."""

from dataclasses import fields
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from planner.core.prd.attributes import Attributes
from planner.core.prd.document import Document, Reading, RoadmapPhase, Section, Unit
from planner.core.prd.targets import Target

_values_of_unit = attrgetter(*(field.name for field in fields(Unit)[1:]))


class ParsedSection(NamedTuple):
    level: int
    line: int
    title: str
    selector: str | None
    number: str
    name: str
    origin: int
    text: str
    reading: Reading
    attributes: Attributes
    phase: RoadmapPhase | None
    units: tuple[tuple[Any, ...], ...]  # the fields of each `Unit`, after its section


def as_values(document: Document) -> list[ParsedSection]:
    own_values = attrgetter(*ParsedSection._fields[:-1])
    return [
        ParsedSection._make((*own_values(section), tuple(map(_values_of_unit, section.units))))
        for section in document.sections
    ]


def rebuild(values: list[ParsedSection]) -> Document:
    sections: list[Section] = []
    for value in values:
        section = Section(value.level, value.line, value.title, value.selector, value.number, value.name)
        section.origin, section.text = value.origin, value.text
        fill_in(section, value)
        if sections:
            section.place_after(sections[-1])
        sections.append(section)
    return Document(sections)


def fill_in(section: Section, value: ParsedSection) -> None:
    section.reading, section.attributes, section.phase = value.reading, value.attributes, value.phase
    section.units = [Unit(section, *unit) for unit in value.units]


class Place(NamedTuple):
    """A `Target` by its positions."""

    section: int
    unit: int | None = None  # within the section
    whole: bool = False


class Places:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._units: dict[Unit, int] = {}

    @cached_property
    def _sections(self) -> dict[Section, int]:
        return {section: position for position, section in enumerate(self._document.sections)}

    def of(self, target: Target) -> Place:
        section, unit, whole = target
        if unit is None:
            return Place(self._sections[section], None, whole)
        if unit not in self._units:
            self._units |= {other: position for position, other in enumerate(section.units)}
        return Place(self._sections[section], self._units[unit], whole)

    def target(self, place: Place) -> Target:
        section = self._document.sections[place.section]
        if place.unit is None:
            return Target(section, None, place.whole)
        return Target(section, section.units[place.unit], place.whole)
