"""The claims that bear on one worktree: its repository's and, if a remote is named, other clones'."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from planner.core.backlog.changes import Mention, Placement, changes_to
from planner.core.backlog.status import CLOSED, FAILED, PLANNED
from planner.core.backlog.tree import Item
from planner.core.claims import DONE, EXPIRED, HELD, UNMERGED, StoredClaim
from planner.errors import PlannerError, SessionFileError
from planner.services.load.plan import LoadedSession, Plan
from planner.store.clock import timestamp
from planner.store.local.agents import AgentFiles
from planner.store.local.claims import ClaimsFile, read_claims, write_claims
from planner.store.session import Session

if TYPE_CHECKING:
    from planner.core.journal.records import Record

T = TypeVar("T")
_FINISHED_KEPT, _FINISHED_KEPT_ALONE = 5000, 100
_SWAPS = 40


class ClaimStore:
    """The claims, by item. Changes stay in memory until a transaction saves them."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._project = plan, plan.project
        self._as_read = self._on_disk = read_claims(plan.project)
        worktree = plan.project.repository.worktree if plan.project.repository else ""
        self.place = f"{self._as_read.clone}/{worktree}"
        self.has_new_claim = False
        self._sessions: dict[str, Session] = {}
        self._load(self._as_read.claims)

    def _load(self, claims: list[StoredClaim]) -> None:
        self._by_id: dict[str, list[StoredClaim]] = {}
        self._ids_by_identity: dict[str | None, set[str]] = {}
        self._may_hold_work = False
        for claim in claims:
            self.add(claim)

    def add(self, claim: StoredClaim) -> None:
        self._by_id.setdefault(claim.item.id, []).append(claim)
        self._ids_by_identity.setdefault(claim.item.identity, set()).add(claim.item.id)
        if not claim.finished or claim.place != self.place:
            self._may_hold_work = True

    def release(self, claims: list[StoredClaim]) -> None:
        for claim in claims:
            self._by_id[claim.item.id].remove(claim)

    @property
    def claims(self) -> list[StoredClaim]:
        return [claim for claims in self._by_id.values() for claim in claims]

    def is_local(self, claim: StoredClaim) -> bool:
        return claim.place.startswith(f"{self._as_read.clone}/")

    def on(self, loaded: LoadedSession, item: Item) -> list[StoredClaim]:
        """All the claims on an item, whatever their state."""
        if not self._by_id:
            return []
        identities = loaded.identify()[item].identities
        ids = {item.id}.union(*(self._ids_by_identity.get(identity, ()) for identity in identities))
        candidates = [claim for item_id in sorted(ids) for claim in self._by_id.get(item_id, ())]
        return [
            claim
            for claim in candidates
            if claim.item.identity in identities or claim.is_on_namesake(item, loaded.session.key, self._plan.sessions)
        ]

    def unfinished_on(self, loaded: LoadedSession, item: Item) -> list[StoredClaim]:
        if not self._may_hold_work:
            return []
        return [claim for claim in self.on(loaded, item) if not claim.finished]

    def holder(self, loaded: LoadedSession, item: Item) -> StoredClaim | None:
        """The claim that keeps an item from being handed out, if one does."""
        if not self._may_hold_work:
            return None  # which spares `next` the items' identities
        for claim in self.on(loaded, item):
            if self.state(claim) in (HELD, UNMERGED):
                return claim
        return None

    def last_active(self, claim: StoredClaim) -> str:
        """When a claim's holder was last heard of. Any activity in this repository counts."""
        if not self.is_local(claim):
            return claim.active
        seen = AgentFiles(self._project, claim.agent).last_active
        return max(claim.active, timestamp(datetime.fromtimestamp(seen, UTC)))

    @cached_property
    def _expiry(self) -> str:
        return timestamp(datetime.now(UTC) - timedelta(minutes=self._project.settings.claim_minutes))

    def state(self, claim: StoredClaim) -> str:
        if not claim.finished:
            return HELD if self.last_active(claim) > self._expiry else EXPIRED
        if claim.place == self.place:
            return DONE
        session = self._sessions.setdefault(claim.session, Session.from_key(self._project, claim.session))
        with suppress(SessionFileError):
            if session.journal.has_record(claim.finished):
                return DONE
        return UNMERGED

    def take(
        self, loaded: LoadedSession, item: Item, agent: str, remote: str | None = None, finished: str | None = None
    ) -> StoredClaim:
        loaded.identify()
        self.release(self.on(loaded, item))
        now = timestamp()
        claim = StoredClaim(
            item=item.as_mention(),
            session=loaded.session.key,
            earlier=self._plan.names[-6:-1],
            agent=agent,
            place=self.place,
            since=now,
            active=now,
            folder=str(self._project.root),
            remote=remote or None,
            finished=finished,
        )
        self.add(claim)
        if not finished:
            self.has_new_claim = True
        return claim

    def follow(self, loaded: LoadedSession, record: "Record") -> None:
        """Bring the claims in line with a change that was just made."""
        removed = [change.item for change in record.changes if isinstance(change, Placement) and not change.is_added]
        for mention in removed:
            self.release(
                [claim for claim in self._by_id.get(mention.id, ()) if self._is_own_on(claim, mention, loaded)]
            )
        for change in changes_to("status", record.changes):
            item = loaded.backlog.items.get(change.item.id)
            if item and item.is_subtask:
                self._follow_status(loaded, item, record)
        for held in (loaded.backlog.items[change.item.id] for change in record.handling if change.hold):
            self.release(self.unfinished_on(loaded, held))

    def _is_own_on(self, claim: StoredClaim, mention: Mention, loaded: LoadedSession) -> bool:
        """Whether it is this worktree's claim on an item that was removed. Another worktree still has the item."""
        if claim.place != self.place:
            return False
        if claim.item.identity:
            return claim.item.identity == mention.identity
        return claim.is_in_bugfix == bool(loaded.session.owner) and claim.item.title == mention.title

    def _follow_status(self, loaded: LoadedSession, item: Item, record: "Record") -> None:
        claims = self.on(loaded, item)
        if item.status in CLOSED and self._project.repository:
            remotes = [claim.remote for claim in claims if claim.remote and self.is_local(claim)]
            remote = remotes[0] if remotes else None
            self.take(loaded, item, record.actor, remote, finished=record.id)
        elif item.status in (*CLOSED, FAILED, PLANNED):
            self.release(claims)
        else:
            self.release([claim for claim in claims if claim.finished])

    def save(self) -> None:
        own = [claim for claim in self.claims if self.is_local(claim)]
        unfinished = [claim for claim in own if not claim.finished]
        finished = sorted((claim for claim in own if claim.finished), key=lambda claim: claim.since)
        kept = _FINISHED_KEPT if self._are_shared(own) else _FINISHED_KEPT_ALONE
        self._write(self._as_read._replace(claims=unfinished + finished[-kept:]))

    def _are_shared(self, claims: list[StoredClaim]) -> bool:
        """Whether another worktree or clone may read them."""
        repository = self._project.repository
        if repository and (repository.common / "worktrees").exists():
            return True
        return any(claim.remote for claim in claims)

    def revert(self) -> None:
        self._write(self._as_read)

    def _write(self, file: ClaimsFile) -> None:
        if file != self._on_disk:
            write_claims(self._project, file)
            self._on_disk = file

    def in_step_with(self, remote: str | None, decide: Callable[[], T], *, publish: bool = True) -> T:
        """Decide with the remote's claims in view, and decide again until no other clone has come between."""
        if not remote:
            return decide()
        from planner.store.remote_claims import RemoteClaims

        shared = RemoteClaims(self._project, remote)
        own = [claim for claim in self.claims if self.is_local(claim)]
        for _ in range(_SWAPS):
            found = shared.read()
            self._load(_not_taken_away(own, found, remote) + [claim for claim in found if not self.is_local(claim)])
            result = decide()
            wanted = _in_order(self._for_remote(remote))
            needs_swap = publish and wanted != _in_order(found)
            if not needs_swap or shared.swap(wanted[-_FINISHED_KEPT:]):
                return result
        message = f"Others kept changing the claims in {remote}."
        raise PlannerError("remote-busy", message, "Nothing was claimed. Try again.")

    def _for_remote(self, remote: str) -> list[StoredClaim]:
        """The claims as a remote is to hold them."""
        shared = []
        for claim in self.claims:
            if claim.remote == remote or not self.is_local(claim):
                active = claim.active if claim.finished else self.last_active(claim)
                shared.append(claim._replace(folder=None, active=active))
        return shared


def _not_taken_away(own: list[StoredClaim], found: list[StoredClaim], remote: str) -> list[StoredClaim]:
    """Leave out each claim of ours that the remote no longer has. Another clone released it or took it over."""
    there = {(claim.item.id, claim.since) for claim in found}
    kept = []
    for claim in own:
        belongs_there = claim.remote == remote and not claim.finished
        if not belongs_there or (claim.item.id, claim.since) in there:
            kept.append(claim)
    return kept


def _in_order(claims: list[StoredClaim]) -> list[StoredClaim]:
    return sorted(claims, key=lambda claim: (not claim.finished, claim.since, claim.item.id))
