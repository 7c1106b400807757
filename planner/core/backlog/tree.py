"""A tasks.json in memory. It wraps the parsed JSON, so unknown keys and key order survive, and logs each change."""

from collections.abc import Iterable, Iterator
from typing import Any

from planner.core.backlog.changes import BacklogChange, FieldChange, Mention, Placement, text_of
from planner.core.backlog.ids import SUBTASK, ItemRef, canonical_id, child_id, own_number
from planner.core.backlog.status import COMPLETE, PLANNED, parent_status, read_status
from planner.core.fields import Json
from planner.errors import PlannerError

TYPES = ("Phase", "Milestone", "Task", "Subtask")
CHILD_KEYS = ("milestones", "tasks", "subtasks")
MAX_COUNTED_POINTS = 1_000_000  # a file may hold any number, and sums of the largest overflow


class Item:
    """A phase, a milestone, a task or a subtask. `node` is its object in the parsed JSON."""

    __slots__ = ("children", "id", "identity", "level", "node", "parent")

    def __init__(self, node: Json, parent: "Item | None") -> None:
        self.node = node
        self.id: str = node["id"]
        self.identity: str | None = None  # from the journal, once a loaded session has been asked for it
        self.parent = parent
        self.level: int = parent.level + 1 if parent else 0
        self.children: list[Item] = []
        if self.level != SUBTASK:
            self.children = [Item(child, self) for child in node.get(CHILD_KEYS[self.level]) or ()]

    @property
    def is_subtask(self) -> bool:
        return self.level == SUBTASK

    @property
    def title(self) -> str:
        return str(self.node["title"])

    @property
    def text(self) -> str:
        return text_of(self.node, is_subtask=self.is_subtask)

    @property
    def stored_status(self) -> str:
        return read_status(self.node["status"])

    @property
    def status(self) -> str:
        """A subtask's own status. A parent's follows from its children, whatever the file says."""
        if self.children:
            return parent_status(child.status for child in self.children)
        stored = self.stored_status
        if stored == COMPLETE and not self.is_subtask:
            return PLANNED  # an empty parent has no work that could be finished
        return stored

    @property
    def points(self) -> float:
        points: float | str = self.node.get("story_points") or 0
        if isinstance(points, str):
            points = float(points)
        return min(points, MAX_COUNTED_POINTS)

    @property
    def dependencies(self) -> list[str]:
        return self.node.get("dependencies") or []

    @property
    def selectors(self) -> list[str]:
        return self.node.get("prd_selectors") or []

    @property
    def fields(self) -> Json:
        """Everything but the children."""
        fields = dict(self.node)
        if not self.is_subtask:
            fields.pop(CHILD_KEYS[self.level], None)
        return fields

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
        """Its parents, the nearest first."""
        if not self.parent:
            return []
        return [self.parent, *self.parent.ancestors()]

    def as_mention(self) -> Mention:
        return Mention(self.id, self.title, self.identity)

    def mention(self) -> Json:
        """How the journal names this item."""
        return self.as_mention().to_json()

    def placement(self, *, is_added: bool, position: int | None) -> Placement:
        node = dict(self.node)
        if not self.is_subtask:
            node[CHILD_KEYS[self.level]] = []
        return Placement(self.as_mention(), is_added, node, id_of(self.parent), position)


def id_of(parent: Item | None) -> str | None:
    """A parent's id. A phase has no parent, and so gets None."""
    return parent.id if parent else None


class Backlog:
    """The items of a tasks.json. Each change made through it is logged in `unsaved`."""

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

    def children_of(self, parent: Item | None) -> list[Item]:
        """With no parent, the phases."""
        return parent.children if parent else self.phases

    def get(self, typed: str) -> Item | None:
        return self.items.get(typed) or self.items.get(canonical_id(typed))

    def find(self, typed: str) -> Item:
        if item := self.get(typed):
            return item
        hint = f"{self._ids_near(typed)}`planner status --all` lists every id."
        raise PlannerError("unknown-id", f"There is no item '{typed}'.", hint)

    def _ids_near(self, typed: str) -> str:
        """A sentence on what the nearest existing parent holds. It is empty if that holds nothing."""
        nearest = canonical_id(typed)
        while nearest and nearest not in self.items:
            nearest = nearest.rpartition(".")[0]
        holder, children = "The plan", self.phases
        if nearest:
            holder, children = self.full_id(nearest), self.items[nearest].children
        if not children:
            return ""
        ends = dict.fromkeys(self.full_id(end.id) for end in (children[0], children[-1]))
        return f"{holder} holds {' to '.join(ends)}. "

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
        number = max((own_number(sibling.id) for sibling in self.children_of(parent)), default=0) + 1
        if not parent:
            return child_id(None, 0, number)
        return child_id(parent.id, parent.level + 1, number)

    def add(self, parent: Item | None, node: Json, position: int | None = None, identity: str | None = None) -> Item:
        """Add a node, with whatever children it holds, last or at `position`. An item that returns has an identity."""
        item = Item(node, parent)
        item.identity = identity
        siblings, nodes = self.children_of(parent), self._nodes_under(parent)
        if position is None:
            position = len(siblings)
        siblings.insert(position, item)
        nodes.insert(position, node)
        for added in item.walk():
            self.items[added.id] = added
            self.unsaved.append(added.placement(is_added=True, position=position))
            position = None  # what it holds is added in order
        return item

    def remove(self, item: Item) -> None:
        siblings, nodes = self.children_of(item.parent), self._nodes_under(item.parent)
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

    def _nodes_under(self, parent: Item | None) -> list[Json]:
        """The list in the JSON that holds a parent's children. It is made if the file has none."""
        holder, key = self.document, "backlog"
        if parent:
            holder, key = parent.node, CHILD_KEYS[parent.level]
            holder[key] = holder.get(key) or []
        nodes: list[Json] = holder[key]
        return nodes


def _copied_node(item: Item) -> Json:
    node = dict(item.node)
    if item.children:
        node[CHILD_KEYS[item.level]] = [_copied_node(child) for child in item.children]
    else:
        node |= {key: [] for key, value in node.items() if value == []}  # an empty list may be filled in place
    return node
