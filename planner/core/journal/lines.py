"""A journal's bytes to records, and back."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from planner.core.fields import MalformedError
from planner.core.journal.records import Record

_ID = re.compile(rb'"id": ?"([^"]+)"')
_SHORT_LINE_BYTES, _REMEMBERED_LINES = 2000, 10_000


class DamagedLine(NamedTuple):
    number: int
    problem: str
    data: bytes
    record_id: str | None = None  # if it is a record, with a key of the wrong kind


class DecodedJournal(NamedTuple):
    records: list[Record]  # in the file's order
    damaged: list[DamagedLine]


def encode_records(records: Iterable[Record]) -> bytes:
    return b"".join((record.line or _encode(record)) + b"\n" for record in records)


def _encode(record: Record) -> bytes:
    return json.dumps(record.to_json(), ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def decode_line(line: bytes, number: int = 0) -> Record | DamagedLine:
    decode = _decode_short_line if len(line) <= _SHORT_LINE_BYTES else _decode
    decoded = decode(line)
    if isinstance(decoded, DamagedLine):
        return decoded._replace(number=number)
    return decoded


def _decode(line: bytes) -> Record | DamagedLine:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict) or not isinstance(value.get("id"), str):
        return DamagedLine(0, "this is not a record of planner's", line)
    try:
        return Record.from_json(value, line.strip())
    except MalformedError as error:
        return DamagedLine(0, str(error), line, value["id"])


# A run or a server reads the same journal again after every change. Both limits keep its memory bounded.
_decode_short_line = lru_cache(_REMEMBERED_LINES)(_decode)


def decode_journal(data: bytes | None) -> DecodedJournal:
    """Sorts a journal's lines into records and damage. A last line that was cut short counts for nothing."""
    journal = DecodedJournal([], [])
    lines = (data or b"").split(b"\n")
    last_tick = 0
    for number, line in enumerate(lines, 1):
        decoded = decode_line(line, number)
        if isinstance(decoded, Record):
            if last_tick and not decoded.tick:
                decoded = decoded._replace(tick=last_tick)  # an older planner appended it
            last_tick = decoded.tick
            journal.records.append(decoded)
            continue
        is_whole_line = line.strip() and number < len(lines)
        if is_whole_line or decoded.record_id:
            journal.damaged.append(decoded)
    return journal


def lines_by_id(lines: Iterable[bytes]) -> dict[str, bytes]:
    """Finds each line's id without decoding it, which is ten times as quick. A record's own id is its first."""
    found = {}
    for line in map(bytes.strip, lines):
        match = _ID.search(line)
        if match and line.endswith(b"}"):
            found[match[1].decode(errors="replace")] = line
    return found
