"""Resolving the links that an incoming plan names."""

import re

from planner.core.prd.document import Document, Role
from planner.core.prd.lookup import find_targets
from planner.core.prd.targets import Selectors, Target
from planner.errors import PlannerError

_LABELS = {"Requirement": r"(?i)requirement|要件|需求", "User Story": r"(?i)user story|story|US"}


def resolve_link(document: Document, name: str) -> list[Target]:
    """A selector, a requirement id, `User Story 2`, or `Requirement 1.2` for that requirement's second criterion."""
    if numbered := re.fullmatch(r"(Requirement|User Story) ([0-9]+)(?:\.([0-9]+))?", name):
        label, number, criterion = numbered.groups()
        return _numbered_targets(document, label, number, criterion)
    try:
        return Selectors(document).resolve(name) or find_targets(document, name)
    except PlannerError:
        return []


def _numbered_targets(document: Document, label: str, number: str, criterion: str | None) -> list[Target]:
    for section in document.sections:
        if re.sub(r"^US-?", "", section.number) == number and re.match(_LABELS[label], section.title):
            if not criterion:
                return [Target(section, whole=True)]
            holders = [inner for inner in section.walk() if inner.role is Role.DETAIL] or [section]
            listed = [unit for holder in holders for unit in holder.units if unit.kind == "item"]
            return [Target(unit.section, unit) for place, unit in enumerate(listed, 1) if place == int(criterion)]
    return []
