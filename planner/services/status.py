"""Where a plan stands, as `status` and the page tell it."""

from dataclasses import dataclass, field

from planner.core.backlog.order import USUAL_HANDLING
from planner.core.backlog.progress import Progress, measure
from planner.core.backlog.status import CLOSED, COMPLETE, FAILED, IN_PROGRESS, STATUSES
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.load.drift import check_drift
from planner.services.load.plan import LoadedSession
from planner.services.proof.status_warnings import proof_warnings
from planner.services.results.item_views import Branch, view_branch
from planner.services.scheduler import Next, Scheduler
from planner.store.project import Location

_FEWEST_POINTS = 0.01  # dividing by less gives no estimate worth having, and can overflow


@dataclass
class StatusEntry:
    id: str
    title: str
    remark: str | None  # who has it, why it failed, or why it is on hold
    answer_with: str | None = None  # the command that answers its question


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
    in_progress: list[StatusEntry] = field(default_factory=list)
    failed: list[StatusEntry] = field(default_factory=list)
    on_hold: list[StatusEntry] = field(default_factory=list)
    manual: list[StatusEntry] = field(default_factory=list)  # open work that only a person may do
    open_bugs: list[StatusEntry] = field(default_factory=list)  # the open subtasks of `open_bugfixes`


def status_of(loaded: LoadedSession, caller: Caller, prd: Location | None = None) -> Status:
    claims = ClaimStore(loaded.plan)
    scheduler = Scheduler(loaded, claims, caller)
    upcoming = scheduler.peek()
    warnings = list(upcoming.warnings)
    upcoming.drift = loaded.is_current and check_drift(loaded.session, warnings, prd)
    subtasks = loaded.backlog.subtasks()
    warnings += [
        f"{loaded.id_of(item)} has the unknown status '{item.status}', which counts as unfinished."
        for item in subtasks
        if item.status not in STATUSES
    ]
    warnings += proof_warnings(loaded)
    bugfixes = loaded.plan.open_bugfixes([]) if loaded.is_current else []
    status = Status(
        session=loaded.session.key,
        current=loaded.is_current,
        drift=upcoming.drift,
        progress=measure(subtasks),
        tree=[view_branch(loaded, phase) for phase in loaded.backlog.phases],
        open_bugfixes=[bugfix.label for bugfix in bugfixes],
        next=upcoming,
        warnings=warnings,
        tokens_used=0,
        tokens_remaining=None,
        on_hold=[
            StatusEntry(entry.id, entry.title, entry.reason.removeprefix("is "), entry.answer_with)
            for entry in scheduler.on_hold()
        ],
    )
    if any(carried.journal.counts_tokens() for carried in loaded.carried_sessions):  # else the replay can be spared
        status.warnings += loaded.journal_warnings()
        status.tokens_used = sum(history.tokens for history in loaded.ledger.histories)
        status.tokens_remaining = _tokens_remaining(loaded)
    for source in (*bugfixes, loaded):
        _list_open_work(source, claims, status)
    return status


def _list_open_work(source: LoadedSession, claims: ClaimStore, status: Status) -> None:
    handling = source.handling()
    for item in source.backlog.subtasks():
        if item.status in CLOSED:
            continue
        name, claim = source.id_of(item), claims.holder(source, item)
        if item.status == FAILED:
            status.failed.append(StatusEntry(name, item.title, source.ledger.of(item).error))
        elif claim or item.status in IN_PROGRESS:
            status.in_progress.append(StatusEntry(name, item.title, claim.agent if claim else None))
        if handling.get(item, USUAL_HANDLING).is_manual:
            status.manual.append(StatusEntry(name, item.title, None))
        if source.session.owner:
            status.open_bugs.append(StatusEntry(name, item.title, None))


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
