"""Doing a record's changes again, or taking them back."""

import copy

from planner.core.backlog.tree import Backlog, Item, Json
from planner.core.journal.records import MERGE, OUTSIDE


def inverse(changes: list[Json]) -> list[Json]:
    inverted = []
    for change in reversed(changes):
        if "field" in change:
            renamed = (
                {"item" if change["field"] == "id" else "title": change["from"]}
                if change["field"] in ("id", "title")
                else {}
            )
            inverted.append(change | {"from": change["to"], "to": change["from"]} | renamed)
        else:
            did, does = ("added", "removed") if "added" in change else ("removed", "added")
            inverted.append({key: value for key, value in change.items() if key != did} | {does: change[did]})
    return inverted


def apply_changes(backlog: Backlog, changes: list[Json], *, careful: bool = False) -> list[Json]:
    """Returns those that could not be made. With `careful`, that includes any to a field that has changed since."""
    skipped: list[Json] = []
    stale_parents: list[Json] = []
    for change in changes:
        name, item = change.get("field"), _find(backlog, change)
        if "added" in change:
            parent = backlog.items.get(change.get("parent") or "")
            if not change["added"] or change["item"] in backlog.items or (change.get("parent") and not parent):
                skipped.append(change)
            else:
                backlog.add(parent, copy.deepcopy(change["added"]), change.get("position"))
        elif item is None or (name is None and careful and item.children):
            skipped.append(change)
        elif name is None:
            backlog.remove(item)
        elif careful and item.node.get(name) not in (change["from"], change["to"]):
            (stale_parents if name == "status" and item.children else skipped).append(change)
        elif name == "id":
            backlog.renumber(item, change["to"])
        else:
            backlog.set(item, name, change["to"])
    if stale_parents:
        backlog.roll_up(backlog.subtasks())
    return skipped


def _find(backlog: Backlog, change: Json) -> Item | None:
    name = change.get("field")
    item_id = change["from"] if name == "id" else change["item"]
    titles = (change["title"], change["from"]) if name == "title" else (change["title"],)
    item = backlog.items.get(item_id)
    if "added" in change or (item and item.title in titles):
        return item
    # A merge may have renumbered it since.
    namesakes = [other for other in backlog.walk() if other.title in titles and other.level == item_id.count(".")]
    return namesakes[0] if len(namesakes) == 1 else item


def not_included(records: list[Json], seal: str | None) -> list[Json]:
    """The records, in time order, whose changes the tasks.json with this seal lacks."""
    lacking = []
    for record in reversed(records):
        if record.get("after") != seal:
            lacking += [record] if record.get("changes") or "baseline" in record else []
        elif record["op"] in (OUTSIDE, MERGE, "restore") or "baseline" in record:
            break
        else:
            seal = record.get("before")
    return lacking[::-1]
