"""The subtasks that a PRD asks for."""

import re
from collections import Counter
from dataclasses import dataclass

from planner.core.backlog.nodes import contract, shorten, subtask_node
from planner.core.backlog.status import COMPLETE, PLANNED
from planner.core.fields import Json
from planner.core.prd.document import Document, Role, Section, Unit
from planner.core.prd.roles import is_lead_in
from planner.core.prd.targets import Target, selectors_of
from planner.core.prd.vocabulary import lists_work
from planner.core.prd.words import plain, without_outline, words

_QUOTE_LIMIT = 4000
_SUBSTANTIAL_WORDS = 25
_POINTS = ((20, 1), (80, 2), (250, 3), (600, 5))
_MARKER = re.compile(r"\s*(?:[-*+]|[0-9]+[.)])\s+(?:\[[\sxX~-]\]\*?\s*)?")


@dataclass(eq=False)
class Drafted:
    title: str
    targets: list[Target]  # the requirement, then the criteria that check it

    @property
    def section(self) -> Section:
        return self.targets[0].section

    @property
    def text(self) -> str:
        return "\n\n".join(target.text for target in self.targets)

    @property
    def scope(self) -> str:
        return contract(
            f"Build what the PRD asks for here:\n{quote(self.text)}",
            research=f"From the PRD, under {place_of(self.section)}.",
            given="The requirement below, and the project as it stands.",
            output=f"“{shorten(self.title, 100)}” works as written, and a test or check shows it.",
        )

    def node(self) -> Json:
        unit = self.targets[0].unit
        status = COMPLETE if unit and unit.checked else PLANNED
        return subtask_node(
            self.title, self.scope, points=estimate(self.text), selectors=selectors_of(self.targets), status=status
        )


def quote(text: str) -> str:
    if len(text) > _QUOTE_LIMIT:
        head = text[:_QUOTE_LIMIT]
        text = f"{head.rpartition(chr(10))[0] or head}\n[… `planner show` prints the rest.]"
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def estimate(text: str) -> int:
    """Points by length: a start, for a person to correct."""
    length = len(words(text[:20000]))
    return next((points for limit, points in _POINTS if length <= limit), 8)


def place_of(section: Section) -> str:
    above = [ancestor for ancestor in section.ancestors() if ancestor.parent or ancestor.level > 1]
    return " > ".join(f"“{heading_title(part)}”" for part in [*reversed(above), section])


def heading_title(section: Section) -> str:
    return shorten(re.sub(r" \((?:mandatory|optional|include if .*)\)$", "", without_outline(section.display_title)))


def unit_title(unit: Unit) -> str:
    """The opening sentence of a requirement."""
    if unit.kind == "row":
        cells = [cell for cell in map(plain, unit.key.split(" | ")) if cell]
        opening = ": ".join(filter(None, [unit.label, *cells[:2]]))
    else:
        text = unit.text[:2000]
        marker = _MARKER.match(text) if unit.kind == "item" else None
        opening = plain(re.split(r"\n\s*(?:\n|[-*+] |[0-9]+[.)] |```)", text[marker.end() if marker else 0 :])[0])
    sentence = re.match(r".{25,}?(?<!e\.g)(?<!i\.e)(?<!etc)(?:[.!?](?= [A-Z])|。)", opening)
    return shorten((sentence[0] if sentence else opening).rstrip(".:。 ") or unit.key, 140)


def draft_requirements(document: Document) -> list[Drafted]:
    """In the PRD's order. A PRD in which nothing reads as work is drafted from whatever it does say."""
    repeated = Counter(section.name for section in document.sections)
    drafted = [
        entry
        for section in document.sections
        for entry in _draft_section(section, repeated, len(document.sections) <= 2)
    ]
    if drafted:
        return drafted
    written = [section for section in document.sections if section.units and section.role is not Role.EXCLUDED]
    return [Drafted(heading_title(section), [Target(section)]) for section in written or document.sections[-1:]]


def _draft_section(section: Section, repeated: Counter[str], is_flat: bool) -> list[Drafted]:
    drafted = [Drafted(unit_title(unit), [Target(section, unit)]) for unit in section.requirements]
    if section.role is not Role.WORK:
        return drafted
    criteria = [
        Target(inner)
        for child in section.children
        if child.role is Role.CRITERIA
        for inner in child.walk()
        if inner.role is Role.CRITERIA
    ]
    if criteria or (not is_flat and _asks_for_work(section)):
        title = heading_title(section)
        if repeated[section.name] > 1 and section.parent and section.parent.level > 1 and not re.search("[0-9]", title):
            title = f"{shorten(heading_title(section.parent), 40)}: {title}"
        drafted.insert(0, Drafted(title, [Target(section), *criteria]))
    return drafted


def _asks_for_work(section: Section) -> bool:
    """Whether the prose is a requirement, and not only the way in to a list or to subsections."""
    if section.is_bare:
        return bool(section.name) and not (lists_work(section.name) and len(words(section.name)) < 3)
    prose = [unit for unit in section.prose if unit.kind not in ("header", "meta") and not unit.key.startswith("<!--")]
    if not section.requirements and not section.children:
        return bool(prose)
    prose = [unit for unit in prose if not is_lead_in(unit)]
    length = sum(len(words(unit.key[:2000])) for unit in prose)
    return length >= _SUBSTANTIAL_WORDS or any(re.search(r"\b(?:must|shall)\b", unit.key, re.I) for unit in prose)


def target_title(target: Target) -> str:
    return unit_title(target.unit) if target.unit else heading_title(target.section)
