"""`next`: the subtask to work on."""

from planner.core.backlog.dependencies import loop_errors
from planner.errors import UsageError
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.load.drift import check_drift
from planner.services.load.item_lookup import open_scope
from planner.services.load.plan import LoadedSession, Plan, SessionName
from planner.services.scheduler import Next, Scheduler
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
    automated: bool = False,
) -> Next:
    """The caller's work in progress, else the first free subtask whose dependencies are done; an open bugfix first.

    Manual work is given only to a person: not to a named agent or role, and not to a caller that is `automated`.
    """
    caller = Caller(agent, role, automated=automated)
    if not claim:
        plan = Plan.at(project)
        loaded, within = open_scope(plan, scope, session)
        claims = ClaimStore(plan)
        scheduler = Scheduler(loaded, claims, caller, scope=within, retry=retry)
        return _checked(claims.in_step_with(remote, lambda: scheduler.peek(list_all=all), publish=False), loaded)
    if not caller.agent or all:
        hint = "Give --as NAME or set PLANNER_AGENT, and leave out --all."
        raise UsageError("--claim takes one subtask for one agent.", hint)
    from planner.services.transaction import transaction

    with transaction(project, caller, "claim") as change:
        loaded, within = open_scope(change.plan, scope, session)
        loaded.require_writable()
        scheduler = Scheduler(loaded, change.claims, caller, scope=within, retry=retry)
        remote = remote or change.project.settings.remote
        return _checked(change.claims.in_step_with(remote, lambda: scheduler.claim(remote)), loaded)


def _checked(result: Next, loaded: LoadedSession) -> Next:
    """Add to a result whether the PRD has changed. Work that is blocked by a loop is an error."""
    if loaded.is_current:
        result.drift = check_drift(loaded.session, result.warnings)
    if result.state == "blocked":
        for error in loop_errors(loaded.backlog):
            raise error
    return result
