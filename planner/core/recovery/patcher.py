"""Making one recorded change in a backlog that has gone its own way since. The backlog stays valid."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from planner.core.backlog.changes import BacklogChange, FieldChange, Placement
from planner.core.backlog.dependencies import find_loops
from planner.core.backlog.ids import own_number
from planner.core.backlog.tree import Backlog, Item, id_of
from planner.core.journal.history import ItemHistory
from planner.core.journal.ledger import Ledger
from planner.core.journal.records import Record
from planner.core.merge.winner import Winner, edited_names, outlives_removal, winner


class Patcher:
    """Makes changes one at a time, and keeps track of the items that could not have the id on record."""

    def __init__(self, backlog: Backlog, ledger: Ledger) -> None:
        self._backlog, self._ledger = backlog, ledger
        self._new_ids: dict[str, str] = {}
        self._has_added_or_removed = False

    @contextmanager
    def ids_apart(self) -> Iterator[None]:
        """For the changes of another moment, in which the same ids may have meant other items."""
        outer, self._new_ids = self._new_ids, {}
        yield
        self._new_ids = outer

    def make(self, change: BacklogChange, history: ItemHistory, record: Record) -> bool:
        """Returns false if an item could not be added, for lack of its text or its parent."""
        if isinstance(change, Placement) and change.is_added:
            return self._add(change, history, record)
        if not history.item:
            return True
        if isinstance(change, Placement):
            self._remove(history.item, change, history)
        elif change.field == "id":
            self._renumber(history.item, change)
        elif change.field == "dependencies":
            self._set_dependencies(history.item, change)
        else:
            self._set(history.item, change)
        return True

    def follow_new_ids(self, items: Iterable[Item | None]) -> None:
        """Points these items' dependencies at the ids that their targets were given."""
        for item in items:
            if item and item.dependencies:
                self._backlog.set(item, "dependencies", [self._new_ids.get(name, name) for name in item.dependencies])

    def tidy_up(self, concerned: Iterable[Item | None] = ()) -> None:
        """Drops dependencies on items that are gone, and rolls up the items that were changed or `concerned`."""
        backlog = self._backlog
        if not self._has_added_or_removed:
            changed = [backlog.items.get(change.item.id) for change in backlog.unsaved]
            backlog.roll_up(item for item in (*changed, *concerned) if item)
            return
        for item in backlog.subtasks():
            if item.dependencies:
                backlog.set(item, "dependencies", [name for name in item.dependencies if backlog.get(name)])
        backlog.roll_up(backlog.subtasks())

    def _set(self, item: Item, change: FieldChange) -> None:
        if not item.is_subtask and item.node.get(change.field) != change.old:
            return  # two statuses of a parent are not ranked, since its children decide
        if _wins(change, item):
            self._backlog.set(item, change.field, change.new)

    def _renumber(self, item: Item, change: FieldChange) -> None:
        if _wins(change, item) and change.new not in self._backlog.items:
            self._backlog.renumber(item, change.new)
        self._new_ids[change.new] = item.id

    def _set_dependencies(self, item: Item, change: FieldChange) -> None:
        """The two lists are joined. If that makes a loop, the change only takes away."""
        now, old, new = item.dependencies, change.old or [], change.new or []
        dropped = [name for name in old if name not in new]
        loops_before = len(find_loops(self._backlog))
        if winner("dependencies", base=old, ours=now, theirs=new) is Winner.THEIRS:
            self._backlog.set(item, "dependencies", new)
        else:
            self._backlog.set(item, "dependencies", edited_names(ours=now, dropped=dropped, theirs=new))
        if len(find_loops(self._backlog)) > loops_before:
            self._backlog.set(item, "dependencies", [name for name in now if name not in dropped])

    def _remove(self, item: Item, removal: Placement, history: ItemHistory) -> None:
        if item.children or was_worked_on(item, removal):
            return
        if self._backlog.items.get(item.id) is not item:
            return  # two histories led to it, and it went with the first
        self._backlog.remove(item)
        history.item = None
        self._has_added_or_removed = True

    def _add(self, addition: Placement, history: ItemHistory, record: Record) -> bool:
        parent = self._parent(addition, history)
        lacks_parent = addition.parent and not parent
        if lacks_parent or not addition.node:
            return history.item is not None
        item = self._already_there(addition, history, parent)
        if not item:
            item = self._insert(addition, parent, closes_gap=record.op == "add")
            item.identity = history.identity
        history.item = item
        self._new_ids[addition.item.id] = item.id
        return True

    def _parent(self, addition: Placement, history: ItemHistory) -> Item | None:
        if not addition.parent:
            return None
        if addition.parent in self._new_ids:
            return self._backlog.items.get(self._new_ids[addition.parent])
        if history.parent and history.parent.introduced_by:
            return history.parent.item
        return self._backlog.items.get(addition.parent)

    def _already_there(self, addition: Placement, history: ItemHistory, parent: Item | None) -> Item | None:
        """The item that the history leads to, unless it only shares the id. Or else one that was typed in again."""
        title, text = addition.wording
        if item := history.item:
            is_same = item.title in (title, history.title) or item.text == text
            if is_same:
                return item
        for sibling in self._backlog.children_of(parent):
            if (sibling.title, sibling.text) == (title, text) and self._is_unknown(sibling):
                return sibling
        return None

    def _is_unknown(self, item: Item) -> bool:
        """Whether the item is neither in the journal nor one that was just put back."""
        return not self._ledger.of(item).present and not item.identity

    def _insert(self, addition: Placement, parent: Item | None, *, closes_gap: bool) -> Item:
        item_id = self._free_id(addition, parent, closes_gap)
        position = addition.position if item_id == addition.item.id else None
        self._has_added_or_removed = True
        return self._backlog.add(parent, copy.deepcopy(addition.node) | {"id": item_id}, position)

    def _free_id(self, addition: Placement, parent: Item | None, closes_gap: bool) -> str:
        """The id on record, if it is free and fits the parent. Otherwise the next one."""
        recorded, next_id = addition.item.id, self._backlog.next_id(parent)
        if recorded in self._backlog.items or id_of(parent) != addition.parent:
            return next_id
        if closes_gap and own_number(recorded) > own_number(next_id):
            return next_id
        return recorded


def was_worked_on(item: Item, removal: Placement) -> bool:
    """Whether an item is no longer as the one who took it out saw it. What follows from other items does not count."""
    if not removal.node:
        return False
    ignored = ("id", "dependencies") if item.is_subtask else ("id", "status")
    kept = {key: value for key, value in item.fields.items() if key not in ignored}
    return outlives_removal(removed={key: removal.node.get(key) for key in kept}, kept=kept)


def _wins(change: FieldChange, item: Item) -> bool:
    return winner(change.field, base=change.old, ours=item.node.get(change.field), theirs=change.new) is Winner.THEIRS
