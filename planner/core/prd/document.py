"""A parsed PRD. Lines count from 1."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

_NAMES_DOCUMENT = r"(?i)\b(?:prd|spec|specification|product requirements|requirements document)\b"


class Role(Enum):
    WORK = "work"
    CRITERIA = "criteria"  # checks the work of the section above it
    CONTEXT = "context"  # goals, overview: only its checkboxes and named requirements are work
    REFERENCE = "reference"  # contents, glossary, background: never work
    EXCLUDED = "excluded"  # non-goals: what is not to be built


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
    is_requirement: bool = False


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
    role: Role = Role.WORK
    text: str = ""  # as written, with the heading
    units: list[Unit] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)

    @property
    def prose(self) -> list[Unit]:
        return [unit for unit in self.units if not unit.is_requirement]

    @property
    def requirements(self) -> list[Unit]:
        return [unit for unit in self.units if unit.is_requirement]

    @property
    def is_bare(self) -> bool:
        """Nothing at all is under the heading, so the heading is the requirement."""
        return not self.units and not self.children

    @property
    def display_title(self) -> str:
        return self.title or ("Untitled section" if self.level else "Opening text")

    def walk(self) -> Iterator["Section"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def ancestors(self) -> list["Section"]:
        """Nearest first."""
        return [self.parent, *self.parent.ancestors()] if self.parent else []


@dataclass(eq=False)
class Document:
    sections: list[Section]  # in order; the first is the opening text, which has no children

    @property
    def opening(self) -> Section:
        return self.sections[0]

    @cached_property
    def roots(self) -> list[Section]:
        return [section for section in self.sections[1:] if not section.parent]

    @cached_property
    def title(self) -> Section | None:
        """The heading that names the whole document, if one does."""
        roots = self.roots
        if len(roots) == 1:
            return roots[0] if roots[0].level == 1 or not roots[0].children else None
        return roots[0] if roots and roots[0].level == 1 and re.search(_NAMES_DOCUMENT, roots[0].name) else None

    @cached_property
    def units(self) -> list[Unit]:
        return [unit for section in self.sections for unit in section.units]

    @cached_property
    def by_line(self) -> dict[int, Section | Unit]:
        parts: list[Section | Unit] = [*self.sections, *self.units]
        return {part.line: part for part in parts}

    @cached_property
    def headings(self) -> dict[str, Section]:
        return {section.selector: section for section in self.sections if section.selector}

    @cached_property
    def blocks(self) -> dict[str, list[Unit]]:
        blocks: dict[str, list[Unit]] = {}
        for unit in self.units:
            blocks.setdefault(unit.block, []).append(unit)
        return blocks
