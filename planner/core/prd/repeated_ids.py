"""Requirement ids that a PRD gives to more than one requirement."""

from planner.core.prd.document import Document, Genre, Role, Section
from planner.core.prd.requirement_ids import WORK_PREFIXES, ids_in, prefix_of


def may_repeat_an_id(text: str) -> bool:
    """A look at the bare text, which spares many PRDs the reading."""
    labels = [label for label in ids_in(text.replace("_", " ").replace("\\", "")) if prefix_of(label) in WORK_PREFIXES]
    return len(set(labels)) < len(labels)


def repeated_ids(document: Document) -> dict[str, list[int]]:
    """Ids that the list of requirements gives to several, as two branches may. Elsewhere a repeat is a reference."""
    stated: dict[tuple[str, Section | None], dict[str, int]] = {}
    for section in document.sections:
        if section.role is Role.WORK and section.reading.genre in (Genre.REQUIREMENTS, Genre.PROSE):
            for unit in section.requirements:
                if prefix_of(unit.label) in WORK_PREFIXES and unit.kind != "row":
                    stated.setdefault((unit.label, section.parent), {}).setdefault(unit.key, unit.line)
            if prefix_of(section.number) in WORK_PREFIXES:
                stated.setdefault((section.number, section.parent), {}).setdefault(section.name, section.line)
    return {label: list(lines.values()) for (label, _), lines in stated.items() if len(lines) > 1}
