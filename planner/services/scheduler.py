"""Which subtask a caller should work on."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from planner.core.backlog.dependencies import Dependencies, loop_errors
from planner.core.backlog.order import BLOCKED, USUAL_HANDLING, answer_command, hold_in_words
from planner.core.backlog.queue import Queue, build_queue
from planner.core.backlog.status import CLOSED, FAILED
from planner.core.backlog.tree import Item
from planner.core.claims import EXPIRED, StoredClaim
from planner.core.first_few import listing
from planner.errors import PlannerError
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.load.plan import LoadedSession, Plan
from planner.services.recovery.loss_check import losses_in_git
from planner.services.results.item_views import ItemView, view_item


@dataclass
class Blocked:
    id: str
    title: str
    reason: str
    by: list[str]
    answer_with: str | None = None  # the command that answers its question


@dataclass
class Next:
    state: Literal["ready", "done", "blocked", "unplanned"]
    item: ItemView | None
    session: str
    drift: bool = False
    claimed_by: str | None = None
    last_error: str | None = None
    items: list[ItemView] = field(default_factory=list)  # with `all`
    blocked: list[Blocked] = field(default_factory=list)
    unplanned: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    blocked_by: list[str] = field(default_factory=list)  # for work that was started ahead of these, with --force


class _Candidate(NamedTuple):
    source: LoadedSession  # the session, or one of its bugfixes
    item: Item


class Scheduler:
    """Picks a caller's subtask.

    Their own work comes first, then open bugfixes, then the session's work by phase, priority and order.
    """

    def __init__(
        self,
        loaded: LoadedSession,
        claims: ClaimStore,
        caller: Caller,
        *,
        scope: Item | None = None,
        retry: bool = False,
    ) -> None:
        self._loaded, self._claims, self._caller, self._retry = loaded, claims, caller, retry
        self._warnings: list[str] = []
        bugfixes = []
        if loaded.is_current and not scope:
            bugfixes = loaded.plan.readable_bugfixes(self._warnings)
        open_bugfixes = [bugfix for bugfix in bugfixes if bugfix.has_open_work]
        self._handling = {source: source.handling() for source in (*open_bugfixes, loaded)}
        self._queues = {source: build_queue(source.backlog, scope, said) for source, said in self._handling.items()}
        self._warnings += [error.message for error in loop_errors(loaded.backlog)]
        self._vanished = [source.backlog.full_id(name) for source in (loaded, *bugfixes) for name in source.vanished]
        if loaded.is_current:
            self._warnings += losses_in_git(loaded.session, is_done=False).values()
        if self._vanished:
            self._warnings.append(
                f"{listing(self._vanished)} vanished from tasks.json. `planner restore` brings that back; "
                "`planner restore --accept` lets it go."
            )

    def peek(self, *, list_all: bool = False) -> Next:
        available, held = self._sort_candidates(self._claims.holder)
        if not available:
            return self._nothing_to_give(held)
        result = self._offer(available[0])
        if list_all:
            result.items = [view_item(source, item) for source, item in available]
        return result

    def claim(self, remote: str | None = None) -> Next:
        available, held = self._sort_candidates(self._holder_for_certain)
        if not available:
            return self._nothing_to_give(held)
        source, item = available[0]
        expired = [claim for claim in self._claims.on(source, item) if self._claims.state(claim) == EXPIRED]
        own = self._claims.holder(source, item)
        if not own or _is_unknown_to(remote, own):
            self._claims.take(source, item, self._caller.name_in(source.plan.project), remote)
        result = self._offer(available[0])
        for claim in expired:
            result.warnings.append(
                f"The claim of {claim.agent} expired. `planner show {source.id_of(item)}` says how far it got."
            )
        return result

    def on_hold(self) -> list[Blocked]:
        held = []
        for source, queue in self._queues.items():
            for item in queue.on_hold:
                name, handling = source.id_of(item), self._handling[source][item]
                answer_with = answer_command(name) if handling.hold == BLOCKED else None
                held.append(Blocked(name, item.title, hold_in_words(handling), [], answer_with))
        return held

    def _sort_candidates(
        self, holder: Callable[[LoadedSession, Item], StoredClaim | None]
    ) -> tuple[list[_Candidate], list[Blocked]]:
        """What the caller may have, and what others hold."""
        own, free, held = [], [], []
        for source, queue in self._queues.items():
            failed = [item for item in queue.stuck if self._retry and item.status == FAILED]
            for item in failed + queue.ready:
                claim = holder(source, item)
                if not self._caller.is_a_person and self._handling[source].get(item, USUAL_HANDLING).is_manual:
                    held.append(Blocked(source.id_of(item), item.title, "is for a person", []))
                elif not claim:
                    free.append(_Candidate(source, item))
                elif claim.finished:
                    reason = f"was finished by {claim.agent}, and waits to be merged"
                    held.append(Blocked(source.id_of(item), item.title, reason, []))
                elif claim.agent == self._caller.agent and self._claims.is_local(claim):
                    own.append(_Candidate(source, item))
                else:
                    held.append(Blocked(source.id_of(item), item.title, f"is held by {claim.agent}", []))
        return own + free, held

    def _holder_for_certain(self, source: LoadedSession, item: Item) -> StoredClaim | None:
        return self._claims.holder(source, item) or self._finished_unseen(source, item)

    def _finished_unseen(self, source: LoadedSession, item: Item) -> StoredClaim | None:
        """Look in the holder's worktree, since an agent can die between finishing its work and saying so here."""
        for claim in self._claims.unfinished_on(source, item):
            if claim.place == self._claims.place or not claim.folder:
                continue
            with suppress(PlannerError):
                theirs = Plan.at(claim.folder).open(claim.session)
                if theirs.backlog.find(claim.item.id).status in CLOSED:
                    last = theirs.session.journal.read_tail().last
                    finished = claim._replace(finished=last.id if last else "unknown")
                    self._claims.release([claim])
                    self._claims.add(finished)
                    return finished
        return None

    def _offer(self, candidate: _Candidate) -> Next:
        source, item = candidate
        result = Next("ready", view_item(source, item), self._loaded.session.key, warnings=list(self._warnings))
        if claim := self._claims.holder(source, item):
            result.claimed_by = claim.agent
        if item.status == FAILED:
            result.last_error = source.ledger.of(item).error
        result.blocked_by = [source.id_of(blocker) for blocker in Dependencies(source.backlog).blockers(item)]
        return result

    def _nothing_to_give(self, held: list[Blocked]) -> Next:
        result = Next("done", None, self._loaded.session.key, warnings=list(self._warnings))
        result.blocked = held + self.on_hold()
        for source, queue in self._queues.items():
            result.blocked += _blocked(source, queue)
        result.blocked += [Blocked(name, "", "has vanished from tasks.json", []) for name in self._vanished]
        result.unplanned = [self._loaded.id_of(item) for item in self._queues[self._loaded].unplanned]
        if result.blocked:
            result.state = "blocked"
        elif result.unplanned or not self._loaded.backlog.phases:
            result.state = "unplanned"
        elif self._loaded.is_current:
            self._block_for_losses(result)
        return result

    def _block_for_losses(self, result: Next) -> None:
        """Call the plan blocked, and not done, while it lacks changes that git has."""
        if losses := losses_in_git(self._loaded.session, is_done=True):
            result.state = "blocked"
            result.blocked = [Blocked(path, "", "has lost changes", []) for path in losses]
            result.warnings = list(dict.fromkeys([*result.warnings, *losses.values()]))


def _is_unknown_to(remote: str | None, claim: StoredClaim) -> bool:
    return bool(remote) and claim.remote != remote


def _blocked(loaded: LoadedSession, queue: Queue) -> list[Blocked]:
    blocked = []
    for item in queue.stuck:
        reason = "has Failed" if item.status == FAILED else f"is '{item.status}'"
        blocked.append(Blocked(loaded.id_of(item), item.title, reason, []))
    for item, blockers in queue.waiting.items():
        names = [loaded.id_of(blocker) for blocker in blockers]
        blocked.append(Blocked(loaded.id_of(item), item.title, f"waits for {', '.join(names)}", names))
    return blocked
