"""`status`: where the plan stands."""

from dataclasses import dataclass

from planner.core.backlog.progress import Progress, measure
from planner.core.backlog.status import CLOSED, COMPLETE, STATUSES
from planner.core.protection import HISTORY
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.loading.drift import check_drift
from planner.services.loading.history import carried_sessions, full_ledger
from planner.services.loading.plan import LoadedSession, Plan, SessionName
from planner.services.results.items import Branch, view_branch
from planner.services.scheduler import Choice, Next
from planner.store.project import Location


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


def status(project: Location | None = None, *, session: SessionName = None, prd: Location | None = None) -> Status:
    """Progress by count and points, the tree, whether the PRD has moved on, and what is next."""
    plan = Plan.at(project)
    loaded = plan.open(session)
    upcoming = Choice(loaded, ClaimStore(plan), Caller()).make()
    warnings = list(upcoming.warnings)
    upcoming.drift = loaded.is_current and check_drift(loaded.session, warnings, prd)
    subtasks = loaded.backlog.subtasks()
    warnings += [
        f"{loaded.id_of(item)} has the unknown status '{item.status}', which counts as unfinished."
        for item in subtasks
        if item.status not in STATUSES
    ]
    bugfixes = [bugfix.prefix[:-1] for bugfix in plan.open_bugfixes([])] if loaded.is_current else []
    tree = [view_branch(loaded, phase) for phase in loaded.backlog.phases]
    return Status(
        loaded.session.key,
        loaded.is_current,
        upcoming.drift,
        measure(subtasks),
        tree,
        bugfixes,
        upcoming,
        warnings,
        *_tokens(loaded),
    )


def _tokens(loaded: LoadedSession) -> tuple[int, int | None]:
    disk = loaded.plan.project.disk
    if not any(
        b'"tokens":' in (disk.read_if_there(session.path / HISTORY) or b"") for session in carried_sessions(loaded)
    ):
        return 0, None
    ledger = full_ledger(loaded)
    spent = {item: ledger.of(item).tokens for item in loaded.backlog.subtasks()}
    counted = [item for item, tokens in spent.items() if tokens and item.status == COMPLETE]
    used = sum(memory.tokens for memory in ledger.memories)
    if not (points := sum(item.points for item in counted)):
        return used, None
    rate = sum(spent[item] for item in counted) / points
    return used, round(
        sum(max(rate * item.points - tokens, 0) for item, tokens in spent.items() if item.status not in CLOSED)
    )
