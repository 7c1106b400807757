"""The newest snapshot, kept parsed. Parsing it again would be a fifth of the next delta."""

import json
from pathlib import Path

from planner.core.hashing import fingerprint
from planner.core.prd import parse as parser
from planner.core.prd.document import Document, Role, Section, Unit
from planner.store.cache import read_cache, write_cache
from planner.store.project import Project


def _stamp(text: str) -> str:
    """It holds for this text and this parser, so an upgrade cannot change a result."""
    source = b"".join(path.read_bytes() for path in sorted(Path(parser.__file__).parent.glob("*.py")))
    return fingerprint(text) + fingerprint(source)


def keep_parsed(project: Project, text: str, document: Document) -> None:
    positions = {section: position for position, section in enumerate(document.sections)}
    rows = [
        [
            [section.level, section.line, section.title, section.selector, section.number, section.name],
            positions[section.parent] if section.parent else None,
            section.role.value,
            section.text,
            [
                [unit.kind, unit.line, unit.text, unit.key, unit.block, unit.label, unit.checked, unit.is_requirement]
                for unit in section.units
            ],
        ]
        for section in document.sections
    ]
    write_cache(project, "parsed.json", _stamp(text), json.dumps(rows).encode())


def parsed(project: Project, text: str) -> Document:
    kept = read_cache(project, "parsed.json", _stamp(text))
    return _document(kept) if kept else parser.parse(text)


def _document(stored: bytes) -> Document:
    sections: list[Section] = []
    for heading, parent, role, text, units in json.loads(stored):
        section = Section(*heading)
        section.role, section.text, section.units = Role(role), text, [Unit(section, *unit) for unit in units]
        if parent is not None:
            section.parent = sections[parent]
            sections[parent].children.append(section)
        sections.append(section)
    return Document(sections)
