"""Merging one file of a session: what git's merge driver and `reconcile` both do."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from planner.core.journal.records import decode_all, encode, in_time_order
from planner.core.jsontext import dump_like
from planner.core.merge.markers import with_markers
from planner.core.merge.threeway import Merge
from planner.core.protection import DELTA_FROM, HISTORY, METADATA, TASKS
from planner.errors import PlannerError
from planner.services.loading.plan import Plan
from planner.store.tasks import TasksFile


class Merged(NamedTuple):
    data: bytes
    conflicts: list[str]


def merge_file(path: Path, base: bytes, ours: bytes, theirs: bytes, prefer: str | None = None) -> Merged:
    """`base` is empty if both sides made the file."""
    if path.name == TASKS:
        return _merge_tasks(path, base, ours, theirs, prefer)
    if path.name == HISTORY:
        # A cherry-pick brings only the records that its commit added.
        earlier = {record["id"] for record in decode_all(base)[0]}
        records = decode_all(ours)[0] + [record for record in decode_all(theirs)[0] if record["id"] not in earlier]
        return Merged(b"".join(map(encode, in_time_order(records))), [])
    return Merged(max(ours, theirs, key=lambda data: _precedence(path.name, data.replace(b"\r\n", b"\n"))), [])


def _precedence(name: str, data: bytes) -> tuple[int, list[str], bytes]:
    """The version with more parents, else the longer, else the one that sorts last.

    session.json and delta_from.txt agree.
    """
    parents = [line.rpartition("/")[2] for line in data.decode(errors="replace").split()] if name == DELTA_FROM else []
    with suppress(ValueError, KeyError, TypeError):
        parents = list(json.loads(data)["parents"]) if name == METADATA else parents
    return len(parents) if name in (DELTA_FROM, METADATA) else len(data), parents, data


def _merge_tasks(path: Path, base: bytes, ours: bytes, theirs: bytes, prefer: str | None) -> Merged:
    one, other = TasksFile(ours, f"our {TASKS}"), TasksFile(theirs, f"their {TASKS}")
    common = TasksFile(base, f"the common {TASKS}").backlog if base.strip() else None
    merge = Merge(common, one.backlog, other.backlog, frozenset() if common else _carried_ids(path))
    text = dump_like(merge.document(prefer_ours=prefer != "theirs"), one.text)
    if merge.conflicts and not prefer:
        text = with_markers(text, dump_like(merge.document(prefer_ours=False), one.text))
    return Merged(text.encode(errors="backslashreplace"), [] if prefer else merge.conflicts)


def _carried_ids(path: Path) -> frozenset[str]:
    with suppress(PlannerError):
        plan = Plan.at(path.parent.parent.parent)
        return frozenset(
            name
            for parent in plan.lineage.parents.get(path.parent.name, ())
            for name in plan.open(parent).backlog.items
        )
    return frozenset()
