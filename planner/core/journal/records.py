"""The lines of history.jsonl. Each stands alone, so that a union of two branches' files is a valid journal."""

import json
from collections.abc import Iterable

from planner.core.backlog.tree import Json

START, ADOPT, OUTSIDE, MERGE = "start", "adopt", "outside", "merge"
_ENTRY_LISTS = ("baseline", "changes", "items", "links", "inherited", "aliases")


def encode(record: Json) -> bytes:
    line = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return line.encode(errors="backslashreplace") + b"\n"


def decode_record(line: bytes) -> Json | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(record, dict) or not all(isinstance(record.get(key), str) for key in ("id", "time", "op")):
        return None
    return record if all(_are_entries(record.get(key, [])) for key in _ENTRY_LISTS) else None


def _are_entries(entries: object) -> bool:
    return isinstance(entries, list) and all(
        isinstance(entry, dict) and "item" in entry and "title" in entry for entry in entries
    )


def decode_all(data: bytes) -> tuple[list[Json], list[int]]:
    """The records, and the numbers of the lines that are none. A last line that was cut short counts for nothing."""
    records, unreadable = [], []
    lines = data.split(b"\n")
    for number, line in enumerate(lines, 1):
        if record := decode_record(line):
            records.append(record)
        elif line.strip() and number < len(lines):
            unreadable.append(number)
    return records, unreadable


def in_time_order(records: Iterable[Json]) -> list[Json]:
    """Oldest first, each once."""
    return sorted(
        {record["id"]: record for record in records}.values(), key=lambda record: (record["time"], record["id"])
    )


def file_seals(records: Iterable[Json], name: str) -> set[str]:
    """What a file that never changes may hash to. Two branches that made the same session each recorded theirs."""
    return {record["files"][name] for record in records if name in record.get("files", {})}
