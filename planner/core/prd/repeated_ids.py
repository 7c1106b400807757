"""Requirement ids that a PRD gives to more than one requirement."""

from planner.core.prd.document import Document, Genre, Role, Section
from planner.core.prd.requirement_ids import ids_in, is_work_id


def may_repeat_an_id(text: str) -> bool:
    """Whether the bare text has an id twice. This look spares many PRDs the reading."""
    labels = [label for label in ids_in(text.replace("_", " ").replace("\\", "")) if is_work_id(label)]
    return len(set(labels)) < len(labels)


def repeated_ids(document: Document) -> dict[str, list[int]]:
    """Finds the lines of each id that a list gives to several requirements. Elsewhere a repeat is a reference."""
    stated: dict[tuple[str, Section | None], dict[str, int]] = {}
    for section in document.sections:
        if section.role is Role.WORK and section.reading.genre in (Genre.REQUIREMENTS, Genre.PROSE):
            for unit in section.requirements:
                if is_work_id(unit.label) and unit.kind != "row":
                    stated.setdefault((unit.label, section.parent), {}).setdefault(unit.key, unit.line)
            if is_work_id(section.number):
                stated.setdefault((section.number, section.parent), {}).setdefault(section.name, section.line)
    return {label: list(lines.values()) for (label, _), lines in stated.items() if len(lines) > 1}
