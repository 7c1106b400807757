"""A session's history.jsonl. Nothing else looks at its bytes.

A change stages its new tasks.json under the record's id, appends the record, and renames. The rename takes the staged
file away, so a last record whose staged file is still there is exactly one whose rename never came.
"""

import os
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from planner.core.hashes import fingerprint
from planner.core.journal.lines import DamagedLine, DecodedJournal, decode_journal, decode_line, lines_by_id
from planner.core.journal.records import Record, in_causal_order
from planner.core.protection import HISTORY, TASKS
from planner.core.text import refuse_conflict
from planner.errors import SessionFileError
from planner.store.actor import default_actor
from planner.store.clock import timestamp
from planner.store.disk import Disk
from planner.store.project import Project

_FIRST_READ = 16384


class JournalTail(NamedTuple):
    last: Record | None  # the last record that counts
    end: int  # where it ends; whatever follows was left by a write that did not finish


class JournalFile:
    """One journal, which is read and decoded once, on first use."""

    def __init__(self, disk: Disk, folder: Path) -> None:
        self._disk = disk
        self.path = folder / HISTORY

    def staged_path(self, record_id: str) -> Path:
        return self.path.with_name(f".{TASKS}.{record_id}.tmp")

    @cached_property
    def _data(self) -> bytes:
        return self._disk.read_if_there(self.path) or b""

    @cached_property
    def _decoded(self) -> DecodedJournal:
        return decode_journal(self._data)

    @cached_property
    def records(self) -> list[Record]:
        """The records that count, oldest first. Damaged lines are passed over."""
        records = list(self._decoded.records)
        while records and self.staged_path(records[-1].id).exists():
            records.pop()
        return in_causal_order(records)

    def note_appended(self, records: list[Record]) -> None:
        """Take in records that were just written. What was decoded is kept, and the rest forgotten."""
        vars(self).pop("_data", None)
        if "records" in vars(self):
            self.records = in_causal_order(self.records + records)
        else:
            vars(self).pop("_decoded", None)

    @property
    def damaged_lines(self) -> list[DamagedLine]:
        return self._decoded.damaged

    def lines(self) -> dict[str, bytes]:
        """The records that count, by id and undecoded."""
        lines = lines_by_id(self._data.split(b"\n"))
        while lines and self.staged_path(next(reversed(lines))).exists():
            lines.popitem()
        return lines

    def has_record(self, record_id: str) -> bool:
        return record_id.encode() in self._data

    def counts_tokens(self) -> bool:
        """Whether any record counts tokens. It decodes nothing, so that `status` stays quick."""
        return b'"tokens":' in self._data

    def has_check_results(self) -> bool:
        """Whether any record holds the results of checks. It decodes nothing, so that `mark` stays quick."""
        return b'"checked":' in self._data

    def has_verdicts(self) -> bool:
        """Whether any record holds a review. With none, nobody has to read the PRD to show verdicts."""
        return b'"verdicts":' in self._data

    def fingerprint(self) -> str:
        """Stands for the records that count, without decoding them."""
        return fingerprint(self._data) + " ".join(sorted(map(str, self.path.parent.glob(self.staged_path("*").name))))

    def require_readable(self) -> None:
        if not self.damaged_lines:
            return
        display_path, first = self._disk.display_path(self.path), self.damaged_lines[0]
        refuse_conflict(self._data.decode(errors="replace"), display_path)
        message = f"{display_path}, line {first.number}: {first.problem}."
        raise SessionFileError("invalid-history", message, "Run `planner restore`.", path=display_path)

    def read_tail(self) -> JournalTail:
        """Reads only the end of the file, however long the history is."""
        if not self.path.exists():
            return JournalTail(None, 0)
        with self._disk.failing("read", self.path), open(self.path, "rb") as file:
            size, length = file.seek(0, os.SEEK_END), _FIRST_READ
            while True:
                start = file.seek(max(size - length, 0))
                tail = self._last_record(file.read(), start)
                if tail.last or not start:
                    return tail
                length *= 16

    def last_tick(self) -> int:
        last = self.read_tail().last
        if not last:
            return 0
        return last.tick or self.records[-1].tick

    def _last_record(self, data: bytes, start: int) -> JournalTail:
        end = len(data)
        while end:
            begin = data.rfind(b"\n", 0, end - 1) + 1
            if not begin and start:
                break
            line = data[begin:end]
            decoded = decode_line(line)
            if isinstance(decoded, Record):
                if not self.staged_path(decoded.id).exists():
                    return JournalTail(decoded, start + end)
            elif line.strip():
                self.require_readable()
            end = begin
        return JournalTail(None, 0)


def stamped(record: Record, project: Project, actor: str | None, *, after_tick: int) -> Record:
    """Give a record its id, time, tick, actor and commit."""
    return record._replace(
        id=os.urandom(6).hex(),
        time=timestamp(),
        tick=after_tick + 1,
        actor=actor or default_actor(project),
        commit=project.commit,
    )
