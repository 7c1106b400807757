"""The claims that bear on one worktree: its repository's and, if a remote is named, other clones'."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TypeVar

from planner.core.backlog.status import CLOSED, FAILED, PLANNED, read_status
from planner.core.backlog.tree import Item, Json
from planner.core.claims import are_claims, is_same_item
from planner.core.protection import HISTORY
from planner.errors import PlannerError
from planner.services.loading.plan import LoadedSession, Plan
from planner.store.disk import replace_file
from planner.store.journal import timestamp
from planner.store.local.agents import AgentFiles
from planner.store.local.backups import read_quietly, read_state

T = TypeVar("T")
_FINISHED_KEPT, _FINISHED_KEPT_ALONE = 5000, 100
_SWAPS = 40


class ClaimStore:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._project = plan, plan.project
        self._path = plan.project.local / "claims.json"
        state = read_state(self._path)
        self._clone = str(state.get("clone") or os.urandom(6).hex())
        self._saved = state["claims"] if are_claims(state.get("claims")) else []
        self.place = f"{self._clone}/{plan.project.repository.worktree if plan.project.repository else ''}"
        self.remote: str | None = None
        self._journals: dict[str, bytes] = {}
        self._load([])

    def _load(self, others: list[Json]) -> None:
        self._by_id: dict[str, list[Json]] = {}
        for claim in (*self._saved, *others):
            self._by_id.setdefault(claim["item"], []).append(dict(claim))

    @property
    def claims(self) -> list[Json]:
        return [claim for claims in self._by_id.values() for claim in claims]

    def is_local(self, claim: Json) -> bool:
        return bool(claim["place"].startswith(f"{self._clone}/"))

    def on(self, loaded: LoadedSession, item: Item) -> list[Json]:
        return [
            claim
            for claim in self._by_id.get(item.id, ())
            if is_same_item(claim, item, loaded.session.key, self._plan.sessions)
        ]

    def last_active(self, claim: Json) -> str:
        """A holder's activity in this repository keeps its claims alive."""
        seen = AgentFiles(self._project, claim["agent"]).last_active if self.is_local(claim) else 0
        return max(str(claim["active"]), timestamp(datetime.fromtimestamp(seen, UTC)))

    @cached_property
    def _expiry(self) -> str:
        return timestamp(datetime.now(UTC) - timedelta(minutes=self._project.settings.claim_minutes))

    def state(self, claim: Json) -> str:
        """held, expired, unmerged (finished in another place), or done."""
        if "finished" not in claim:
            return "held" if self.last_active(claim) > self._expiry else "expired"
        if claim["place"] == self.place:
            return "done"
        if claim["session"] not in self._journals:
            self._journals[claim["session"]] = read_quietly(self._project.plan / claim["session"] / HISTORY) or b""
        return "done" if str(claim["finished"]).encode() in self._journals[claim["session"]] else "unmerged"

    def holder(self, loaded: LoadedSession, item: Item) -> Json | None:
        """The claim that keeps an item from being handed out, if one does."""
        return next((claim for claim in self.on(loaded, item) if self.state(claim) in ("held", "unmerged")), None)

    def release(self, claims: list[Json]) -> None:
        for claim in claims:
            self._by_id[claim["item"]].remove(claim)

    def take(self, loaded: LoadedSession, item: Item, agent: str) -> Json:
        self.release(self.on(loaded, item))
        now = timestamp()
        claim = item.mention() | {
            "session": loaded.session.key,
            "earlier": self._plan.names[-6:-1],
            "agent": agent,
            "place": self.place,
        }
        claim |= {"since": now, "active": now, "folder": str(self._project.root)} | (
            {"remote": self.remote} if self.remote else {}
        )
        self._by_id.setdefault(item.id, []).append(claim)
        return claim

    def follow(self, loaded: LoadedSession, record: Json) -> None:
        """Bring the claims in line with a change that was just made."""
        for change in record["changes"]:
            item = loaded.backlog.items.get(change["item"])
            if change.get("field") != "status" or not item or not item.is_subtask:
                continue
            claims, status = self.on(loaded, item), read_status(change["to"])
            if status in CLOSED and self._project.repository:
                remote = next(({"remote": claim["remote"]} for claim in claims if "remote" in claim), {})
                self.take(loaded, item, record["actor"]).update(remote, finished=record["id"])
            else:
                self.release([claim for claim in claims if "finished" in claim or status in (*CLOSED, FAILED, PLANNED)])

    def save(self) -> None:
        repository = self._project.repository
        own = [claim for claim in self.claims if self.is_local(claim)]
        is_shared = bool(repository and (repository.common / "worktrees").exists()) or any(
            "remote" in claim for claim in own
        )
        finished = sorted((claim for claim in own if "finished" in claim), key=lambda claim: claim["since"])
        own = [claim for claim in own if "finished" not in claim] + finished[
            -(_FINISHED_KEPT if is_shared else _FINISHED_KEPT_ALONE) :
        ]
        if own != self._saved:
            with self._project.disk.failing("write", self._path):
                replace_file(self._path, json.dumps({"clone": self._clone, "claims": own}).encode(), durable=False)
            self._saved = [dict(claim) for claim in own]

    def transact(self, remote: str | None, decide: Callable[[], T], *, writes: bool = True) -> T:
        """Decide and save. With a remote, decide again until no other clone has come between."""
        result = self._against(remote, decide, writes) if remote else decide()
        if writes:
            self.save()
        return result

    def _against(self, remote: str, decide: Callable[[], T], writes: bool) -> T:
        from planner.store.remote import RemoteClaims

        shared, self.remote = RemoteClaims(self._project, remote), remote
        for _ in range(_SWAPS):
            found = shared.read()
            self._load([claim for claim in found if not self.is_local(claim)])
            # A claim of ours that the remote no longer has was released or taken over from another clone.
            ours = {(claim["item"], claim["since"]) for claim in found}
            self.release(
                [
                    claim
                    for claim in self.claims
                    if claim.get("remote") == remote
                    and "finished" not in claim
                    and (claim["item"], claim["since"]) not in ours
                ]
            )
            result = decide()
            published = [
                self._as_published(claim)
                for claim in self.claims
                if claim.get("remote") == remote or not self.is_local(claim)
            ]
            if not writes or _sorted(published) == _sorted(found) or shared.swap(_sorted(published)[-_FINISHED_KEPT:]):
                return result
        raise PlannerError(
            "remote-busy", f"Others kept changing the claims in {remote}.", "Nothing was claimed. Try again."
        )

    def _as_published(self, claim: Json) -> Json:
        active = claim["active"] if "finished" in claim else self.last_active(claim)
        return {key: value for key, value in claim.items() if key != "folder"} | {"active": active}


def _sorted(claims: list[Json]) -> list[Json]:
    return sorted(claims, key=lambda claim: ("finished" not in claim, claim["since"], claim["item"]))


def follow_change(loaded: LoadedSession, record: Json) -> None:
    """The change is made by now, so this cannot fail the command."""
    with suppress(PlannerError):
        claim_store = ClaimStore(loaded.plan)
        claim_store.follow(loaded, record)
        claim_store.save()
