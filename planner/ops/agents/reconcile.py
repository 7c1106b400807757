"""`reconcile`: make the plan whole after git has brought two branches together."""

from dataclasses import dataclass, field

from planner.core.lineage import sequence_of, session_name
from planner.errors import UsageError
from planner.services.auditing.soundness import require_no_session_missing
from planner.services.caller import Caller
from planner.services.loading.plan import Plan
from planner.services.merging.conflicts import merged_files, write_merged
from planner.services.merging.forward import carry_forward
from planner.services.merging.joining import joined_session
from planner.services.publishing import publish
from planner.services.results.changes import ItemChange, view_changes
from planner.services.transaction import locked_plan, save
from planner.store.prd import read_prd, require_settled
from planner.store.project import Location
from planner.store.session import Session


@dataclass
class Reconciled:
    dry_run: bool
    mended: list[str]  # files that were in conflict
    session: str | None = None  # the one that joins a fork
    parents: list[str] = field(default_factory=list)
    new_work: list[str] = field(default_factory=list)
    renumbered: dict[str, str] = field(default_factory=dict)  # from an id in a parent to its id in the new session
    carried_from: list[str] = field(default_factory=list)
    changes: list[ItemChange] = field(default_factory=list)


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
    caller = Caller(agent, role)
    with locked_plan(project, caller, "repair") as plan:
        merged = merged_files(plan.project, prefer)
        result = Reconciled(dry_run, list(merged))
        if merged and dry_run:
            return result
        write_merged(plan.project, merged)
        plan = Plan(plan.project)
        if len(plan.lineage.heads) > 1:
            _join(plan, caller, result)
            if dry_run:
                return result
            plan = Plan(plan.project)
        head = plan.open()
        result.carried_from, details = carry_forward(plan, head)
        if not head.session.is_foreign:
            head.backlog.roll_up(head.backlog.subtasks())
        result.changes = view_changes(head.backlog.changes)
        if not dry_run and (details or result.changes):
            save(head, "reconcile", caller, details, bulk=True)
        return result


def _join(plan: Plan, caller: Caller, result: Reconciled) -> None:
    require_no_session_missing(plan.project)
    prd = read_prd(plan.project, plan.project.prd_path())
    require_settled(prd)
    session = Session(plan.project, session_name(sequence_of(plan.names[-1]) + 1, prd.hash))
    files, delta, result.renumbered = joined_session(plan, session, prd, caller.name)
    result.session, result.parents, result.new_work = (
        session.name,
        plan.lineage.heads,
        [work.id for work in delta.new_work],
    )
    if not result.dry_run:
        publish(session, files)
