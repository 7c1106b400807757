"""`diff`: what changed in the PRD, and which work that touches."""

import os

from planner.core.lineage import matching
from planner.services.load.plan import Plan, SessionName
from planner.services.results.deltas import (
    count_kinds,
    view_effects,
)
from planner.services.sessions.delta import effects_on_a_built_draft
from planner.services.sessions.preview import Diff, preview_delta
from planner.store.parsed import parsed
from planner.store.prd import Prd, read_prd
from planner.store.project import Location, Project
from planner.store.session import Session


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
    after = read_prd(plan.project, plan.project.prd_path(prd)) if new is None else _side(plan, new)
    if isinstance(before, Prd):
        new_name, new_text = (after.path, after.text) if isinstance(after, Prd) else (after.name, after.snapshot)
        documents = parsed(plan.project, before.text), parsed(plan.project, new_text)
        changes = view_effects(effects_on_a_built_draft(*documents))
        return Diff(before.path, new_name, before.text == new_text, count_kinds(changes), changes)
    return preview_delta(plan.open(before), after, is_next=new is None, reopen=reopen)


def _side(plan: Plan, typed: Location | int) -> Session | Prd:
    name = os.fspath(typed) if not isinstance(typed, int) else str(typed)
    path = plan.project.locate(name)
    if not path.is_file() and (name.isdigit() or matching(plan.names, name)):
        return plan.find(name)
    # A file outside the project takes its includes from its own folder.
    return read_prd(plan.project if path.is_relative_to(plan.project.root) else Project(path.parent, None), path)
