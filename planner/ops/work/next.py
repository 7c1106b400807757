"""`next`: the subtask to work on."""

from planner.core.backlog.dependencies import find_loops, loop_error
from planner.errors import UsageError
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.loading.drift import check_drift
from planner.services.loading.plan import Plan, SessionName
from planner.services.scheduler import Choice, Next
from planner.store.project import Location


def next(
    project: Location | None = None,
    *,
    claim: bool = False,
    all: bool = False,
    scope: str | None = None,
    retry: bool = False,
    remote: str | None = None,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
) -> Next:
    """The caller's work in progress, else the first free subtask whose dependencies are done; an open bugfix first."""
    caller = Caller(agent, role)
    if not claim:
        plan = Plan.at(project)
        return _serve(plan, ClaimStore(plan), caller, False, all, scope, retry, remote, session)
    if not caller.agent or all:
        raise UsageError(
            "--claim takes one subtask for one agent.", "Give --as NAME or set PLANNER_AGENT, and leave out --all."
        )
    from planner.services.transaction import locked_plan

    with locked_plan(project, caller, "claim") as plan:
        remote = remote or plan.project.settings.remote
        return _serve(plan, ClaimStore(plan), caller, True, all, scope, retry, remote, session)


def _serve(
    plan: Plan,
    claim_store: ClaimStore,
    caller: Caller,
    claim: bool,
    everything: bool,
    scope: str | None,
    retry: bool,
    remote: str | None,
    session: SessionName,
) -> Next:
    loaded, within = plan.open_item(scope, session) if scope else (plan.open(session), None)
    if claim:
        loaded.require_writable()
    result = claim_store.transact(
        remote, lambda: Choice(loaded, claim_store, caller, within, retry).make(claim, everything), writes=claim
    )
    if loaded.is_current:
        result.drift = check_drift(loaded.session, result.warnings)
    if result.state == "blocked" and (loops := find_loops(loaded.backlog)):
        raise loop_error(loops[0])
    return result
