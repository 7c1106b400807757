"""A PRD as this project reads it. The newest snapshot is kept parsed, which spares most commands the parser."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from planner import core
from planner.core.hashing import fingerprint
from planner.core.prd.attributes import Attributes
from planner.core.prd.document import Document, Genre, Reading, RoadmapPhase, Role, Section, Unit
from planner.core.prd.overrides import Overrides
from planner.store.cache import CacheEntry
from planner.store.project import Project

_SECTION_FIELDS = ("level", "line", "title", "selector", "number", "name", "origin", "text")
_UNIT_FIELDS = (
    "kind",
    "line",
    "text",
    "key",
    "block",
    "label",
    "checked",
    "origin",
    "under",
    "is_requirement",
    "headline",
)


def parsed(project: Project, text: str, *, keep: bool = False) -> Document:
    """With `keep`, the next command finds it parsed."""
    if kept := CacheEntry(project, "parsed.json", _stamp(project, text)).read():
        return _document(json.loads(kept))
    from planner.core.prd.parse import parse

    document = parse(text, Overrides(**project.settings.sections), project.parse_memo)
    if keep:
        keep_parsed(project, text, document)
    return document


def keep_parsed(project: Project, text: str, document: Document) -> None:
    positions = {section: position for position, section in enumerate(document.sections)}
    rows = [
        [
            [getattr(section, name) for name in _SECTION_FIELDS],
            positions[section.parent] if section.parent else None,
            section.reading,
            section.attributes,
            section.phase,
            [
                [[getattr(unit, name) for name in _UNIT_FIELDS], unit.role, unit.attributes, unit.phase]
                for unit in section.units
            ],
        ]
        for section in document.sections
    ]
    CacheEntry(project, "parsed.json", _stamp(project, text)).write(
        json.dumps(rows, default=lambda member: member.value).encode()
    )


def _stamp(project: Project, text: str) -> str:
    return fingerprint(text) + reading_stamp(project)


def reading_stamp(project: Project) -> str:
    """It holds for these settings and this parser, so an upgrade cannot change a result."""
    return _source_stamp() + json.dumps(project.settings.sections)


@cache
def _source_stamp() -> str:
    folder = Path(core.__file__).parent
    patterns = ("prd/*.py", "prd/languages/*", "draft/*.py", "delta/*.py")
    return fingerprint(b"".join(path.read_bytes() for pattern in patterns for path in sorted(folder.glob(pattern))))


def _document(rows: list[Any]) -> Document:
    sections: list[Section] = []
    for heading, parent, (role, reason, genre, *flags), attributes, phase, units in rows:
        section = Section(**dict(zip(_SECTION_FIELDS, heading, strict=True)))
        section.reading = Reading(Role(role), reason, Genre(genre), *flags)
        section.attributes, section.phase = Attributes(*attributes), _phase(phase)
        section.units = [_unit(section, *unit) for unit in units]
        if parent is not None:
            section.parent = sections[parent]
            sections[parent].children.append(section)
        sections.append(section)
    return Document(sections)


def _unit(section: Section, values: list[Any], role: str, attributes: list[Any], phase: list[Any] | None) -> Unit:
    fields = dict(zip(_UNIT_FIELDS, values, strict=True))
    return Unit(section, **fields, role=Role(role), attributes=Attributes(*attributes), phase=_phase(phase))


def _phase(stored: list[Any] | None) -> RoadmapPhase | None:
    return RoadmapPhase(*stored) if stored else None
