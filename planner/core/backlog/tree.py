"""A tasks.json in memory. It wraps the parsed JSON, so unknown keys and key order survive, and logs each change."""

from collections.abc import Iterable, Iterator
from typing import Any

from planner.core.backlog.changes import BacklogChange, FieldChange, Mention, Placement
from planner.core.backlog.ids import SUBTASK, ItemRef, canonical_id, child_id, own_number
from planner.core.backlog.status import COMPLETE, PLANNED, parent_status, read_status
from planner.core.fields import Json
from planner.errors import PlannerError

TYPES = ("Phase", "Milestone", "Task", "Subtask")
CHILD_KEYS = ("milestones", "tasks", "subtasks")
MAX_COUNTED_POINTS = 1_000_000  # a file may hold any number, and sums of the largest overflow


class Item:
    __slots__ = ("children", "id", "identity", "level", "node", "parent")

    def __init__(self, node: Json, parent: "Item | None") -> None:
        self.node = node
        self.id: str = node["id"]
        self.identity: str | None = None  # from the journal, once a loaded session has been asked for it
        self.parent = parent
        self.level: int = parent.level + 1 if parent else 0
        nodes = () if self.level == SUBTASK else node.get(CHILD_KEYS[self.level]) or ()
        self.children = [Item(child, self) for child in nodes]

    @property
    def is_subtask(self) -> bool:
        return self.level == SUBTASK

    @property
    def title(self) -> str:
        return str(self.node["title"])

    @property
    def text(self) -> str:
        return self.node.get("context_scope" if self.is_subtask else "description") or ""

    @property
    def stored_status(self) -> str:
        return read_status(self.node["status"])

    @property
    def status(self) -> str:
        """A subtask's own status. A parent's follows from its children, whatever the file says."""
        if self.children:
            return parent_status(child.status for child in self.children)
        stored = self.stored_status
        return PLANNED if stored == COMPLETE and not self.is_subtask else stored

    @property
    def points(self) -> float:
        points: float | str = self.node.get("story_points") or 0
        return min(float(points) if isinstance(points, str) else points, MAX_COUNTED_POINTS)

    @property
    def dependencies(self) -> list[str]:
        return self.node.get("dependencies") or []

    @property
    def selectors(self) -> list[str]:
        return self.node.get("prd_selectors") or []

    @property
    def fields(self) -> Json:
        """Everything but the children."""
        return {key: value for key, value in self.node.items() if self.is_subtask or key != CHILD_KEYS[self.level]}

    def walk(self) -> Iterator["Item"]:
        yield self
        for child in self.children:
            if child.children:
                yield from child.walk()
            else:
                yield child

    def subtasks(self) -> list["Item"]:
        return [item for item in self.walk() if item.is_subtask]

    def ancestors(self) -> list["Item"]:
        """Nearest first."""
        return [self.parent, *self.parent.ancestors()] if self.parent else []

    def as_mention(self) -> Mention:
        return Mention(self.id, self.title, self.identity)

    def mention(self) -> Json:
        """How the journal names this item."""
        return self.as_mention().to_json()

    def placement(self, *, is_added: bool, position: int | None) -> Placement:
        node = dict(self.node) if self.is_subtask else self.node | {CHILD_KEYS[self.level]: []}
        return Placement(self.as_mention(), is_added, node, self.parent.id if self.parent else None, position)


class Backlog:
    def __init__(self, document: Json | None = None) -> None:
        self.document = {"backlog": []} if document is None else document
        self.phases = [Item(node, None) for node in self.document["backlog"]]
        self.items = {item.id: item for item in self.walk()}
        self.unsaved: list[BacklogChange] = []
        self.session_label: str | None = None  # None for the current session

    @property
    def changes(self) -> list[Json]:
        """The unsaved changes, as the journal writes them."""
        return [change.to_json() for change in self.unsaved]

    def full_id(self, item_id: str) -> str:
        """The id as it is printed, which every command takes. One that names its session stays as it is."""
        if not self.session_label or ItemRef.parse(item_id).session:
            return item_id
        return str(ItemRef(item_id, self.session_label))

    def copy(self) -> "Backlog":
        """A backlog to change without touching this one. Values are shared, since `set` replaces them whole."""
        twin = Backlog(self.document | {"backlog": [_copied_node(phase) for phase in self.phases]})
        twin.session_label = self.session_label
        for item, own in zip(self.walk(), twin.walk(), strict=True):
            own.identity = item.identity
        return twin

    def walk(self) -> Iterator[Item]:
        for phase in self.phases:
            yield from phase.walk()

    def subtasks(self) -> list[Item]:
        return [item for item in self.walk() if item.is_subtask]

    def get(self, typed: str) -> Item | None:
        return self.items.get(typed) or self.items.get(canonical_id(typed))

    def find(self, typed: str) -> Item:
        if item := self.get(typed):
            return item
        nearest = canonical_id(typed)
        while nearest and nearest not in self.items:
            nearest = nearest.rpartition(".")[0]
        near = self.items[nearest].children if nearest else self.phases
        holder = self.full_id(nearest) if nearest else "The plan"
        ends = dict.fromkeys(self.full_id(end.id) for end in (*near[:1], *near[-1:]))
        known = f"{holder} holds {' to '.join(ends)}. " if near else ""
        raise PlannerError(
            "unknown-id", f"There is no item '{typed}'.", f"{known}`planner status --all` lists every id."
        )

    def set(self, item: Item, field: str, value: Any) -> None:
        """Set a field, or remove it if `value` is None."""
        before = item.node.get(field)
        if before == value:
            return
        if value is None:
            del item.node[field]
        else:
            item.node[field] = value
        self.unsaved.append(FieldChange(item.as_mention(), field, before, value))

    def renumber(self, item: Item, new_id: str) -> None:
        if self.items.get(item.id) is item:
            del self.items[item.id]
        item.id, self.items[new_id] = new_id, item
        self.set(item, "id", new_id)

    def next_id(self, parent: Item | None) -> str:
        siblings = parent.children if parent else self.phases
        number = max((own_number(sibling.id) for sibling in siblings), default=0) + 1
        return child_id(parent.id if parent else None, parent.level + 1 if parent else 0, number)

    def add(self, parent: Item | None, node: Json, position: int | None = None, identity: str | None = None) -> Item:
        """Add a node, with whatever children it holds, last or at `position`. An item that returns has an identity."""
        item = Item(node, parent)
        item.identity = identity
        siblings, nodes = self._children_of(parent)
        position = len(siblings) if position is None else position
        siblings.insert(position, item)
        nodes.insert(position, node)
        for added in item.walk():
            self.items[added.id] = added
            self.unsaved.append(added.placement(is_added=True, position=position if added is item else None))
        return item

    def remove(self, item: Item) -> None:
        siblings, nodes = self._children_of(item.parent)
        position = siblings.index(item)
        del siblings[position], nodes[position]
        for removed in reversed(list(item.walk())):
            del self.items[removed.id]
            self.unsaved.append(removed.placement(is_added=False, position=position if removed is item else None))

    def roll_up(self, items: Iterable[Item]) -> None:
        """Store the statuses of these items' parents."""
        for parent in dict.fromkeys(ancestor for item in items for ancestor in item.ancestors()):
            if parent.status != parent.stored_status:
                self.set(parent, "status", parent.status)

    def _children_of(self, parent: Item | None) -> tuple[list[Item], list[Json]]:
        if parent is None:
            return self.phases, self.document["backlog"]
        key = CHILD_KEYS[parent.level]
        parent.node[key] = parent.node.get(key) or []
        return parent.children, parent.node[key]


def _copied_node(item: Item) -> Json:
    if not item.children:
        return {key: [] if value == [] else value for key, value in item.node.items()}
    return item.node | {CHILD_KEYS[item.level]: [_copied_node(child) for child in item.children]}
