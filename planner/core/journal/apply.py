"""Making a list of changes in a backlog."""

import copy
from collections.abc import Iterable

from planner.core.backlog.changes import BacklogChange, FieldChange, Placement
from planner.core.backlog.ids import ItemRef
from planner.core.backlog.tree import Backlog, Item
from planner.core.journal.identity import are_known_to_differ
from planner.core.journal.records import Record


def apply_changes(backlog: Backlog, changes: Iterable[BacklogChange], *, careful: bool = False) -> list[BacklogChange]:
    """Makes the changes, and returns those that could not be made.

    With `careful`, a field that has changed since is left alone, and so is an item that has gained children.
    """
    skipped: list[BacklogChange] = []
    has_stale_parents = False
    for change in changes:
        if isinstance(change, Placement):
            was_made = _add(backlog, change) if change.is_added else _remove(backlog, change, careful)
        elif (item := _find(backlog, change)) is None:
            was_made = False
        elif careful and item.node.get(change.field) not in (change.old, change.new):
            was_made = False
            if change.field == "status" and item.children:  # a parent's follows from its children
                was_made = has_stale_parents = True
        else:
            _set(backlog, item, change)
            was_made = True
        if not was_made:
            skipped.append(change)
    if has_stale_parents:
        backlog.roll_up(backlog.subtasks())
    return skipped


def _add(backlog: Backlog, change: Placement) -> bool:
    if not change.node or change.item.id in backlog.items:
        return False
    parent = backlog.items.get(change.parent or "")
    if change.parent and not parent:
        return False
    backlog.add(parent, copy.deepcopy(change.node), change.position, change.item.identity)
    return True


def _remove(backlog: Backlog, change: Placement, careful: bool) -> bool:
    item = _find(backlog, change)
    if item is None:
        return False
    if careful and item.children:
        return False
    backlog.remove(item)
    return True


def _set(backlog: Backlog, item: Item, change: FieldChange) -> None:
    if change.field == "id":
        backlog.renumber(item, change.new)
    else:
        backlog.set(item, change.field, change.new)


def _find(backlog: Backlog, change: BacklogChange) -> Item | None:
    """Finds the item that a change is to. A merge may have renumbered it since the change was recorded."""
    mention = change.item_before if isinstance(change, FieldChange) else change.item
    titles = (mention.title, change.item.title)
    item = backlog.items.get(mention.id)
    if mention.identity:
        if item and item.identity == mention.identity:
            return item
        if item is None or item.identity:
            for other in backlog.walk():
                if other.identity == mention.identity:
                    return other
    if item and item.title in titles:
        return item
    level = ItemRef(mention.id).level
    namesakes = [other for other in backlog.walk() if other.title in titles and other.level == level]
    if len(namesakes) == 1:
        return namesakes[0]
    if item and are_known_to_differ(item.identity, mention.identity):
        return None
    return item


def not_included(records: list[Record], seal: str | None) -> list[Record]:
    """The records, in order, whose changes the tasks.json with this seal lacks."""
    lacking = []
    for record in reversed(records):
        if record.after != seal:
            if record.changes or record.begins_journal:
                lacking.append(record)
        elif _stands_for_all_before(record):
            break
        else:
            seal = record.before
    return lacking[::-1]


def _stands_for_all_before(record: Record) -> bool:
    """Whether the record took account of the whole file, and not only of a change to it."""
    return record.is_from_outside or record.op == "restore" or record.begins_journal
