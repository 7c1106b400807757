"""The part of a PRD that a person means."""

import re
from functools import lru_cache

from planner.core.prd.document import Document, Role, Section
from planner.core.prd.requirement_ids import canonical_label, section_label
from planner.core.prd.targets import Selectors, Target
from planner.core.prd.words import words
from planner.errors import PlannerError


def find_targets(document: Document, typed: str) -> list[Target]:
    """By selector (`h2.3`), requirement id (`FR-005`), outline number (`6.1`) or words of a heading. May be empty."""
    if re.fullmatch(r"(?:[a-z][a-z0-9]*\.[0-9]+/?)+", typed, re.I) and (targets := Selectors(document).resolve(typed)):
        return targets
    name = typed.strip().lstrip("§ ").rstrip(".").lower()
    if targets := labelled(document, name):
        return targets
    wanted = _spelled_out(typed)
    tests = (
        lambda section: section.number.lower() == name,
        lambda section: wanted in (_spelled_out(section.name), _spelled_out(section.title)),
        lambda section: not name[:1].isdigit() and f" {wanted} " in f" {_spelled_out(section.title)} ",
    )
    if not wanted:
        return []
    for test in tests:
        if found := [*filter(test, document.sections[1:])]:
            return [Target(_only(found, typed), whole=True)]
    return []


@lru_cache(maxsize=8192)  # a story looks through every snapshot's headings
def _spelled_out(title: str) -> str:
    return " ".join(words(title))


def labelled(document: Document, label: str) -> list[Target]:
    """Where a requirement id is stated. A mention in context counts only if there is nothing else."""
    wanted = canonical_label(label)
    if not re.fullmatch(r"[A-Z]+[A-Z0-9.]*[0-9][A-Z]?", wanted):
        return []
    found = [
        Target(section, whole=True)
        for section in document.sections
        if canonical_label(section_label(section)) == wanted
    ]
    found += [
        Target(unit.section, unit) for unit in document.units if unit.label and canonical_label(unit.label) == wanted
    ]
    return [target for target in found if (target.unit or target.section).role is not Role.CONTEXT] or found


def require_targets(document: Document, typed: str) -> list[Target]:
    if targets := find_targets(document, typed):
        return targets
    raise unknown_section(typed)


def unknown_section(typed: str) -> PlannerError:
    hint = "Give a selector such as h2.3, a requirement id, an outline number or a heading. `planner trace` lists them."
    return PlannerError("unknown-section", f"Nothing in the PRD is called '{typed}'.", hint)


def _only(sections: list[Section], typed: str) -> Section:
    if len(sections) > 1:
        choices = ", ".join(f"{section.selector} “{section.title}”" for section in sections[:8])
        raise PlannerError("ambiguous-section", f"'{typed}' could be {choices}.", "Give its selector.")
    return sections[0]
