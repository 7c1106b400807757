"""The part of a PRD that a person means."""

import re
from functools import lru_cache

from planner.core.prd.document import Document, Role, Section
from planner.core.prd.requirement_ids import canonical_label, section_label
from planner.core.prd.targets import Selectors, Target
from planner.core.prd.words import words
from planner.errors import PlannerError


def find_targets(document: Document, typed: str) -> list[Target]:
    """Finds a selector (`h2.3`), a requirement id (`FR-005`), an outline number (`6.1`) or words of a heading."""
    if targets := _selected(document, typed):
        return targets
    name = typed.strip().lstrip("§ ").rstrip(".").lower()
    if targets := labelled(document, name):
        return targets
    if sections := _sections_called(document.sections[1:], name, _spelled_out(typed)):
        return [Target(_only(sections, typed), whole=True)]
    return []


def _selected(document: Document, typed: str) -> list[Target]:
    if not re.fullmatch(r"(?:[a-z][a-z0-9]*\.[0-9]+/?)+", typed, re.I):
        return []
    return Selectors(document).resolve(typed)


def _sections_called(sections: list[Section], name: str, wanted: str) -> list[Section]:
    """Finds those with `name` as their number, or else with the `wanted` words as all or part of their heading."""
    if not wanted:
        return []
    if found := [section for section in sections if section.number.lower() == name]:
        return found
    found = [section for section in sections if wanted in (_spelled_out(section.name), _spelled_out(section.title))]
    if found or name[:1].isdigit():
        return found
    return [section for section in sections if f" {wanted} " in f" {_spelled_out(section.title)} "]


@lru_cache(maxsize=8192)  # a story looks through every snapshot's headings
def _spelled_out(title: str) -> str:
    return " ".join(words(title))


def labelled(document: Document, label: str) -> list[Target]:
    """Finds where a requirement id is stated. A mention in context counts only if there is nothing else."""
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
    return [target for target in found if target.part.role is not Role.CONTEXT] or found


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
