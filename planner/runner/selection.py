"""Which subtask an agent of a run gets."""

from collections.abc import Iterator

from planner.core.backlog.order import USUAL_HANDLING, Rank
from planner.core.backlog.status import CLOSED, COMPLETE
from planner.core.backlog.tree import Item
from planner.runner.marks import find_item
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.load.item_lookup import open_item, open_scope
from planner.services.load.plan import LoadedSession, Plan
from planner.services.load.resident import ResidentPlan
from planner.services.results.item_views import ItemView
from planner.services.scheduler import Blocked, Next, Scheduler
from planner.services.transaction import transaction
from planner.store.local.run_file import Assignment
from planner.store.project import Project

_LISTED = 500


def offered(plan: Plan, claims: ClaimStore, caller: Caller, scope: str | None) -> Next:
    loaded, within = open_scope(plan, scope)
    return Scheduler(loaded, claims, caller, scope=within).peek()


def claim_next(plan: ResidentPlan, agent: str, scope: str | None, under_way: list[Assignment]) -> Assignment | Next:
    """Claims the next subtask for the agent. With nothing to give, it returns what `next` says."""
    remote = plan.project.settings.remote
    with transaction(plan.project, Caller(agent, automated=True), resident=plan) as change:

        def decide() -> Assignment | Next:
            _claim_again(under_way, change.plan, change.claims)
            upcoming = offered(change.plan, change.claims, change.caller, scope)
            if not upcoming.item:
                return upcoming
            loaded, item = open_item(change.plan, upcoming.item.id)
            if earlier := _earlier_phase_under_way(loaded, item, change.claims):
                blocked = Blocked(upcoming.item.id, item.title, f"waits until {earlier} has landed", [earlier])
                return Next("blocked", None, upcoming.session, blocked=[blocked])
            change.claims.take(loaded, item, agent, remote)
            bugfix = loaded.session.key if loaded.session.owner else None
            return Assignment(agent, upcoming.item.id, item.title, str(item.identity), bugfix)

        return change.claims.in_step_with(remote, decide)


def _claim_again(under_way: list[Assignment], plan: Plan, claims: ClaimStore) -> None:
    """Takes back each claim that an agent's mark in its worktree freed before the run had judged the attempt."""
    for task in under_way:
        loaded, item = find_item(plan, task)
        if not claims.holder(loaded, item):
            claims.take(loaded, item, task.agent, plan.project.settings.remote)


def _earlier_phase_under_way(loaded: LoadedSession, item: Item, claims: ClaimStore) -> str | None:
    """A claimed subtask that must land first: the project's set-up before all else, and a phase before the next."""
    handling = loaded.handling()

    def phase_of(subtask: Item) -> tuple[int, int]:
        phase = handling.get(subtask, USUAL_HANDLING).phase
        position = 0
        if phase is None:  # an imported plan has no roadmap but its own phases
            position = loaded.backlog.phases.index(subtask.ancestors()[-1])
        return Rank(phase).key[0], position

    own_phase = phase_of(item)
    for other in loaded.backlog.subtasks():
        if other.status in CLOSED or phase_of(other) >= own_phase:
            continue
        if claims.holder(loaded, other):
            return loaded.id_of(other)
    return None


def order_of_work(project: Project, caller: Caller, scope: str | None, most: int | None) -> Iterator[ItemView]:
    """The subtasks in the order in which one agent would take them, if all went well. Nothing is written."""
    plan = Plan(project, remember=False)
    claims = ClaimStore(plan)
    for _ in range(most or _LISTED):
        upcoming = offered(plan, claims, caller, scope).item
        if not upcoming:
            return
        yield upcoming
        loaded, item = open_item(plan, upcoming.id)
        loaded.backlog.set(item, "status", COMPLETE)
