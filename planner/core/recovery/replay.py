"""Making recorded changes again in a backlog that has gone its own way since, or taking them back there.

The result is always a valid backlog, and nothing in it is overwritten by an older value.
"""

import copy
from collections.abc import Iterable, Sequence, Set

from planner.core.backlog.changes import BacklogChange, FieldChange, Placement, is_roll_up
from planner.core.backlog.dependencies import find_loops
from planner.core.backlog.ids import own_number
from planner.core.backlog.tree import Backlog, Item
from planner.core.journal.history import ItemHistory
from planner.core.journal.ledger import Ledger, ReplayedRecord
from planner.core.journal.records import Record
from planner.core.merge.winner import Winner, edited_names, outlives_removal, winner

Step = tuple[BacklogChange, ItemHistory | None]
FieldKey = tuple[ItemHistory | None, str]


class Replay:
    def __init__(self, key: str, records: Sequence[Record], backlog: Backlog) -> None:
        """`records` are all the session's, whether or not the backlog has their changes."""
        self._backlog = backlog
        self.ledger = Ledger({key: records}, backlog)
        self._new_ids: dict[str, str] = {}  # for items that could not have the id on record
        self._has_reshaped = False

    def make(self, lacking: Set[str], written_here: Set[str]) -> set[str]:
        """Returns the records that must wait, because they concern items that only another branch has."""
        entries = [entry for entry in self.ledger.replayed if entry.record.id in lacking]
        overruled = self._last_set(written_here - lacking)
        waiting = set()
        for entry, steps in zip(entries, _net_steps(entries), strict=True):
            record, made = entry.record, len(self._backlog.unsaved)
            if record.begins_journal:
                continue
            if any(not history.introduced_by for history in (*entry.items, *filter(None, entry.changed))):
                waiting.add(record.id)
            self._revive(entry)
            keeps_all = any(self._was_worked_on(change, history) for change, history in steps)
            for change, history in steps:
                if keeps_all and isinstance(change, Placement) and not change.is_added:
                    continue
                is_overruled = (
                    isinstance(change, FieldChange)
                    and change.field != "dependencies"
                    and overruled.get((history, change.field), 0) > record.tick
                )
                if not history or is_overruled or record is history.lost or record is history.set_back:
                    continue
                if not self._make(change, history, record):
                    waiting.add(record.id)
            self._follow_ids(self._backlog.items.get(name) for name in _needing(self._backlog.unsaved[made:]))
        self._settle()
        return waiting

    def take_back(self, edit: ReplayedRecord) -> bool:
        """Only the harm that an outside edit did. False if an item that it dropped is not known any more."""
        record, steps = edit.record, list(zip(edit.record.changes, edit.changed, strict=True))
        is_rollback = record.id in self.ledger.rollbacks
        changed = {(history, change.field) for change, history in steps if isinstance(change, FieldChange)}
        is_whole = True
        for change, history in reversed(steps):
            if history is None:
                continue
            if isinstance(change, Placement):
                is_harm = is_rollback if change.is_added else history.lost is record
            elif change.field == "status":
                is_harm = history.set_back is record or _was_replaced(history, changed)
            else:
                is_harm = is_rollback or change.field in ("id", "dependencies") or _was_replaced(history, changed)
            if is_harm and not self._make(change.inverted(), history, record):
                is_whole = False
        later = self._last_set({entry.record.id for entry in self.ledger.replayed if entry.record.tick > record.tick})
        self._follow_ids(history.item for history in self.ledger.histories if (history, "dependencies") not in later)
        self._new_ids = {}
        self._settle()
        return is_whole

    def _revive(self, entry: ReplayedRecord) -> None:
        """As in a merge, what one side took out stays if the other side worked on it."""
        steps = zip(entry.record.changes, entry.changed, strict=True)
        edited = [history for change, history in steps if isinstance(change, FieldChange) and not is_roll_up(change)]
        for history in filter(None, edited if self.ledger.is_in_effect(entry.record) else ()):
            removal = history.removed_by
            if history.item or not removal or removal.is_from_outside or removal is entry.record:
                continue
            outer, self._new_ids = self._new_ids, {}
            replayed = next(own for own in self.ledger.replayed if own.record is removal)
            revived = [(own.removed_as, own) for own in replayed.changed if own and own.removed_by is removal]
            for placement, gone in reversed(revived):
                if placement and not gone.item:
                    self._add(placement.inverted(), gone, removal)
            self._follow_ids(gone.item for _, gone in revived)
            self._new_ids = outer

    def _was_worked_on(self, change: BacklogChange, history: ItemHistory | None) -> bool:
        """Whether an item that is to be taken out is no longer as the one who took it out saw it."""
        item = history.item if history else None
        if not item or not isinstance(change, Placement) or change.is_added or not change.node:
            return False
        ignored = ("id", "dependencies") if item.is_subtask else ("id", "status")
        kept = {key: value for key, value in item.fields.items() if key not in ignored}
        return outlives_removal(removed={key: change.node.get(key) for key in kept}, kept=kept)

    def _last_set(self, ids: Set[str]) -> dict[FieldKey, int]:
        """The tick at which these records last set each field."""
        return {
            (history, change.field): entry.record.tick
            for entry in self.ledger.replayed
            if entry.record.id in ids and self.ledger.is_in_effect(entry.record) and not entry.record.is_from_outside
            for change, history in zip(entry.record.changes, entry.changed, strict=True)
            if isinstance(change, FieldChange)
        }

    def _make(self, change: BacklogChange, history: ItemHistory, record: Record) -> bool:
        item = history.item
        if isinstance(change, Placement) and change.is_added:
            return self._add(change, history, record)
        if item and isinstance(change, Placement):
            self._remove(item, change, history)
        elif item and isinstance(change, FieldChange):
            self._set(item, change)
        return True

    def _set(self, item: Item, change: FieldChange) -> None:
        now = item.node.get(change.field)
        wins = winner(change.field, base=change.old, ours=now, theirs=change.new) is Winner.THEIRS
        if change.field == "id":
            if wins and change.new not in self._backlog.items:
                self._backlog.renumber(item, change.new)
            self._new_ids[change.new] = item.id
        elif change.field == "dependencies":
            self._set_dependencies(item, change.old or [], change.new or [])
        elif wins and (item.is_subtask or now == change.old):  # a parent's status is never ranked
            self._backlog.set(item, change.field, change.new)

    def _set_dependencies(self, item: Item, old: list[str], new: list[str]) -> None:
        """They merge as sets, but never into a loop."""
        now, loops = item.dependencies, len(find_loops(self._backlog))
        dropped = [name for name in old if name not in new]
        if winner("dependencies", base=old, ours=now, theirs=new) is Winner.THEIRS:
            self._backlog.set(item, "dependencies", new)
        else:
            self._backlog.set(item, "dependencies", edited_names(ours=now, dropped=dropped, theirs=new))
        if len(find_loops(self._backlog)) > loops:
            self._backlog.set(item, "dependencies", [name for name in now if name not in dropped])

    def _remove(self, item: Item, change: Placement, history: ItemHistory) -> None:
        if not self._was_worked_on(change, history) and not item.children and self._backlog.items.get(item.id) is item:
            self._backlog.remove(item)
            history.item, self._has_reshaped = None, True

    def _add(self, change: Placement, history: ItemHistory, record: Record) -> bool:
        parent = self._parent(change, history)
        if not change.node or (change.parent and not parent):
            return bool(history.item)
        title, text = change.wording
        item = history.item
        if not item or (item.title not in (title, history.title) and item.text != text):
            siblings = parent.children if parent else self._backlog.phases
            twins = (own for own in siblings if (own.title, own.text) == (title, text))
            item = next((twin for twin in twins if not self.ledger.of(twin).present and not twin.identity), None)
        history.item = item or self._insert(change, parent, closes_gap=record.op == "add")
        if not item:
            history.item.identity = history.identity
        self._new_ids[change.item.id] = history.item.id
        return True

    def _insert(self, change: Placement, parent: Item | None, *, closes_gap: bool) -> Item:
        wanted, free = change.item.id, self._backlog.next_id(parent)
        fits = wanted not in self._backlog.items and (parent.id if parent else None) == change.parent
        if not fits or (closes_gap and own_number(wanted) > own_number(free)):
            wanted = free
        self._has_reshaped = True
        node = copy.deepcopy(change.node) | {"id": wanted}
        return self._backlog.add(parent, node, change.position if wanted == change.item.id else None)

    def _parent(self, change: Placement, history: ItemHistory) -> Item | None:
        if not change.parent:
            return None
        if change.parent in self._new_ids:
            return self._backlog.items.get(self._new_ids[change.parent])
        if history.parent and history.parent.introduced_by:
            return history.parent.item
        return self._backlog.items.get(change.parent)

    def _follow_ids(self, items: Iterable[Item | None]) -> None:
        for item in filter(None, items):
            if item.dependencies:
                self._backlog.set(item, "dependencies", [self._new_ids.get(name, name) for name in item.dependencies])

    def _settle(self) -> None:
        backlog = self._backlog
        for item in backlog.subtasks() if self._has_reshaped else ():
            if item.dependencies:
                backlog.set(item, "dependencies", [name for name in item.dependencies if backlog.get(name)])
        changed = (backlog.items.get(change.item.id) for change in backlog.unsaved)
        backlog.roll_up(backlog.subtasks() if self._has_reshaped else filter(None, list(changed)))


def _net_steps(entries: list[ReplayedRecord]) -> list[list[Step]]:
    """A run of marks on one item counts as one, so a mark that was undone does not undo another branch's."""
    steps = [list(zip(entry.record.changes, entry.changed, strict=True)) for entry in entries]
    latest: dict[ItemHistory | None, tuple[list[Step], int, FieldChange]] = {}
    for own in steps:
        for position, (change, history) in enumerate(own):
            if not isinstance(change, FieldChange) or change.field != "status":
                continue
            if history in latest and latest[history][2].new == change.old:
                earlier_steps, earlier_position, earlier = latest[history]
                earlier_steps[earlier_position] = earlier, None
                change = change._replace(old=earlier.old)
            own[position] = change, history if change.old != change.new else None
            latest[history] = own, position, change
    return steps


def _needing(changes: Iterable[BacklogChange]) -> set[str]:
    """The items whose dependencies these changes brought."""
    return {change.item.id for change in changes if isinstance(change, Placement) or change.field == "dependencies"}


def _was_replaced(history: ItemHistory, changed: Set[FieldKey]) -> bool:
    """Under another title and with another text, it is another item."""
    has_new_text = (history, "context_scope") in changed or (history, "description") in changed
    return has_new_text and (history, "title") in changed
