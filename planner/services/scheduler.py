"""Which subtask a caller should work on."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from planner.core.backlog.dependencies import find_loops, loop_error
from planner.core.backlog.queue import Queue, build_queue
from planner.core.backlog.status import CLOSED, FAILED
from planner.core.backlog.tree import Item, Json
from planner.errors import PlannerError
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.loading.plan import LoadedSession, Plan
from planner.services.results.items import ItemView, view_item


@dataclass
class Blocked:
    id: str
    title: str
    reason: str
    by: list[str]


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


class Choice:
    def __init__(
        self,
        loaded: LoadedSession,
        claim_store: ClaimStore,
        caller: Caller,
        within: Item | None = None,
        retry: bool = False,
    ) -> None:
        self._loaded, self._claim_store, self._caller, self._retry = loaded, claim_store, caller, retry
        self._result = Next("done", None, loaded.session.key)
        bugfixes = loaded.plan.open_bugfixes(self._result.warnings) if loaded.is_current and not within else []
        self._queues = {source: build_queue(source.backlog, within) for source in (*bugfixes, loaded)}

    def make(self, claim: bool = False, everything: bool = False) -> Next:
        result = self._result
        result.warnings += [loop_error(loop).message for loop in find_loops(self._loaded.backlog)]
        offered = self._offered(claim)
        if not offered:
            result.blocked += [blocked for source, queue in self._queues.items() for blocked in _blocked(source, queue)]
            result.unplanned = [self._loaded.id_of(item) for item in self._queues[self._loaded].unplanned]
            is_unplanned = result.unplanned or not self._loaded.backlog.phases
            result.state = "blocked" if result.blocked else "unplanned" if is_unplanned else "done"
            return result
        source, item = offered[0]
        result.state, result.item, result.blocked = "ready", view_item(source, item), []
        result.items = [view_item(*entry) for entry in offered] if everything else []
        held = self._claim_store.holder(source, item)
        if claim and not (held and held.get("remote") == (self._claim_store.remote or held.get("remote"))):
            expired = (
                other for other in self._claim_store.on(source, item) if self._claim_store.state(other) == "expired"
            )
            result.warnings += [
                f"The claim of {other['agent']} expired. `planner show {result.item.id}` says how far it got."
                for other in expired
            ]
            held = self._claim_store.take(source, item, self._caller.name)
        result.claimed_by = held["agent"] if held else None
        if item.status == FAILED:
            from planner.services.loading.history import full_ledger

            result.last_error = full_ledger(source).of(item).error
        return result

    def _offered(self, claim: bool) -> list[tuple[LoadedSession, Item]]:
        own, free = [], []
        for source, queue in self._queues.items():
            failed = [item for item in queue.stuck if item.status == FAILED] if self._retry else []
            for item in failed + queue.ready:
                held = self._claim_store.holder(source, item) or (
                    self._finished_unseen(source, item) if claim else None
                )
                if not held:
                    free.append((source, item))
                elif (
                    held["agent"] == self._caller.agent and "finished" not in held and self._claim_store.is_local(held)
                ):
                    own.append((source, item))
                else:
                    reason = (
                        f"was finished by {held['agent']}, and waits to be merged"
                        if "finished" in held
                        else f"is held by {held['agent']}"
                    )
                    self._result.blocked.append(Blocked(source.id_of(item), item.title, reason, []))
        return own + free

    def _finished_unseen(self, source: LoadedSession, item: Item) -> Json | None:
        """An agent can die between finishing its work and saying so here. Its worktree's plan knows."""
        for claim in self._claim_store.on(source, item):
            if "finished" not in claim and claim["place"] != self._claim_store.place and "folder" in claim:
                with suppress(PlannerError):
                    theirs = Plan.at(claim["folder"]).open(claim["session"])
                    if theirs.backlog.find(item.id).status in CLOSED:
                        from planner.store.journal import read_tail

                        claim["finished"] = (read_tail(theirs.session).last or {}).get("id", "unknown")
                        return claim
        return None


def _blocked(loaded: LoadedSession, queue: Queue) -> list[Blocked]:
    stuck = [
        Blocked(loaded.id_of(item), item.title, "has Failed" if item.status == FAILED else f"is '{item.status}'", [])
        for item in queue.stuck
    ]
    waiting = {item: [loaded.id_of(blocker) for blocker in blockers] for item, blockers in queue.waiting.items()}
    return stuck + [
        Blocked(loaded.id_of(item), item.title, f"waits for {', '.join(by)}", by) for item, by in waiting.items()
    ]
