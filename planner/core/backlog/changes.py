"""One change to a backlog. Each holds enough to be made again, or taken back."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from planner.core.backlog.ids import ItemRef
from planner.core.fields import Fields, Json, MalformedError, without_empty


class Mention(NamedTuple):
    """How the journal names an item: as it was called then, and by the identity that it keeps for good."""

    id: str
    title: str
    identity: str | None = None  # absent from older records, and from the record that creates the item
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "Mention":
        return cls.from_fields(Fields(value))

    @classmethod
    def from_fields(cls, fields: Fields) -> "Mention":
        """Takes all the keys that are left, so it is called last."""
        item_id, title = fields.required("item", str), fields.required("title", str)
        return cls(item_id, title, fields.optional("uid", str), fields.unknown)

    def to_json(self) -> Json:
        return {"item": self.id, "title": self.title, **without_empty({"uid": self.identity}), **self.unknown}

    @property
    def is_subtask(self) -> bool:
        return ItemRef(self.id).is_subtask


class FieldChange(NamedTuple):
    item: Mention  # as it is called after the change
    field: str
    old: Any  # None where the field is absent
    new: Any

    @property
    def item_before(self) -> Mention:
        if self.field == "id":
            return self.item._replace(id=self.old)
        if self.field == "title":
            return self.item._replace(title=self.old)
        return self.item

    def inverted(self) -> "FieldChange":
        return FieldChange(self.item_before, self.field, self.new, self.old)

    def to_json(self) -> Json:
        return self.item.to_json() | {"field": self.field, "from": self.old, "to": self.new}


class Placement(NamedTuple):
    """An item that was added or removed. Its children have placements of their own."""

    item: Mention
    is_added: bool
    node: Json  # empty if it was removed by hand, and its text is not known
    parent: str | None = None
    position: int | None = None  # None for last

    @property
    def wording(self) -> tuple[str, str]:
        """Its title and text."""
        return self.node.get("title", self.item.title), text_of(self.node, is_subtask=self.item.is_subtask)

    def inverted(self) -> "Placement":
        return self._replace(is_added=not self.is_added)

    def to_json(self) -> Json:
        key = "added" if self.is_added else "removed"
        entry = self.item.to_json() | {"parent": self.parent, key: self.node}
        if self.position is not None:
            entry["position"] = self.position
        return entry


BacklogChange = FieldChange | Placement


def text_of(node: Json, *, is_subtask: bool) -> str:
    """A subtask's scope, or a parent's description."""
    key = "context_scope" if is_subtask else "description"
    return node.get(key) or ""


def change_from_json(value: object) -> BacklogChange:
    fields = Fields(value)
    if field := fields.optional("field", str):
        if field in ("id", "title", "status"):
            old, new = fields.required("from", str), fields.required("to", str)
        else:
            old, new = fields.unknown.pop("from", None), fields.unknown.pop("to", None)
        return FieldChange(Mention.from_fields(fields), field, old, new)
    is_added = "added" in fields.unknown
    node = fields.required("added" if is_added else "removed", dict)
    if node and not all(isinstance(node.get(key), str) for key in ("id", "title", "status")):
        raise MalformedError("an item must have an id, a title and a status")
    parent, position = fields.optional("parent", str), fields.optional("position", int)
    return Placement(Mention.from_fields(fields), is_added, node, parent, position)


def changes_to(field: str, changes: Iterable[BacklogChange]) -> list[FieldChange]:
    return [change for change in changes if isinstance(change, FieldChange) and change.field == field]


def inverse(changes: Sequence[BacklogChange]) -> list[BacklogChange]:
    return [change.inverted() for change in reversed(changes)]


def is_roll_up(change: BacklogChange) -> bool:
    """Whether it is to a parent's status, which only follows from its subtasks'."""
    if isinstance(change, Placement):
        return False
    return change.field == "status" and not change.item.is_subtask


def is_removal(change: BacklogChange) -> bool:
    return isinstance(change, Placement) and not change.is_added
