"""`reconcile`: make the plan whole after git has brought two branches together."""

from dataclasses import dataclass, field

from planner.core.backlog.file import as_tasks
from planner.core.protection import TASKS
from planner.errors import UsageError
from planner.services.audit.session_damage import require_no_session_missing
from planner.services.caller import Caller
from planner.services.merge.conflicts import merged_files, write_merged
from planner.services.merge.forward import carry_forward
from planner.services.merge.join import join_heads
from planner.services.recovery.repairs import make_repairs, tasks_and_journal_repairs
from planner.services.recovery.survey import Survey
from planner.services.results.changes import ItemChange, view_changes
from planner.services.transaction import Transaction, transaction
from planner.store.disk import read_quietly
from planner.store.git import Git
from planner.store.prd import read_prd, require_settled
from planner.store.project import Location
from planner.store.session import all_sessions


@dataclass
class Reconciled:
    dry_run: bool
    mended: list[str]  # files that were in conflict, or that a merge left incomplete
    session: str | None = None  # the one that joins a fork
    parents: list[str] = field(default_factory=list)
    new_work: list[str] = field(default_factory=list)
    renumbered: dict[str, str] = field(default_factory=dict)  # from an id in a parent to its id in the new session
    carried_from: list[str] = field(default_factory=list)
    changes: list[ItemChange] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def reconcile(
    project: Location | None = None,
    *,
    dry_run: bool = False,
    prefer: str | None = None,
    agent: str | None = None,
    role: str | None = None,
) -> Reconciled:
    """Mend conflicted files, join a fork, and carry forward what was done in earlier sessions, in that order.

    A dry run stops at the first of these that has work to do, since the later ones depend on its result.
    """
    if prefer not in (None, "ours", "theirs"):
        raise UsageError(f"'{prefer}' is not a side.", "Use ours or theirs.")
    with transaction(project, Caller(agent, role), "repair", dry_run=dry_run) as change:
        merged = merged_files(change.project, prefer)
        result = Reconciled(dry_run, list(merged))
        change.write_now(lambda: write_merged(change.project, merged))
        if dry_run and merged:
            return result
        _take_in_what_git_left_out(change, result)
        if dry_run and result.mended:
            return result
        if len(change.plan.lineage.heads) > 1:
            _join(change, result)
            if dry_run:
                return result
        _carry_forward(change, result)
        return result


def _join(change: Transaction, result: Reconciled) -> None:
    require_no_session_missing(change.project)
    prd = read_prd(change.project, change.project.prd_path())
    require_settled(prd)
    joined = join_heads(change.plan, prd)
    result.session = joined.session.session.name
    result.parents = change.plan.lineage.heads
    result.new_work = joined.new_work
    result.renumbered = joined.renumbered
    result.warnings += joined.warnings
    change.write_now(lambda: joined.session.publish(change.actor))


def _carry_forward(change: Transaction, result: Reconciled) -> None:
    head = change.open_to_change()
    result.carried_from, record, warnings = carry_forward(head)
    result.warnings += warnings
    if not head.session.is_foreign:
        head.backlog.roll_up(head.backlog.subtasks())
    result.changes = view_changes(head.backlog.unsaved, head.backlog)
    if result.carried_from or result.changes:
        change.save(head, record, bulk=True)


def _take_in_what_git_left_out(change: Transaction, result: Reconciled) -> None:
    """With no driver, `-X ours` drops the other side's records, and a merge as text can give two items one id."""
    project, survey = change.project, Survey(change.project)
    repairs = []
    for session in all_sessions(project):
        whole = survey.sessions[session.key]
        was_left_out = any(record.id in survey.git.on_branch.get(session.key, ()) for record in whole.missing)
        is_invalid = session.has(TASKS) and not as_tasks(read_quietly(session.path / TASKS), TASKS)
        if was_left_out or is_invalid:
            repairs += [repair for repair in tasks_and_journal_repairs(session, whole, change.actor) if repair.data]
    paths = [repair.path for repair in repairs]
    result.mended = list(dict.fromkeys(result.mended + paths))
    if repairs and not change.dry_run:
        change.write_now(lambda: make_repairs(project, repairs))
        Git(project).ask("add", "--", *paths)
