"""`claims`: who holds what; releasing and assigning."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from planner.core.backlog.status import CLOSED
from planner.core.backlog.tree import Json
from planner.errors import PlannerError, UsageError
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.loading.plan import Plan
from planner.services.transaction import locked_plan
from planner.store.journal import timestamp
from planner.store.local.agents import AgentFiles, known_agents
from planner.store.project import Location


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
    caller, plan = Caller(agent, role), Plan.at(project)
    remote = remote or plan.project.settings.remote
    if not release and not assign:
        claim_store = ClaimStore(plan)
        return claim_store.transact(remote, lambda: _listing(plan, claim_store, []), writes=False)
    with locked_plan(project, caller, *(["assign"] if assign else [])) as plan:
        claim_store = ClaimStore(plan)

        def decide() -> Claims:
            released = [
                claim
                for typed in ([release] if isinstance(release, str) else release)
                for claim in _release(plan, claim_store, typed, caller)
            ]
            if assign and to:
                loaded, item = plan.open_item(assign)
                if not item.is_subtask or item.status in CLOSED:
                    raise PlannerError(
                        "cannot-assign",
                        f"{assign} is not an open subtask.",
                        "`planner next --all` lists those that can start.",
                    )
                claim_store.take(loaded, item, to)
            return _listing(plan, claim_store, released)

        return claim_store.transact(remote, decide)


def _release(plan: Plan, claim_store: ClaimStore, typed: str, caller: Caller) -> list[Json]:
    found = [claim for claim in claim_store.claims if claim["agent"] == typed and "finished" not in claim]
    if not found and typed not in known_agents(plan.project):
        loaded, item = plan.open_item(typed)
        found = [
            claim
            for inner in item.walk()
            for claim in claim_store.on(loaded, inner)
            if claim_store.state(claim) != "done"
        ]
    if any(claim["agent"] != caller.agent for claim in found):
        caller.require(plan.project, "assign")
    claim_store.release(found)
    return found


def _id_of(claim: Json) -> str:
    if "/" not in claim["session"]:
        return str(claim["item"])
    owner, _, bugfix = claim["session"].split("/")
    return f"{owner.partition('_')[0]}/bugfix/{bugfix.partition('_')[0]}/{claim['item']}"


def _listing(plan: Plan, claim_store: ClaimStore, released: list[Json]) -> Claims:
    display_path = [
        Claim(
            _id_of(claim),
            claim["title"],
            claim["agent"],
            state,
            claim["since"],
            claim_store.last_active(claim),
            claim.get("folder"),
            claim.get("remote"),
        )
        for claim in claim_store.claims
        if (state := claim_store.state(claim)) != "done"
    ]
    files = {name: (role, AgentFiles(plan.project, name)) for name, role in known_agents(plan.project).items()}
    agents = [
        Agent(name, role, timestamp(datetime.fromtimestamp(own.last_active, UTC)), own.refusals)
        for name, (role, own) in files.items()
    ]
    return Claims(display_path, agents, [_id_of(claim) for claim in released])
