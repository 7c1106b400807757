"""Who holds which subtask."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from planner.core.backlog.changes import Mention
from planner.core.backlog.ids import ItemRef
from planner.core.backlog.tree import Item
from planner.core.fields import Fields, Json

HELD, EXPIRED, UNMERGED, DONE = "held", "expired", "unmerged", "done"


class StoredClaim(NamedTuple):
    """An agent's hold on a subtask.

    Once its work is finished a claim stays, until the record that finished it has reached the other places.
    """

    item: Mention
    session: str
    earlier: Sequence[str]  # the sessions just before it
    agent: str
    place: str  # the clone and the worktree
    since: str
    active: str
    folder: str | None = None  # left out of what a remote gets
    remote: str | None = None
    finished: str | None = None  # a record's id

    @classmethod
    def from_json(cls, value: object) -> "StoredClaim":
        fields = Fields(value)
        return cls(
            session=fields.required("session", str),
            earlier=fields.texts("earlier"),
            agent=fields.required("agent", str),
            place=fields.required("place", str),
            since=fields.time("since"),
            active=fields.time("active"),
            folder=fields.optional("folder", str),
            remote=fields.optional("remote", str),
            finished=fields.optional("finished", str),
            item=Mention.from_fields(fields),
        )

    def to_json(self) -> Json:
        own = {key: value for key, value in self._asdict().items() if key != "item" and value is not None}
        return self.item.to_json() | own

    @property
    def is_in_bugfix(self) -> bool:
        return "/" in self.session

    @property
    def ref(self) -> ItemRef:
        """The item as people type it, in which `003_14b9…/bugfix/001_77aa…` is `003/bugfix/001`."""
        if not self.is_in_bugfix:
            return ItemRef(self.item.id)
        return ItemRef(self.item.id, "/".join(part.partition("_")[0] for part in self.session.split("/")))

    def is_on_namesake(self, item: Item, session: str, known_sessions: Collection[str]) -> bool:
        """Whether the claim is on this item, where identities cannot say.

        An older planner's claim has none. And two worktrees may each have drafted the same work in their own deltas.
        """
        if self.item.id != item.id:
            return False
        has_same_title = self.item.title == item.title
        if self.session == session:
            if self.item.identity:
                return False
            return has_same_title or not self.finished
        if self.is_in_bugfix or "/" in session:
            return False
        is_same_lineage = self.session in known_sessions or session in self.earlier
        if self.item.identity:
            return has_same_title and not is_same_lineage
        return has_same_title or is_same_lineage
