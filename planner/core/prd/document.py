"""A parsed PRD. Only the parser sets anything in it. Lines count from 1."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from functools import cached_property
from typing import NamedTuple

from planner.core.prd.attributes import NOTHING_SAID, Attributes

_NAMES_DOCUMENT = r"(?i)\b(?:prd|spec|specification|product requirements|requirements document)\b"

STATEMENT_KINDS = ("para", "item", "row")  # the kinds of unit that can be a requirement


class Role(Enum):
    WORK = "work"
    DETAIL = "detail"  # part of the work of the section above it, such as its acceptance criteria
    RULE = "rule"  # holds for all the work: constraints, conventions, the stack, the data model
    CONTEXT = "context"  # goals, personas, metrics, risks, status tables
    EXCLUDED = "excluded"  # what is not to be built, or not yet


class Genre(Enum):
    """The ways in which a PRD states work. Where it states one feature in several, the earliest here owns it."""

    REQUIREMENTS = "requirements"
    STORIES = "stories"
    PROSE = "prose"
    ROADMAP = "roadmap"
    SUMMARY = "summary"
    CRITERIA = "criteria"


class Force(IntEnum):
    """How plainly a statement calls for work."""

    NONE = 0
    DESCRIBES = 1  # it says what the product does
    ASKS = 2  # it says what the product should or can do
    ORDERS = 3  # it is an open box, or says what to build or what must be done


class RoadmapPhase(NamedTuple):
    number: int
    title: str


class Reading(NamedTuple):
    """How a section was read, and why."""

    role: Role = Role.WORK
    reason: str = ""
    genre: Genre = Genre.PROSE
    is_unsure: bool = False
    is_forced: bool = False  # by the settings
    states_goals: bool = False
    is_feature: bool = False  # the heading names one piece of work, and all beneath it is that work
    is_opening: bool = False  # the title, a subtitle or the text before them
    is_preamble: bool = False  # it is kept as work, but stands in the introduction
    overruled_by: Force | None = None  # a statement with this much force is work, though the section is not


@dataclass(eq=False, slots=True)
class Unit:
    """The smallest thing that is compared: a paragraph, a list item, a table row or a block of code."""

    section: "Section"
    kind: str  # para, item, row, header, code, quote, html or meta
    line: int
    text: str  # as written
    key: str  # what it says, without layout, box or requirement id
    block: str  # the selector of the top-level block that holds it
    label: str = ""  # its requirement id
    checked: bool | None = None
    origin: int = 0  # the first line of the top-level paragraph or list item that it comes from
    under: int = 0  # the line of the list item that it is nested in
    is_requirement: bool = False
    role: Role = Role.WORK
    attributes: Attributes = NOTHING_SAID
    phase: RoadmapPhase | None = None
    headline: str = ""  # its first sentence or cells, without marks, tags or id
    detail_blocks: tuple[str, ...] = ()  # the selectors of the blocks that it took in as its details

    @property
    def has_box(self) -> bool:
        return self.checked is not None

    @property
    def labelled_key(self) -> str:
        """What it says, with its requirement id in front."""
        return f"{self.label} {self.key}" if self.label else self.key


@dataclass(eq=False, slots=True)
class Section:
    """A heading and its own text. The text before the first heading is a section of level 0."""

    level: int
    line: int
    title: str = ""
    selector: str | None = None
    number: str = ""
    name: str = ""  # what the heading says, without its number
    parent: "Section | None" = None
    origin: int = 0  # for a heading that Markdown takes as text, as for a unit
    reading: Reading = Reading()  # noqa: RUF009  (a named tuple cannot change)
    attributes: Attributes = NOTHING_SAID
    phase: RoadmapPhase | None = None
    text: str = ""  # as written, with the heading
    units: list[Unit] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)

    @property
    def role(self) -> Role:
        return self.reading.role

    @property
    def prose(self) -> list[Unit]:
        return [unit for unit in self.units if not unit.is_requirement]

    @property
    def requirements(self) -> list[Unit]:
        return [unit for unit in self.units if unit.is_requirement]

    @property
    def is_bare(self) -> bool:
        """Whether nothing at all is under the heading, so that the heading is the requirement."""
        return not self.units and not self.children

    @property
    def is_of_one_feature(self) -> bool:
        """Whether all its text is about one piece of work, as a feature's and its criteria's are."""
        return self.reading.is_feature or self.role is Role.DETAIL

    @property
    def display_title(self) -> str:
        if self.title:
            return self.title
        return "Untitled section" if self.level else "Opening text"

    def place_after(self, previous: "Section") -> None:
        """Makes it a child of the nearest heading above it that has a lower level."""
        parent: Section | None = previous
        while parent and not 0 < parent.level < self.level:
            parent = parent.parent
        self.parent = parent
        if parent:
            parent.children.append(self)

    def walk(self) -> Iterator["Section"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def ancestors(self) -> list["Section"]:
        """Returns the sections above it, nearest first."""
        if not self.parent:
            return []
        return [self.parent, *self.parent.ancestors()]


@dataclass(eq=False)
class Document:
    sections: list[Section]  # in order; the first is the opening text, which has no children

    @property
    def opening(self) -> Section:
        return self.sections[0]

    @property
    def is_flat(self) -> bool:
        """Whether it has one heading at most."""
        return len(self.sections) <= 2

    @cached_property
    def roots(self) -> list[Section]:
        return [section for section in self.sections[1:] if not section.parent]

    @cached_property
    def title(self) -> Section | None:
        """The heading that names the whole document, if one does."""
        if not self.roots:
            return None
        first = self.roots[0]
        if len(self.roots) == 1:
            is_title = first.level == 1 or not first.children
        else:
            is_title = first.level == 1 and _names_the_document(first)
        return first if is_title else None

    @cached_property
    def covers(self) -> list[Section]:
        """The headings that only name the document: its title, and a subtitle that holds all the rest."""
        if not self.title:
            return []
        if len(self.title.children) == 1:
            subtitle = self.title.children[0]
            if subtitle.children and _names_the_document(subtitle):
                return [self.title, subtitle]
        return [self.title]

    @cached_property
    def units(self) -> list[Unit]:
        return [unit for section in self.sections for unit in section.units]

    @cached_property
    def _parts(self) -> list[Section | Unit]:
        parts: list[Section | Unit] = [*self.sections, *self.units]
        return sorted(parts, key=lambda part: part.line)

    def at_line(self, line: int) -> Section | Unit:
        """Returns the heading or the unit that holds a line."""
        return self._parts[max(bisect_right(self._parts, line, key=lambda part: part.line) - 1, 0)]

    @cached_property
    def headings(self) -> dict[str, Section]:
        return {section.selector: section for section in self.sections if section.selector}

    @cached_property
    def blocks(self) -> dict[str, list[Unit]]:
        blocks: dict[str, list[Unit]] = {}
        for unit in self.units:
            for selector in (unit.block, *unit.detail_blocks):
                blocks.setdefault(selector, []).append(unit)
        return blocks


def _names_the_document(section: Section) -> bool:
    return bool(re.search(_NAMES_DOCUMENT, section.name))
