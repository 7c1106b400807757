"""What changed between two backlogs, as entries for the journal."""

from collections.abc import Iterable, Iterator
from itertools import chain

from planner.core.backlog.changes import BacklogChange, FieldChange, Mention, Placement
from planner.core.backlog.ids import ItemRef, own_number
from planner.core.backlog.tree import Backlog, Item
from planner.core.journal.identity import are_known_to_differ
from planner.core.journal.ledger import Ledger


def between(old: Backlog, new: Backlog) -> list[BacklogChange]:
    """The changes that turn `old` into `new`. Items are the same if their ids are, unless their identities differ."""
    pairs: dict[Item, Item] = {}
    for item in new.walk():
        earlier = old.items.get(item.id)
        if not earlier or are_known_to_differ(earlier.identity, item.identity):
            continue
        if item.parent is None or item.parent in pairs:
            pairs[item] = earlier
    kept = set(pairs.values())
    changes: list[BacklogChange] = [
        _placement(item, old, is_added=False) for item in reversed(list(old.walk())) if item not in kept
    ]
    for item in new.walk():
        if item in pairs:
            changes += _field_changes(pairs[item], item)
        else:
            changes.append(_placement(item, new, is_added=True))
    return changes


def since_journal(
    ledger: Ledger, now: Backlog, last_written: Backlog | None, earlier: Iterable[Backlog] = ()
) -> list[BacklogChange]:
    """How a backlog differs from what the journal last saw. Without that file, only ids, titles and statuses count.

    Items that are gone are looked up in `earlier` too. The items of these backlogs have their identities.
    """
    written = {}
    if last_written:
        written = {item.identity: item for item in last_written.walk()}
        earlier = chain([last_written], earlier)
    changes: list[BacklogChange] = [*_removals(ledger, earlier)]
    for item in now.walk():
        history = ledger.of(item)
        if not history.present:
            mention = item.as_mention()
            if history.removed_as:  # it has come back
                mention = mention._replace(identity=history.identity)
            changes.append(_placement(item, now, is_added=True)._replace(item=mention))
            continue
        remembered = {"id": history.id, "title": history.title, "status": history.status}
        found = [_change(item, key, value) for key, value in remembered.items() if item.node[key] != value]
        if history.identity in written:
            found += [own for own in _field_changes(written[history.identity], item) if own.field not in remembered]
        changes += [change._replace(item=change.item._replace(identity=history.identity)) for change in found]
    return changes


def _removals(ledger: Ledger, versions: Iterable[Backlog]) -> Iterator[Placement]:
    """The items that are gone: children before parents and last to first, so that each can be put back in its place."""
    gone = [history for history in ledger.histories if history.present and not history.item]
    gone.sort(key=lambda history: (ItemRef(history.id).level, own_number(history.id)), reverse=True)
    if not gone:
        return
    found = _last_seen({history.identity for history in gone}, versions)
    for history in gone:
        mention = Mention(history.id, history.title, history.identity)
        placement = found.get(history.identity) or Placement(mention, is_added=False, node={})
        yield placement._replace(item=mention)


def _last_seen(identities: set[str], versions: Iterable[Backlog]) -> dict[str | None, Placement]:
    """Each of these items as the first version that has it had it. No more versions are read than it takes."""
    found: dict[str | None, Placement] = {}
    for version in versions:
        items = [item for item in version.walk() if item.identity in identities]
        found = {item.identity: _placement(item, version, is_added=False) for item in items} | found
        if identities <= found.keys():
            break
    return found


def _field_changes(old: Item, new: Item) -> list[FieldChange]:
    before, after = old.fields, new.fields
    if before == after:
        return []
    from deepdiff import DeepDiff

    differences = DeepDiff(before, after, view="tree", threshold_to_diff_deeper=0, ignore_private_variables=False)
    keys = {level.path(output_format="list")[0] for levels in differences.values() for level in levels}
    return [_change(new, key, before.get(key)) for key in {**before, **after} if key in keys]


def _change(item: Item, key: str, before: object) -> FieldChange:
    return FieldChange(item.as_mention(), key, before, item.node.get(key))


def _placement(item: Item, backlog: Backlog, *, is_added: bool) -> Placement:
    return item.placement(is_added=is_added, position=backlog.children_of(item.parent).index(item))
