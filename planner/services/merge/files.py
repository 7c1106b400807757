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
    """Merges two versions of a file, by the rule for its name. `base` is empty if both sides made it."""
    if path.name == TASKS:
        return _merge_tasks(path, base, ours, theirs, prefer)
    if path.name == HISTORY:
        return Merged(encode_records(_merged_records(base, ours, theirs)) + _malformed_lines(ours, theirs), [])
    return Merged(max(ours, theirs, key=lambda data: _precedence(path.name, data)), [])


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
    """Ranks a version of a file that is taken whole: by its parents if it names any, and otherwise by its length.

    session.json and delta_from.txt name the same parents, so the same side wins both.
    """
    data = data.replace(b"\r\n", b"\n")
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
    if base.strip():
        merge = Merge(TasksFile(base, f"the common {TASKS}").backlog, one.backlog, other.backlog)
    else:
        merge = Merge(None, one.backlog, other.backlog, _carried_ids(path))
    text = dump_like(merge.document(prefer_ours=prefer != "theirs"), one.text)
    conflicts = [] if prefer else merge.conflicts
    if conflicts:
        text = with_markers(text, dump_like(merge.document(prefer_ours=False), one.text))
    return Merged(text.encode(errors="backslashreplace"), conflicts)


def _carried_ids(path: Path) -> frozenset[str]:
    """The ids in the parents of the session that holds this tasks.json, if the plan can be read."""
    session_folder = path.parent
    with suppress(PlannerError):
        plan = Plan.at(session_folder.parent.parent)
        parents = plan.lineage.parents.get(session_folder.name, ())
        return frozenset(item_id for parent in parents for item_id in plan.open(parent).backlog.items)
    return frozenset()
