"""`claims`: who holds what; releasing and assigning."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from planner.core.backlog.order import USUAL_HANDLING
from planner.core.backlog.status import CLOSED
from planner.core.backlog.tree import Item
from planner.core.claims import DONE, StoredClaim
from planner.errors import PlannerError, UsageError
from planner.services.arguments import as_list
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.load.item_lookup import open_item
from planner.services.load.plan import Plan
from planner.services.transaction import Transaction, transaction
from planner.store.clock import timestamp
from planner.store.local.agents import AgentFiles, known_agents
from planner.store.project import Location, Project


@dataclass
class Claim:
    id: str
    title: str
    agent: str
    state: str  # held, expired, or unmerged: finished elsewhere
    since: str
    last_active: str
    folder: str | None  # None for another clone's
    remote: str | None


@dataclass
class Agent:
    name: str
    role: str | None
    last_active: str
    refusals: int


@dataclass
class Claims:
    claims: list[Claim]
    agents: list[Agent]
    released: list[str]


def claims(
    project: Location | None = None,
    *,
    release: Sequence[str] = (),
    assign: str | None = None,
    to: str | None = None,
    remote: str | None = None,
    agent: str | None = None,
    role: str | None = None,
) -> Claims:
    """List the claims. `release` takes ids or agents' names; `assign` gives a subtask `to` an agent."""
    if bool(assign) != bool(to):
        raise UsageError("--assign and --to go together.", "For example: planner claims --assign P1.M1.T1.S1 --to NAME")
    plan = Plan.at(project)
    remote = remote or plan.project.settings.remote
    if not release and not assign:
        store = ClaimStore(plan)
        return store.in_step_with(remote, lambda: _listing(plan, store, []), publish=False)
    permissions = ["assign"] if assign else []
    with transaction(project, Caller(agent, role), *permissions) as change:

        def decide() -> Claims:
            released = [claim for typed in as_list(release) for claim in _release(change, typed)]
            if assign and to:
                _assign(change, assign, to, remote)
            return _listing(change.plan, change.claims, released)

        return change.claims.in_step_with(remote, decide)


def _assign(change: Transaction, typed: str, agent: str, remote: str | None) -> None:
    loaded, item = open_item(change.plan, typed)
    if not item.is_subtask or item.status in CLOSED:
        hint = "`planner next --all` lists those that can start."
        raise PlannerError("cannot-assign", f"{typed} is not an open subtask.", hint)
    if loaded.handling().get(item, USUAL_HANDLING).is_manual:
        raise PlannerError(
            "cannot-assign", f"{typed} is for a person.", f"`planner edit {typed} --no-manual` changes that."
        )
    change.claims.take(loaded, item, agent, remote)


def _release(change: Transaction, typed: str) -> list[StoredClaim]:
    store = change.claims
    found = [claim for claim in store.claims if claim.agent == typed and not claim.finished]
    if not found and typed not in known_agents(change.project):
        loaded, item = open_item(change.plan, typed)
        found = [claim for inner in item.walk() for claim in store.on(loaded, inner) if store.state(claim) != DONE]
    if any(claim.agent != change.caller.agent for claim in found):
        change.caller.require(change.project, "assign")
    store.release(found)
    return found


def _listing(plan: Plan, store: ClaimStore, released: list[StoredClaim]) -> Claims:
    live = [claim for claim in store.claims if store.state(claim) != DONE]
    items: dict[str, Item] = {}
    if live or released:
        items = _items_by_identity(plan)

    def view(claim: StoredClaim) -> Claim:
        name, title = str(claim.ref), claim.item.title
        if item := items.get(claim.item.identity or ""):
            name, title = item.id, item.title
        return Claim(
            id=name,
            title=title,
            agent=claim.agent,
            state=store.state(claim),
            since=claim.since,
            last_active=store.last_active(claim),
            folder=claim.folder,
            remote=claim.remote,
        )

    agents = [_view_agent(plan.project, name, role) for name, role in known_agents(plan.project).items()]
    return Claims([view(claim) for claim in live], agents, [view(claim).id for claim in released])


def _items_by_identity(plan: Plan) -> dict[str, Item]:
    """Find today's items, so that a claim is listed under its item's present id and title."""
    with suppress(PlannerError):
        return {identity: item for item, facts in plan.open().identify().items() for identity in facts.identities}
    return {}


def _view_agent(project: Project, name: str, role: str | None) -> Agent:
    files = AgentFiles(project, name)
    return Agent(name, role, timestamp(datetime.fromtimestamp(files.last_active, UTC)), files.refusals)
