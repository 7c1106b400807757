"""`status`: where the plan stands."""

from dataclasses import dataclass

from planner.core.backlog.progress import Progress, measure
from planner.core.backlog.status import CLOSED, COMPLETE, STATUSES
from planner.core.protection import HISTORY
from planner.services.caller import Caller
from planner.services.claims import Book
from planner.services.loading.drift import check_drift
from planner.services.loading.history import carried_sessions, full_ledger
from planner.services.loading.plan import Opened, Plan, SessionName
from planner.services.results.items import Branch, branch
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
    opened = plan.open(session)
    upcoming = Choice(opened, Book(plan), Caller()).make()
    warnings = list(upcoming.warnings)
    upcoming.drift = opened.is_current and check_drift(opened.session, warnings, prd)
    subtasks = opened.backlog.subtasks()
    warnings += [
        f"{opened.id_of(item)} has the unknown status '{item.status}', which counts as unfinished."
        for item in subtasks
        if item.status not in STATUSES
    ]
    bugfixes = [bugfix.prefix[:-1] for bugfix in plan.open_bugfixes([])] if opened.is_current else []
    tree = [branch(opened, phase) for phase in opened.backlog.phases]
    return Status(
        opened.session.key,
        opened.is_current,
        upcoming.drift,
        measure(subtasks),
        tree,
        bugfixes,
        upcoming,
        warnings,
        *_tokens(opened),
    )


def _tokens(opened: Opened) -> tuple[int, int | None]:
    disk = opened.plan.project.disk
    if not any(
        b'"tokens":' in (disk.read_if_there(session.path / HISTORY) or b"") for session in carried_sessions(opened)
    ):
        return 0, None
    ledger = full_ledger(opened)
    spent = {item: ledger.of(item).tokens for item in opened.backlog.subtasks()}
    counted = [item for item, tokens in spent.items() if tokens and item.status == COMPLETE]
    used = sum(memory.tokens for memory in ledger.memories)
    if not (points := sum(item.points for item in counted)):
        return used, None
    rate = sum(spent[item] for item in counted) / points
    return used, round(
        sum(max(rate * item.points - tokens, 0) for item, tokens in spent.items() if item.status not in CLOSED)
    )
