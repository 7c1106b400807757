"""The newest snapshot, kept parsed. Parsing it again would be a fifth of the next delta."""

import json
from contextlib import suppress
from pathlib import Path

from planner.core.hashing import fingerprint
from planner.core.prd import parse as parser
from planner.core.prd.document import Document, Role, Section, Unit
from planner.store.disk import replace_file
from planner.store.project import Project


def _path(project: Project) -> Path:
    return project.worktree_state / "cache" / "parsed.json"


def _stamp(text: str, stored: bytes) -> bytes:
    """It holds for this text, these bytes and this parser, so neither damage nor an upgrade can change a result."""
    source = b"".join(path.read_bytes() for path in sorted(Path(parser.__file__).parent.glob("*.py")))
    return f"{fingerprint(text)}{fingerprint(stored)}{fingerprint(source)}".encode()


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
    stored = json.dumps(rows).encode()
    with suppress(OSError):
        replace_file(_path(project), _stamp(text, stored) + b"\n" + stored, durable=False)


def parsed(project: Project, text: str) -> Document:
    with suppress(OSError), open(_path(project), "rb") as file:
        stamp = file.readline().rstrip()
        if stamp.startswith(fingerprint(text).encode()) and stamp == _stamp(text, stored := file.read()):
            return _document(stored)
    return parser.parse(text)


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
