"""Where each requirement of the PRD stands."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from planner.core.backlog.status import OBSOLETE
from planner.core.delta.changes import MODIFIED
from planner.core.delta.links import LinkedSubtask
from planner.core.prd.document import Document, Section
from planner.core.prd.memo import remembered
from planner.core.prd.targets import Target
from planner.services.load.links import SessionLinks
from planner.services.trace.coverage import Coverage
from planner.store.prd_cache import CachedValue
from planner.store.session import Session
from planner.web.deltas import DeltaStep
from planner.web.markup import Mark, html_with_slots, with_marks
from planner.web.page_index import PageIndex

DONE, OPEN, CHANGED, UNCOVERED = STATES = ("done", "open", "changed", "uncovered")
LINKED = "linked"  # text that is no requirement, and has work all the same
_DEEPEST_HEADING = 3


class Heading(NamedTuple):
    title: str
    line: int
    depth: int
    counts: Counter[str]  # of the requirements in and under it, by state


@dataclass
class ColouredPrd:
    title: str
    html: str
    counts: dict[str, int]
    unlinked: int  # subtasks that name no part of the PRD, and so colour none
    contents: list[Heading]


def colour_prd(
    session_links: SessionLinks, coverage: Coverage, index: PageIndex, deltas: list[DeltaStep]
) -> ColouredPrd:
    document = session_links.document
    works = {session_links.loaded.backlog.full_id(work.id): work for work in coverage.works}
    edited = _lines_edited_by_another_tool(session_links.session, deltas)
    marks: dict[int, Mark] = {}
    counts: Counter[str] = Counter()
    inside: dict[Section, Counter[str]] = {section: Counter() for section in document.sections}
    for entry, items in coverage.covered.items():
        state = _state([works[name] for name in items], entry.targets, edited)
        counts[state] += 1
        lines = [line for target in entry.targets for line in _lines(target)]
        marks |= {line: Mark(state) for line in lines if line not in marks}
        home = entry.targets[0].section
        for section in (home, *home.ancestors()):
            inside[section][state] += 1
        if lines:
            marks[lines[0]] = Mark(state, is_first=True, work=_pages_of(items, index))
    for line, items in _other_text_with_work(works, inside).items():
        marks.setdefault(line, Mark(LINKED, is_first=True, work=_pages_of(items, index)))
    return ColouredPrd(
        title=document.title.title if document.title else "",
        html=with_marks(_html_of(session_links), marks),
        counts={state: counts[state] for state in STATES},
        unlinked=sum(work.is_unlinked for work in coverage.works),
        contents=[
            Heading(section.display_title, section.line, depth, inside[section])
            for section in document.sections[1:]
            if section not in document.covers and (depth := _depth(section, document)) < _DEEPEST_HEADING
        ],
    )


def _lines_edited_by_another_tool(session: Session, deltas: list[DeltaStep]) -> set[int | None]:
    """No journal holds a pending edit for these."""
    if not session.is_foreign:
        return set()
    changes = [edit.change for step in deltas if step.session == session.key for edit in step.edits]
    return {change.line for change in changes if change.kind == MODIFIED}


def _other_text_with_work(works: dict[str, LinkedSubtask], inside: dict[Section, Counter[str]]) -> dict[int, list[str]]:
    """The work on each rule or passage, by line. Work on a section that has requirements is shown at those."""
    found: dict[int, list[str]] = {}
    for name, work in works.items():
        if work.status == OBSOLETE:
            continue
        for target in work.targets:
            if target.unit or not inside[target.section]:
                found.setdefault(target.line, []).append(name)
    return found


def _pages_of(ids: list[str], index: PageIndex) -> list[str]:
    """The current session's come first."""
    pages = [page for name in ids if (page := index.page_of(name))]
    return sorted(pages, key=lambda name: "/" in name)


def _html_of(session_links: SessionLinks) -> str:
    session, document = session_links.session, session_links.document
    kept: CachedValue[str] = CachedValue(session.project, "prd-html", session.snapshot)
    draw = partial(html_with_slots, session.snapshot, document)
    read = partial(kept.or_else, draw, keep=session_links.loaded.plan.remembers)
    return remembered(session.project.parse_memo, ("html", document), read)


def _depth(section: Section, document: Document) -> int:
    return len([above for above in section.ancestors() if above not in document.covers])


def _state(works: list[LinkedSubtask], targets: Sequence[Target], edited: set[int | None]) -> str:
    if not works:
        return UNCOVERED
    is_open = any(work.is_open for work in works)
    if any(entry.target in targets for work in works for entry in work.pending):
        return CHANGED
    has_caught_up = not is_open and not all(work.inherited for work in works)
    if any(target.line in edited for target in targets) and not has_caught_up:
        return CHANGED
    return OPEN if is_open else DONE


def _lines(target: Target) -> list[int]:
    if target.unit:
        return [target.unit.line]
    return [line for line in (target.section.line, *(unit.line for unit in target.section.prose)) if line]
