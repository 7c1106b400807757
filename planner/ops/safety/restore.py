"""`restore`: mend what is damaged or gone, from the local log or from git."""

from contextlib import suppress
from dataclasses import dataclass, field

from planner.core.backlog.changes import is_roll_up
from planner.core.journal.difference import between
from planner.core.journal.records import Record
from planner.core.protection import HISTORY, PLAN, TASKS
from planner.errors import PlannerError, SessionFileError
from planner.services.caller import Caller
from planner.services.load.plan import Plan
from planner.services.merge.forward import carry_forward
from planner.services.recovery.repairs import Repairs, make_repairs
from planner.services.recovery.survey import Survey
from planner.services.results.changes import ItemChange, view_changes
from planner.services.transaction import Transaction, transaction
from planner.store.disk import read_quietly
from planner.store.local.log import LocalLog
from planner.store.project import Location, find_project
from planner.store.seals import seals_of
from planner.store.session import Session, all_sessions


@dataclass
class Repair:
    path: str
    problem: str
    source: str | None  # None if no sound copy was found


@dataclass
class Restored:
    restored: list[Repair]
    lost: list[Repair]
    dry_run: bool
    kept_in: str | None = None  # where the damaged bytes now are
    accepted: list[str] = field(default_factory=list)
    changes: list[ItemChange] = field(default_factory=list)  # to the backlogs that could be read before


def restore(
    project: Location | None = None,
    *,
    dry_run: bool = False,
    accept: bool = False,
    agent: str | None = None,
    role: str | None = None,
) -> Restored:
    """Bring back every acknowledged change. With `accept`, keep what was dropped or set back on purpose instead."""
    found = find_project(project)
    if not found.session_names() and not Survey(found).sessions:
        message = f"There is no plan in {found.root}, and no backup or commit of one."
        raise PlannerError("no-session", message, "Run `planner start`.")
    with transaction(project, Caller(agent, role), "repair", dry_run=dry_run, needs_plan=False) as change:
        change.publish()
        if accept:
            return _accept(change)
        return _bring_back(change)


def _bring_back(change: Transaction) -> Restored:
    survey = Survey(change.project)
    files = Repairs(survey, change.actor).files
    repairs = [Repair(file.path, file.problem, file.source) for file in files if file.is_reported]
    restored = [repair for repair in repairs if repair.source]
    result = Restored(restored, [repair for repair in repairs if not repair.source], change.dry_run)
    for session in all_sessions(change.project):
        result.changes += _changes(change.plan, session, survey)
    if not files or change.dry_run:
        return result
    had_sessions = bool(change.plan.names)
    result.kept_in = change.write_now(lambda: make_repairs(change.project, files))
    if _may_head_be_behind(change.plan, survey, had_sessions) and not result.lost:
        head = change.open_to_change()
        carried = carry_forward(head)
        if carried.sessions:
            change.save(head, carried.record, bulk=True)
    return result


def _may_head_be_behind(plan: Plan, survey: Survey, had_sessions: bool) -> bool:
    """Whether the repairs brought back work that the current session has not taken over. A fork is for `reconcile`."""
    heads = plan.lineage.heads
    if len(heads) != 1:
        return False
    if had_sessions and any(whole.is_gone for whole in survey.sessions.values()):
        return True
    earlier = [whole for key, whole in survey.sessions.items() if key in plan.names and key not in heads]
    return any(whole.missing or whole.repair for whole in earlier)


def _changes(plan: Plan, session: Session, survey: Survey) -> list[ItemChange]:
    tasks = survey.sessions[session.key].tasks
    with suppress(SessionFileError):
        if tasks and tasks.data != read_quietly(session.path / TASKS):
            before = plan.read(session).backlog
            return view_changes([own for own in between(before, tasks.backlog) if not is_roll_up(own)], before)
    return []


def _accept(change: Transaction) -> Restored:
    """Lets the missing records go first, since the edits that remain are judged without them."""
    survey = Survey(change.project)
    accepted = _let_go(change, survey)
    if accepted and not change.dry_run:
        survey = Survey(change.project)
    accepted += _accept_edits(change, survey)
    return Restored([], [], change.dry_run, accepted=accepted)


def _let_go(change: Transaction, survey: Survey) -> list[str]:
    """Records that the missing sessions and records may stay gone. Returns their paths."""
    paths, names = [], []
    for key, whole in survey.sessions.items():
        if whole.can_let_go:
            paths.append(f"{PLAN}/{key}" if whole.is_gone else f"{PLAN}/{key}/{HISTORY}")
            names += whole.can_let_go
    if not names:
        return []
    if heads := change.plan.lineage.heads:
        change.save(change.plan.open(heads[-1]), Record("accept", lets_go=names))
    change.write_now(lambda: LocalLog(change.project).let_go(names))
    return paths


def _accept_edits(change: Transaction, survey: Survey) -> list[str]:
    """Records that harmful edits of tasks.json stay, and so do altered files with no sound copy. Returns the paths."""
    without_copy = Repairs(survey).without_copy()
    paths: list[str] = []
    for session in all_sessions(change.project):
        whole = survey.sessions[session.key]
        altered = {
            name: actual
            for name, actual in seals_of(session).items()
            if name != TASKS and session.display_path(name) in without_copy
        }
        paths += map(session.display_path, altered)
        has_edits = bool(whole.dropped or whole.set_back)
        if has_edits:
            paths.append(session.display_path(TASKS))
        if altered or has_edits:
            change.save(change.plan.open(session), Record("accept", accepts_edits=has_edits, files=altered))
    return paths
