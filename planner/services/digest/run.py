"""The digest of the last run, from its report and the plan as it stands."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from planner.core.backlog.order import USUAL_HANDLING
from planner.core.backlog.status import CLOSED, COMPLETE, FAILED
from planner.core.backlog.tree import Item
from planner.core.journal.turns import RecordedTurn
from planner.services.digest.needs import Need, needs_of
from planner.services.load.plan import LoadedSession, Plan
from planner.services.results.proof import Proof, Proofs
from planner.store.clock import local_time, timestamp
from planner.store.local.run_report import RunReport, Wait, is_asked_to_stop

State = Literal["running", "waiting", "stopped", "died"]


@dataclass
class Landed:
    id: str
    title: str
    commit: str | None
    state: str  # these three are from its proof
    evidence: list[str]
    tests: list[str]
    agent: str  # builder or fallback
    last_words: str


@dataclass
class WaitView:
    agent: str
    reason: str
    began: str
    seconds: float


@dataclass
class Digest:
    state: State
    stopped: str | None  # as `run` gives it, or "error"
    reason: str
    began: str
    seconds: float
    needs: list[Need]
    landed: list[Landed]
    left: list[str]  # the open subtasks that need no person: those under way, waiting or not begun
    waits: list[WaitView]
    tokens: int
    cost: float
    warnings: list[str]


def digest_of(plan: Plan, report: RunReport, proofs_of: Callable[[LoadedSession], Proofs] = Proofs) -> Digest:
    """`proofs_of` lets a caller share the proofs that it has worked out already."""
    now, state, reason = report.updated, state_of(report), report.reason
    if state in ("running", "waiting"):
        now = time.time()
    if state == "running" and is_asked_to_stop(plan.project, report):
        reason = "It was asked to stop, and starts no more work."
    if state == "waiting":
        wait = report.waits[-1]
        reason = f"{wait.reason.rstrip('.')}. It is tried again at {local_time(wait.until)}."
    landed = _landed_in(plan, report.id, proofs_of)
    return Digest(
        state=state,
        stopped=report.stopped or None,
        reason=reason,
        began=_timestamp(report.began),
        seconds=round(now - report.began, 1),
        needs=needs_of(plan, landed),
        landed=[_view_landed(*own) for own in landed],
        left=_left_for_agents(plan),
        waits=[_view_wait(wait, now) for wait in report.waits],
        tokens=report.tokens,
        cost=report.cost,
        warnings=list(report.warnings),
    )


def state_of(report: RunReport) -> State:
    if report.stopped:
        return "stopped"
    if not report.is_alive:
        return "died"
    if report.waits and report.waits[-1].until > time.time():
        return "waiting"
    return "running"


def _landed_in(
    plan: Plan, run_id: str, proofs_of: Callable[[LoadedSession], Proofs]
) -> list[tuple[LoadedSession, Item, Proof]]:
    """In the order in which it landed, without what has been reopened since."""
    found = {}
    for source in (plan.open(), *plan.readable_bugfixes([])):
        proofs = proofs_of(source)
        for item in source.backlog.subtasks():
            finish = source.ledger.of(item).finished_by
            if item.status != COMPLETE or not finish:
                continue
            if finish.turn and finish.turn.run == run_id:
                found[finish.position] = source, item, proofs.of(item)
    return [found[position] for position in sorted(found)]


def _view_landed(source: LoadedSession, item: Item, proof: Proof) -> Landed:
    finish = source.ledger.of(item).finished_by
    turn = finish.turn if finish and finish.turn else RecordedTurn()
    return Landed(
        id=source.id_of(item),
        title=item.title,
        commit=proof.commits[-1] if proof.commits else None,
        state=proof.state,
        evidence=proof.evidence,
        tests=proof.tests,
        agent=turn.agent,
        last_words=turn.last_words,
    )


def _left_for_agents(plan: Plan) -> list[str]:
    left = []
    for source in (*plan.open_bugfixes([]), plan.open()):
        handlings = source.handling()
        for item in source.backlog.subtasks():
            handling = handlings.get(item, USUAL_HANDLING)
            if item.status not in (*CLOSED, FAILED) and not handling.hold and not handling.is_manual:
                left.append(source.id_of(item))
    return left


def _view_wait(wait: Wait, now: float) -> WaitView:
    return WaitView(wait.agent, wait.reason, _timestamp(wait.began), round(max(min(wait.until, now) - wait.began, 0)))


def _timestamp(unix_seconds: float) -> str:
    return timestamp(datetime.fromtimestamp(unix_seconds, UTC))
