"""Warnings that a PRD was not read as its author meant."""

from planner.core.fences import find_fences
from planner.core.first_few import listing
from planner.core.prd.document import Document
from planner.core.prd.includes import linked_parts
from planner.core.prd.overrides import matches_any, names_of
from planner.store.prd import Prd, locate_part
from planner.store.project import Project


def unclosed_fence(prd: Prd) -> list[str]:
    """Warn if the last fence is never closed, and so hides headings."""
    has_an_odd_mark = prd.text.count("```") % 2 or prd.text.count("~~~") % 2
    fences = find_fences(prd.text) if has_an_odd_mark else []
    if not fences:
        return []
    fence, lines = fences[-1], prd.text.rstrip().split("\n")
    ends_with_a_mark = not lines[-1].strip().strip("`~")
    if fence.end_line < len(lines) or ends_with_a_mark:
        return []
    return [
        f"The code fence on line {fence.first_line + 1} of {prd.path} is never closed, so all after it is read as code."
    ]


def unread_parts(project: Project, prd: Prd) -> list[str]:
    """Warn if the PRD looks like an index of files that were not read."""
    entry = project.root / prd.path
    located = (locate_part(project, entry, token) for token in linked_parts(prd.text))
    unread = [path for path in located if path and path not in (*prd.parts, prd.path)]
    if not unread or project.settings.follow_links:
        return []
    return [
        f"{prd.path} links to {listing(unread)}, which planner did not read. To plan linked files as parts of the PRD, "
        "set `follow_links = true` in planner's settings."
    ]


def unmatched_patterns(project: Project, document: Document) -> list[str]:
    """Warn if the `[sections]` setting names what the PRD does not have."""
    patterns = [pattern for listed in project.settings.sections.values() for pattern in listed]
    if not patterns:
        return []
    names = [name for section in document.sections for name in names_of(section)]
    names += [unit.label for unit in document.units if unit.label]
    unmatched = [f"“{pattern}”" for pattern in patterns if not matches_any(pattern, names)]
    if not unmatched:
        return []
    return [f"No heading or id matches {listing(unmatched)} in the [sections] setting."]
