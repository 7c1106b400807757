"""Merging one file of a session: what git's merge driver and `reconcile` both do."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from planner.core.backlog.file import TasksFile
from planner.core.journal.lines import decode_journal, encode_records
from planner.core.journal.records import Record, has_beginning, in_causal_order
from planner.core.jsontext import dump_like
from planner.core.merge.markers import with_markers
from planner.core.merge.threeway import Merge
from planner.core.metadata import SessionMetadata
from planner.core.protection import DELTA_FROM, HISTORY, METADATA, TASKS
from planner.errors import PlannerError
from planner.services.load.plan import Plan


class Merged(NamedTuple):
    data: bytes
    conflicts: list[str]


def merge_file(path: Path, base: bytes, ours: bytes, theirs: bytes, prefer: str | None = None) -> Merged:
    """`base` is empty if both sides made the file."""
    if path.name == TASKS:
        return _merge_tasks(path, base, ours, theirs, prefer)
    if path.name == HISTORY:
        return Merged(encode_records(_merged_records(base, ours, theirs)) + _malformed_lines(ours, theirs), [])
    return Merged(max(ours, theirs, key=lambda data: _precedence(path.name, data.replace(b"\r\n", b"\n"))), [])


def _merged_records(base: bytes, ours: bytes, theirs: bytes) -> list[Record]:
    """A cherry-pick brings only the records that its commit added, and a revert takes out only those."""
    earlier, one, other = (decode_journal(side).records for side in (base, ours, theirs))
    gone: set[str] = set()
    for side in filter(has_beginning, (one, other)):
        gone |= {record.id for record in earlier} - {record.id for record in side}
    return in_causal_order(record for record in one + other if record.id not in gone)


def _malformed_lines(*journals: bytes) -> bytes:
    """A record with one wrong key is kept, for `audit` to name and `restore` to mend."""
    lines = (line.data for journal in journals for line in decode_journal(journal).damaged if line.record_id)
    return b"".join(line + b"\n" for line in dict.fromkeys(lines))


def _precedence(name: str, data: bytes) -> tuple[int, list[str], bytes]:
    """The version with more parents, else the longer, else the one that sorts last.

    session.json and delta_from.txt agree.
    """
    parents: list[str] = []
    if name == DELTA_FROM:
        parents = [line.rpartition("/")[2] for line in data.decode(errors="replace").split()]
    elif name == METADATA:
        with suppress(ValueError):
            parents = SessionMetadata.from_json(json.loads(data)).parents
    else:
        return len(data), parents, data
    return len(parents), parents, data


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
