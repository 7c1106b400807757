"""`status`: where the plan stands."""

from dataclasses import dataclass, field

from planner.core.backlog.progress import Progress, measure
from planner.core.backlog.status import CLOSED, COMPLETE, FAILED, IN_PROGRESS, STATUSES
from planner.core.backlog.tree import Item
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.loading.drift import check_drift
from planner.services.loading.plan import Plan, SessionName
from planner.services.loading.session import LoadedSession
from planner.services.results.items import Branch, view_branch
from planner.services.scheduler import Next, Scheduler
from planner.store.project import Location

_FEWEST_POINTS = 0.01  # dividing by less gives no estimate worth having, and can overflow


@dataclass
class Standing:
    id: str
    title: str
    remark: str | None  # who has it, why it failed, or why it is on hold


@dataclass
class Status:
    session: str
    current: bool
    drift: bool
    progress: Progress
    tree: list[Branch]
    open_bugfixes: list[str]
    next: Next
    warnings: list[str]
    tokens_used: int
    tokens_remaining: int | None  # an estimate, once finished work has counts
    in_progress: list[Standing] = field(default_factory=list)
    failed: list[Standing] = field(default_factory=list)
    on_hold: list[Standing] = field(default_factory=list)


def status(
    project: Location | None = None,
    *,
    session: SessionName = None,
    prd: Location | None = None,
    agent: str | None = None,
    automated: bool = False,
) -> Status:
    """Progress by count and points, the tree, whether the PRD has moved on, and what is next for `agent`."""
    plan = Plan.at(project)
    loaded = plan.open(session)
    claims = ClaimStore(plan)
    scheduler = Scheduler(loaded, claims, Caller(agent, automated=automated))
    upcoming = scheduler.peek()
    warnings = list(upcoming.warnings)
    upcoming.drift = loaded.is_current and check_drift(loaded.session, warnings, prd)
    subtasks = loaded.backlog.subtasks()
    warnings += [
        f"{loaded.id_of(item)} has the unknown status '{item.status}', which counts as unfinished."
        for item in subtasks
        if item.status not in STATUSES
    ]
    bugfixes = [bugfix.label for bugfix in plan.open_bugfixes([])] if loaded.is_current else []
    tree = [view_branch(loaded, phase) for phase in loaded.backlog.phases]
    has_counts = any(carried.journal.counts_tokens() for carried in loaded.carried_sessions)
    return Status(
        session=loaded.session.key,
        current=loaded.is_current,
        drift=upcoming.drift,
        progress=measure(subtasks),
        tree=tree,
        open_bugfixes=bugfixes,
        next=upcoming,
        warnings=warnings + loaded.journal_warnings() if has_counts else warnings,
        tokens_used=sum(history.tokens for history in loaded.ledger.histories) if has_counts else 0,
        tokens_remaining=_tokens_remaining(loaded) if has_counts else None,
        in_progress=[_with_holder(loaded, item, claims) for item in subtasks if item.status in IN_PROGRESS],
        failed=[
            Standing(loaded.id_of(item), item.title, loaded.ledger.of(item).error)
            for item in subtasks
            if item.status == FAILED
        ],
        on_hold=[Standing(entry.id, entry.title, entry.reason.removeprefix("is ")) for entry in scheduler.on_hold()],
    )


def _with_holder(loaded: LoadedSession, item: Item, claims: ClaimStore) -> Standing:
    claim = claims.holder(loaded, item)
    return Standing(loaded.id_of(item), item.title, claim.agent if claim else None)


def _tokens_remaining(loaded: LoadedSession) -> int | None:
    """From the tokens per point of the finished work that has a count."""
    spent = {item: loaded.ledger.of(item).tokens for item in loaded.backlog.subtasks()}
    counted = [item for item, tokens in spent.items() if tokens and item.status == COMPLETE]
    points = sum(item.points for item in counted)
    if points < _FEWEST_POINTS:
        return None
    rate = sum(spent[item] for item in counted) / points
    return round(
        sum(max(rate * item.points - tokens, 0) for item, tokens in spent.items() if item.status not in CLOSED)
    )
