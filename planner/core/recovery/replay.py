"""Making records' changes again in a backlog that has gone its own way since, or taking their harm back there.

The result is always a valid backlog, and nothing in it is overwritten by an older value.
"""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import chain

from planner.core.backlog.changes import BacklogChange, FieldChange, Placement, is_removal, is_roll_up
from planner.core.backlog.tree import Backlog
from planner.core.journal.history import ItemHistory
from planner.core.journal.ledger import Ledger, ReplayedRecord
from planner.core.journal.records import Record
from planner.core.recovery.patcher import Patcher, was_worked_on

ItemField = tuple[ItemHistory, str]


@dataclass
class _Step:
    change: BacklogChange
    history: ItemHistory
    is_superseded: bool = False  # a later step stands for it


class Replay:
    """Chooses which of the journal's changes to make in a backlog. A `Patcher` makes each."""

    def __init__(self, key: str, records: Sequence[Record], backlog: Backlog) -> None:
        """`records` are all the session's, whether or not the backlog has their changes."""
        self._backlog = backlog
        self.ledger = Ledger({key: records}, backlog)
        self._patcher = Patcher(backlog, self.ledger)

    def make_again(self, lacking: Set[str], written_here: Set[str]) -> set[str]:
        """Makes the changes of the `lacking` records, but not to a field that this checkout set later.

        Returns the records that must wait, because they concern items that only another branch has.
        """
        entries = [entry for entry in self.ledger.replayed if entry.record.id in lacking]
        set_here = self._last_set(written_here - lacking)
        waiting = set()
        concerned = []  # a mark may lose here, though its record's change to the parents is made
        for entry, steps in zip(entries, _net_steps(entries), strict=True):
            if entry.record.begins_journal:
                continue
            made_before = len(self._backlog.unsaved)
            self._revive_edited_items(entry)
            for step in _steps_to_make(entry.record, steps, set_here):
                if not self._patcher.make(step.change, step.history, entry.record):
                    waiting.add(entry.record.id)
            concerned += [step.history.item for step in steps]
            if _concerns_unknown_item(entry):
                waiting.add(entry.record.id)
            with_dependencies = _given_dependencies(self._backlog.unsaved[made_before:])
            self._patcher.follow_new_ids(self._backlog.items.get(name) for name in with_dependencies)
        self._patcher.tidy_up(concerned)
        return waiting

    def take_back(self, edit: ReplayedRecord) -> bool:
        """Takes back only the harm that an outside edit did. Returns false if an item that it dropped is not known."""
        record, replaced = edit.record, _replaced_items(edit)
        later = {entry.record.id for entry in self.ledger.replayed if entry.record.tick > record.tick}
        set_later = self._last_set(later)
        is_whole = True
        with self._patcher.ids_apart():
            for change, history in reversed(edit.known_changes):
                if not self._is_harm(change, history, record, is_replaced=history in replaced):
                    continue
                if not self._patcher.make(change.inverted(), history, record):
                    is_whole = False
            self._patcher.follow_new_ids(
                history.item for history in self.ledger.histories if (history, "dependencies") not in set_later
            )
        self._patcher.tidy_up()
        return is_whole

    def _is_harm(self, change: BacklogChange, history: ItemHistory, edit: Record, *, is_replaced: bool) -> bool:
        is_rollback = edit.id in self.ledger.rollbacks
        if isinstance(change, Placement):
            return is_rollback if change.is_added else history.lost is edit
        if is_replaced:
            return True
        if change.field == "status":
            return history.set_back is edit
        return is_rollback or change.field in ("id", "dependencies")

    def _revive_edited_items(self, entry: ReplayedRecord) -> None:
        """As in a merge, what one side took out stays if the other side worked on it."""
        if not self.ledger.is_in_effect(entry.record):
            return
        for change, history in entry.known_changes:
            if history.item or not _is_edit(change):
                continue
            removal = history.removed_by
            if removal is None or removal is entry.record:
                continue
            if not removal.is_from_outside:  # what an outside edit dropped is for `take_back`
                self._put_back_items_of(removal)

    def _put_back_items_of(self, removal: Record) -> None:
        """Puts back all that a record took out, since those items may need each other."""
        entry = next(entry for entry in self.ledger.replayed if entry.record is removal)
        removals = [(change, history) for change, history in entry.known_changes if is_removal(change)]
        removals = [(change, history) for change, history in removals if history.removed_by is removal]
        with self._patcher.ids_apart():
            for change, history in reversed(removals):
                if not history.item:
                    self._patcher.make(change.inverted(), history, removal)
            self._patcher.follow_new_ids(history.item for _, history in removals)

    def _last_set(self, ids: Set[str]) -> dict[ItemField, int]:
        """The tick at which these records last set each field. Outside edits and what was undone do not count."""
        ticks = {}
        for entry in self.ledger.replayed:
            record = entry.record
            if record.id not in ids:
                continue
            if record.is_from_outside or not self.ledger.is_in_effect(record):
                continue
            for change, history in entry.known_changes:
                if isinstance(change, FieldChange):
                    ticks[history, change.field] = record.tick
        return ticks


def _net_steps(entries: list[ReplayedRecord]) -> list[list[_Step]]:
    """Each entry's steps. A run of marks on one item counts as one, so an undone mark does not undo another's."""
    steps = [[_Step(change, history) for change, history in entry.known_changes] for entry in entries]
    last_marks: dict[ItemHistory, tuple[_Step, FieldChange]] = {}
    for step in chain.from_iterable(steps):
        mark = step.change
        if not isinstance(mark, FieldChange) or mark.field != "status":
            continue
        if step.history in last_marks:
            earlier_step, earlier_mark = last_marks[step.history]
            if earlier_mark.new == mark.old:
                earlier_step.is_superseded = True
                mark = step.change = mark._replace(old=earlier_mark.old)
        last_marks[step.history] = step, mark
    return steps


def _steps_to_make(record: Record, steps: list[_Step], set_here: dict[ItemField, int]) -> list[_Step]:
    """If one item that the record took out has been worked on, all of them stay."""
    keeps_all_items = any(map(_would_remove_work, steps))
    chosen = []
    for step in steps:
        if step.is_superseded or _was_set_later(step, record, set_here):
            continue
        if keeps_all_items and is_removal(step.change):
            continue
        if record is step.history.lost or record is step.history.set_back:
            continue  # the harm of an outside edit is not done again
        chosen.append(step)
    return chosen


def _would_remove_work(step: _Step) -> bool:
    if not isinstance(step.change, Placement) or step.change.is_added:
        return False
    return step.history.item is not None and was_worked_on(step.history.item, step.change)


def _was_set_later(step: _Step, record: Record, set_here: dict[ItemField, int]) -> bool:
    """Two edits of dependencies are joined, so the later does not hide the earlier."""
    if isinstance(step.change, Placement) or step.change.field == "dependencies":
        return False
    return set_here.get((step.history, step.change.field), 0) > record.tick


def _concerns_unknown_item(entry: ReplayedRecord) -> bool:
    histories = entry.items + [history for _, history in entry.known_changes]
    return not all(history.introduced_by for history in histories)


def _is_edit(change: BacklogChange) -> bool:
    return isinstance(change, FieldChange) and not is_roll_up(change)


def _given_dependencies(changes: Iterable[BacklogChange]) -> set[str]:
    """The ids of the items whose dependencies these changes brought."""
    return {change.item.id for change in changes if isinstance(change, Placement) or change.field == "dependencies"}


def _replaced_items(edit: ReplayedRecord) -> set[ItemHistory]:
    """The items that got both another title and another text, which makes them other items."""
    retitled, rewritten = set(), set()
    for change, history in edit.known_changes:
        if isinstance(change, Placement):
            continue
        if change.field == "title":
            retitled.add(history)
        elif change.field in ("context_scope", "description"):
            rewritten.add(history)
    return retitled & rewritten
