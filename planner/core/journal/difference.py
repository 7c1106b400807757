"""What changed between two backlogs, as entries for the journal."""

from planner.core.backlog.ids import own_number
from planner.core.backlog.tree import Backlog, Item, Json, placement
from planner.core.journal.ledger import Ledger


def between(old: Backlog, new: Backlog) -> list[Json]:
    """Items are the same if their ids are."""
    pairs = {item: old.items[item.id] for item in new.walk() if item.id in old.items}
    removed = [_placed(item, "removed", old) for item in reversed(list(old.walk())) if item.id not in new.items]
    changed = [
        change
        for item in new.walk()
        for change in (_fields(pairs[item], item) if item in pairs else [_placed(item, "added", new)])
    ]
    return removed + changed


def since_journal(ledger: Ledger, now: Backlog, last_written: Backlog | None) -> list[Json]:
    """How a backlog differs from what the journal last saw.

    Without that file, only ids, titles and statuses are known.
    """
    changes = []
    # Children before parents and last to first, so that putting them back in reverse finds each one's place.
    for memory in sorted(
        ledger.memories, key=lambda memory: (memory.id.count("."), own_number(memory.id)), reverse=True
    ):
        if memory.present and not memory.item:
            known = last_written and last_written.items.get(memory.id)
            unknown: Json = {"item": memory.id, "title": memory.title, "removed": {}}
            changes.append(_placed(known, "removed", last_written) if known and last_written else unknown)
    for item in now.walk():
        memory = ledger.of(item)
        known = last_written and last_written.items.get(memory.id)
        if not memory.present:
            changes.append(_placed(item, "added", now))
        elif known:
            changes += _fields(known, item)
        else:
            remembered = {"id": memory.id, "title": memory.title, "status": memory.status}
            changes += [_change(item, key, value) for key, value in remembered.items() if item.node[key] != value]
    return changes


def _fields(old: Item, new: Item) -> list[Json]:
    before, after = old.fields, new.fields
    if before == after:
        return []
    from deepdiff import DeepDiff

    differences = DeepDiff(before, after, view="tree", threshold_to_diff_deeper=0, ignore_private_variables=False)
    keys = {level.path(output_format="list")[0] for levels in differences.values() for level in levels}
    return [_change(new, key, before.get(key)) for key in {**before, **after} if key in keys]


def _change(item: Item, key: str, before: object) -> Json:
    return item.mention() | {"field": key, "from": before, "to": item.node.get(key)}


def _placed(item: Item, verb: str, backlog: Backlog) -> Json:
    return placement(item, verb, (item.parent.children if item.parent else backlog.phases).index(item))
