"""Taking another session's work into a backlog: its progress, its edits, and the items that only it has."""

import copy
from collections.abc import Callable

from planner.core.backlog.status import COMPLETE, read_status
from planner.core.backlog.tree import CHILD_KEYS, Backlog, Item, Json
from planner.core.journal.ledger import Ledger
from planner.core.merge.statuses import further

Edits = dict[Item, Json]  # for each item, what each edited field held before


def edits_in(records: list[Json], ledger: Ledger) -> Edits:
    edits: Edits = {}
    for record in records:
        for change in record.get("changes", ()):
            if item := ledger.memory_for(change).item:
                before = edits.setdefault(item, {})
                if "field" in change and "baseline" not in record:
                    before.setdefault(change["field"], change["from"])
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
            own, before = self.pairs[item], edits.get(item, {})
            if (item.dependencies and item in self.added) or "dependencies" in before:
                dropped = self._translated(
                    [name for name in before.get("dependencies") or () if name not in item.dependencies]
                )
                needed = [name for name in own.dependencies if name not in dropped] + self._translated(
                    item.dependencies
                )
                self._target.set(own, "dependencies", [name for name in dict.fromkeys(needed) if name != own.id])
        self._target.roll_up(self.pairs.values())

    def _translated(self, names: list[str]) -> list[str]:
        return [self._place(needed).id for name in names if (needed := self._source.get(name))]

    def _place(self, item: Item) -> Item:
        if item not in self.pairs:
            own = self._counterpart(item) or (self._twins.get((item.title, item.text)) if item.is_subtask else None)
            self.pairs[item] = own if own and own.level == item.level else self._add(item)
        return self.pairs[item]

    def _add(self, item: Item) -> Item:
        parent = self._place(item.parent) if item.parent else None
        namesakes = [
            other for other in (parent.children if parent else self._target.phases) if other.title == item.title
        ]
        if namesakes and not item.is_subtask:
            return namesakes[-1]
        node: Json = (
            copy.deepcopy(item.fields)
            | {"id": self._target.next_id(parent)}
            | ({} if item.is_subtask else {CHILD_KEYS[item.level]: []})
        )
        self.added[item] = None
        return self._target.add(parent, node | ({"dependencies": []} if item.dependencies else {}))

    def _take_edits(self, item: Item, own: Item, before: Json) -> None:
        """An edit is taken if this side has left the field alone.

        Otherwise this side's stays, and the other's is in its session.
        """
        for key, was in before.items():
            if key not in ("id", "status", "dependencies", "prd_selectors") and own.node.get(key) == was:
                self._target.set(own, key, item.node.get(key))
        if item.is_subtask:
            status = (
                item.status
                if own.status == read_status(before.get("status") or "")
                else further(own.status, item.status)
            )
            if status != own.status:
                self._target.set(own, "status", status)
                self.finished += [own] if status == COMPLETE else []

    def aliases(self) -> list[Json]:
        """For the journal, so that notes and history follow an item to its new id."""
        return [
            own.mention() | {"was": item.mention()}
            for item, own in self.pairs.items()
            if item.mention() != own.mention()
        ]
