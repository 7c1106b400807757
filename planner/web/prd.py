"""Where each requirement of the PRD stands."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from planner.core.delta.changes import MODIFIED
from planner.core.delta.links import LinkedSubtask
from planner.core.prd.document import Document, Section
from planner.core.prd.memo import remembered
from planner.core.prd.targets import Target
from planner.services.load.links import SessionLinks
from planner.services.trace.coverage import Coverage
from planner.store.prd_cache import CachedValue
from planner.web.deltas import DeltaStep
from planner.web.markup import Mark, html_with_slots, with_marks
from planner.web.page_index import PageIndex

DONE, OPEN, CHANGED, UNCOVERED = STATES = ("done", "open", "changed", "uncovered")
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


def colour_prd(session_links: SessionLinks, homes: PageIndex, deltas: list[DeltaStep]) -> ColouredPrd:
    document, coverage = session_links.document, Coverage(session_links)
    works = {session_links.loaded.backlog.full_id(work.id): work for work in coverage.works}
    latest = [edit.change for step in deltas if step.session == session_links.session.key for edit in step.edits]
    edited = (
        {change.line for change in latest if change.kind == MODIFIED} if session_links.session.is_foreign else set()
    )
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
        pages = [page for name in items if (page := homes.page_of(name))]
        named = sorted(pages, key=lambda name: "/" in name)  # the current session's come first
        marks |= {line: Mark(state, is_first=True, work=named) for line in lines[:1]}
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


def _html_of(session_links: SessionLinks) -> str:
    session, document = session_links.session, session_links.document
    kept: CachedValue[str] = CachedValue(session.project, "prd-html", session.snapshot)
    draw = partial(html_with_slots, session.snapshot, document)
    read = partial(kept.or_else, draw, keep=session_links.loaded.plan.remembers)
    return remembered(session.project.parse_memo, ("html", document), read)


def _depth(section: Section, document: Document) -> int:
    return len([above for above in section.ancestors() if above not in document.covers])


def _state(works: list[LinkedSubtask], targets: Sequence[Target], edited: set[int | None]) -> str:
    """`edited` are the lines that another tool's delta modified, for which no journal holds a pending edit."""
    if not works:
        return UNCOVERED
    is_open = any(work.is_open for work in works)
    if any(entry.target in targets for work in works for entry in work.pending):
        return CHANGED
    if any(target.line in edited for target in targets) and (is_open or all(work.inherited for work in works)):
        return CHANGED
    return OPEN if is_open else DONE


def _lines(target: Target) -> list[int]:
    if target.unit:
        return [target.unit.line]
    return [line for line in (target.section.line, *(unit.line for unit in target.section.prose)) if line]
