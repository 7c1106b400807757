"""`diff`: what changed in the PRD, and which work that touches."""

import os
from dataclasses import dataclass, field

from planner.core.backlog.status import COMPLETE
from planner.core.lineage import matching
from planner.services.loading.drift import is_session_of
from planner.services.loading.links import SessionLinks
from planner.services.loading.plan import Plan, SessionName
from planner.services.proof.provenance import Provenance
from planner.services.results.deltas import (
    ChangeView,
    WorkView,
    count_kinds,
    view_effects,
)
from planner.services.sessions.delta import account_of, effects_on_a_built_draft, plan_delta_from, unclosed_fence
from planner.store.parsed import parsed
from planner.store.prd import Prd, read_prd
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
    after = read_prd(plan.project, plan.project.prd_path(prd)) if new is None else _side(plan, new)
    old_name = before.path if isinstance(before, Prd) else before.name
    new_name, new_text = (after.path, after.text) if isinstance(after, Prd) else (after.name, after.snapshot)
    if isinstance(before, Prd):
        documents = parsed(plan.project, before.text), parsed(plan.project, new_text)
        changes = view_effects(effects_on_a_built_draft(*documents))
        return Diff(old_name, new_name, before.text == new_text, count_kinds(changes), changes)
    is_identical = is_session_of(after, before) if isinstance(after, Prd) else before.snapshot == new_text
    if is_identical:
        return Diff(old_name, new_name, identical=True, summary={}, changes=[])
    links = SessionLinks(plan.read(before))
    backlog = links.loaded.backlog
    delta = plan_delta_from(links, parsed(plan.project, new_text), plan.next_session("").number, reopen=reopen)
    account = account_of(delta, backlog)
    changes = view_effects(account.effects, backlog)
    provenance = Provenance(plan.open(before))
    for change in changes:
        change.files = provenance.of_ids(work.id for work in change.work if work.status == COMPLETE).files
    is_preview = links.loaded.is_current and new is None
    if not is_preview:
        for change in changes:
            change.new_work = []  # only the next `start` would give those ids
    return Diff(
        old_name,
        new_name,
        identical=False,
        summary=count_kinds(changes),
        changes=changes,
        unknown=account.unknown,
        warnings=links.warnings + (unclosed_fence(after) if isinstance(after, Prd) else []) + delta.warnings,
        is_preview=is_preview,
    )


def _side(plan: Plan, typed: Location | int) -> Session | Prd:
    name = os.fspath(typed) if not isinstance(typed, int) else str(typed)
    path = plan.project.locate(name)
    if not path.is_file() and (name.isdigit() or matching(plan.names, name)):
        return plan.find(name)
    # A file outside the project takes its includes from its own folder.
    return read_prd(plan.project if path.is_relative_to(plan.project.root) else Project(path.parent, None), path)
