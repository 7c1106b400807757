"""`diff`: what changed in the PRD, and which work that touches."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from planner.core.delta.changes import Comparison
from planner.core.delta.effects import Effect
from planner.core.delta.matching import Matching
from planner.core.lineage import matching, sequence_of
from planner.core.prd.parse import parse
from planner.services.loading.drift import is_session_of
from planner.services.loading.links import SessionLinks
from planner.services.loading.plan import LoadedSession, Plan, SessionName
from planner.services.sessions.delta import ChangeView, Delta, WorkView, count_kinds, view_change
from planner.store.prd import read_prd
from planner.store.project import Location, Project
from planner.store.session import Session


@dataclass
class Diff:
    old: str
    new: str
    identical: bool  # `start` would resume; a change of layout alone has no `changes`, yet is not identical
    summary: dict[str, int]
    changes: list[ChangeView]
    unknown: list[WorkView] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_preview: bool = False


def diff(
    old: Location | SessionName = None,
    new: Location | SessionName = None,
    project: Location | None = None,
    *,
    prd: Location | None = None,
    reopen: bool = False,
) -> Diff:
    """Compare two sessions or files; by default, the current session and the PRD."""
    plan = Plan.at(project)
    before = plan.current if old is None else _side(plan, old)
    after = _side(plan, new) if new is not None else None
    if isinstance(after, Session):
        new_name, new_text = after.name, after.snapshot
    else:
        current = read_prd(*(after or (plan.project, plan.project.prd_path(prd))))
        new_name, new_text = current.path, current.text
    if not isinstance(before, Session):
        earlier = read_prd(*before)
        changes = [
            view_change(Effect(change)) for change in Comparison(Matching(parse(earlier.text), parse(new_text))).changes
        ]
        return Diff(earlier.path, new_name, earlier.text == new_text, count_kinds(changes), changes)
    if before.snapshot == new_text if isinstance(after, Session) else is_session_of(current, before):
        return Diff(before.name, new_name, True, {}, [])
    session_links = SessionLinks(LoadedSession(plan, before, remember=False))
    delta = Delta(session_links, parse(new_text), f"{sequence_of(plan.names[-1]) + 1:03}", reopen=reopen)
    is_preview = session_links.loaded.is_current and after is None
    for change in () if is_preview else delta.changes:
        change.new_work = []  # only the next `start` would give those ids
    return Diff(
        before.name,
        new_name,
        False,
        delta.summary,
        delta.changes,
        delta.unknown,
        session_links.warnings,
        is_preview,
    )


def _side(plan: Plan, typed: Location | int) -> Session | tuple[Project, Path]:
    name = os.fspath(typed) if not isinstance(typed, int) else str(typed)
    path = plan.project.locate(name)
    if not path.is_file() and (name.isdigit() or matching(plan.names, name)):
        return plan.find(name)
    # A file outside the project takes its includes from its own folder.
    return (plan.project if path.is_relative_to(plan.project.root) else Project(path.parent, None)), path
