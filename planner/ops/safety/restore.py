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
        return _accept(change) if accept else _bring_back(change)


def _bring_back(change: Transaction) -> Restored:
    survey = Survey(change.project)
    files = Repairs(survey, change.actor).files
    repairs = [Repair(file.path, file.problem, file.source) for file in files if file.is_reported]
    restored = [repair for repair in repairs if repair.source]
    result = Restored(restored, [repair for repair in repairs if not repair.source], change.dry_run)
    result.changes = [own for session in all_sessions(change.project) for own in _changes(change.plan, session, survey)]
    if not files or change.dry_run:
        return result
    had_sessions = bool(change.plan.names)
    result.kept_in = change.write_now(lambda: make_repairs(change.project, files))
    was_any_gone = any(whole.is_gone for whole in survey.sessions.values()) and had_sessions
    heads = change.plan.lineage.heads
    earlier = [whole for key, whole in survey.sessions.items() if key in change.plan.names and key not in heads]
    if (
        not result.lost
        and len(heads) == 1
        and (any(whole.missing or whole.repair for whole in earlier) or was_any_gone)
    ):
        head = change.open_to_change()
        carried_from, record = carry_forward(head)
        if carried_from:
            change.save(head, record, bulk=True)
    return result


def _changes(plan: Plan, session: Session, survey: Survey) -> list[ItemChange]:
    tasks = survey.sessions[session.key].tasks
    with suppress(SessionFileError):
        if tasks and tasks.data != read_quietly(session.path / TASKS):
            before = plan.read(session).backlog
            return view_changes([own for own in between(before, tasks.backlog) if not is_roll_up(own)], before)
    return []


def _accept(change: Transaction) -> Restored:
    """Records first, since the edits that remain are judged without them."""
    project, survey = change.project, Survey(change.project)
    accepted = [
        f"{PLAN}/{key}" if whole.is_gone else f"{PLAN}/{key}/{HISTORY}"
        for key, whole in survey.sessions.items()
        if whole.can_let_go
    ]
    if names := [name for whole in survey.sessions.values() for name in whole.can_let_go]:
        for head in change.plan.lineage.heads[-1:]:
            change.save(change.plan.open(head), Record("accept", lets_go=names))
        change.write_now(lambda: LocalLog(project).let_go(names))
        survey = survey if change.dry_run else Survey(project)
    without_copy = {repair.path for repair in Repairs(survey).files if repair.data is None}
    for session in all_sessions(project):
        whole = survey.sessions[session.key]
        altered = {
            name: actual
            for name, actual in seals_of(session).items()
            if name != TASKS and session.display_path(name) in without_copy
        }
        has_edits = bool(whole.dropped or whole.set_back)
        if altered or has_edits:
            accepted += map(session.display_path, [*altered, TASKS] if has_edits else altered)
            change.save(change.plan.open(session), Record("accept", accepts_edits=has_edits, files=altered))
    return Restored([], [], change.dry_run, accepted=accepted)
