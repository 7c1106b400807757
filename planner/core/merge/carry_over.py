"""Taking another session's work into a backlog: its progress, its edits, and the items that only it has."""

import copy
from collections.abc import Callable

from planner.core.backlog.changes import FieldChange
from planner.core.backlog.status import COMPLETE, read_status
from planner.core.backlog.tree import CHILD_KEYS, Backlog, Item
from planner.core.fields import Json
from planner.core.journal.ledger import Ledger
from planner.core.journal.records import Alias, Record
from planner.core.merge.winner import Winner, edited_names, winner

Edits = dict[Item, Json]  # for each item, what each edited field held before


def edits_in(records: list[Record], ledger: Ledger) -> Edits:
    """What these records did to each item. Any that the ledger has not replayed are left out."""
    wanted = {record.id for record in records}
    edits: Edits = {}
    for entry in ledger.replayed:
        if entry.record.id not in wanted:
            continue
        for change, history in zip(entry.record.changes, entry.changed, strict=True):
            if history and history.item:
                before = edits.setdefault(history.item, {})
                if isinstance(change, FieldChange) and not entry.record.begins_journal:
                    before.setdefault(change.field, change.old)
    return edits


class Absorber:
    def __init__(self, target: Backlog, source: Backlog, counterpart: Callable[[Item], Item | None]) -> None:
        self._target, self._source, self._counterpart = target, source, counterpart
        self._twins = {(item.title, item.text): item for item in target.subtasks()}
        self.pairs: dict[Item, Item] = {}
        self.added: dict[Item, None] = {}  # of the source
        self.finished: list[Item] = []  # of the target

    def absorb(self, items: list[Item], edits: Edits) -> None:
        # A parent that this side lacks is added only when one of its children has to be.
        items = [item for item in items if not item.children or self._counterpart(item)]
        for item in items:
            own = self._place(item)
            if item not in self.added:
                self._take_edits(item, own, edits.get(item, {}))
        for item in items:
            before = edits.get(item, {})
            if (item.dependencies and item in self.added) or "dependencies" in before:
                self._take_dependencies(item, before.get("dependencies") or [])
        self._target.roll_up(self.pairs.values())

    def _take_dependencies(self, item: Item, earlier: list[str]) -> None:
        own = self.pairs[item]
        dropped = self._translated([name for name in earlier if name not in item.dependencies])
        needed = edited_names(ours=own.dependencies, dropped=dropped, theirs=self._translated(item.dependencies))
        self._target.set(own, "dependencies", [name for name in needed if name != own.id])

    def _translated(self, names: list[str]) -> list[str]:
        return [self._place(needed).id for name in names if (needed := self._source.get(name))]

    def _place(self, item: Item) -> Item:
        if item not in self.pairs:
            own = self._counterpart(item) or (self._twins.get((item.title, item.text)) if item.is_subtask else None)
            self.pairs[item] = own if own and own.level == item.level else self._add(item)
            self.pairs[item].identity = self.pairs[item].identity or item.identity
        return self.pairs[item]

    def _add(self, item: Item) -> Item:
        parent = self._place(item.parent) if item.parent else None
        siblings = parent.children if parent else self._target.phases
        namesakes = [other for other in siblings if other.title == item.title]
        if namesakes and not item.is_subtask:
            return namesakes[-1]
        node = copy.deepcopy(item.fields) | {"id": self._target.next_id(parent)}
        if not item.is_subtask:
            node[CHILD_KEYS[item.level]] = []
        if item.dependencies:
            node["dependencies"] = []  # they are translated once every item has its place
        self.added[item] = None
        return self._target.add(parent, node, identity=item.identity)

    def _take_edits(self, item: Item, own: Item, before: Json) -> None:
        for key, was in before.items():
            if key in ("id", "status", "dependencies", "prd_selectors"):
                continue
            if winner(key, base=was, ours=own.node.get(key), theirs=item.node.get(key)) is Winner.THEIRS:
                self._target.set(own, key, item.node.get(key))
        if item.is_subtask:
            self._take_status(item, own, before)

    def _take_status(self, item: Item, own: Item, before: Json) -> None:
        """Where the records show no net change, the base is not known, and both sides count as having changed it."""
        base: str | None = read_status(before.get("status") or "")
        if base == item.status:
            base = None
        if winner("status", base=base, ours=own.status, theirs=item.status) is Winner.THEIRS:
            self._target.set(own, "status", item.status)
            if item.status == COMPLETE:
                self.finished.append(own)

    def aliases(self) -> list[Alias]:
        """For the journal, so that notes and history follow an item to its new id."""
        pairs = [Alias(own.as_mention(), item.as_mention()) for item, own in self.pairs.items()]
        return [alias for alias in pairs if alias.item != alias.was]
