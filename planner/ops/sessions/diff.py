"""`diff`: what changed in the PRD, and which work that touches."""

import os

from planner.core.lineage import matching
from planner.services.load.plan import Plan, SessionName
from planner.services.results.deltas import (
    count_kinds,
    view_effects,
)
from planner.services.sessions.delta import effects_on_a_built_draft
from planner.services.sessions.preview import Diff, name_and_text, preview_delta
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
        new_name, new_text = name_and_text(after)
        documents = parsed(plan.project, before.text), parsed(plan.project, new_text)
        changes = view_effects(effects_on_a_built_draft(*documents))
        return Diff(before.path, new_name, before.text == new_text, count_kinds(changes), changes)
    return preview_delta(plan.open(before), after, is_next=new is None, reopen=reopen)


def _side(plan: Plan, typed: Location | int) -> Session | Prd:
    """Read one side of a comparison. A file of that name goes before a session."""
    name = str(typed) if isinstance(typed, int) else os.fspath(typed)
    path = plan.project.locate(name)
    may_name_a_session = name.isdigit() or matching(plan.names, name)
    if may_name_a_session and not path.is_file():
        return plan.find(name)
    if path.is_relative_to(plan.project.root):
        return read_prd(plan.project, path)
    return read_prd(Project(path.parent, None), path)  # it takes its includes from its own folder
