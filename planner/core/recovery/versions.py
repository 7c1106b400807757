"""A session's tasks.json as its journal tells it, made from a copy and the records that the copy lacks."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain
from typing import NamedTuple

from planner.core.backlog.file import TasksFile, as_tasks
from planner.core.backlog.tree import Backlog
from planner.core.journal.apply import not_included
from planner.core.journal.difference import since_journal
from planner.core.journal.ledger import Ledger
from planner.core.journal.records import MERGE, OUTSIDE, Record
from planner.core.protection import TASKS
from planner.core.recovery.replay import Replay
from planner.core.recovery.sources import Copies, Copy

OWN = "the journal"  # as the source of a file that is mended from itself


class Version(NamedTuple):
    source: str
    tasks: TasksFile
    is_explained: bool  # no edit that the journal lacks is in it


class Versions:
    def __init__(self, key: str, records: list[Record], copies: Copies, written_here: Set[str] = frozenset()) -> None:
        self._key, self._records, self._copies, self._written_here = key, records, copies, written_here
        self._ids = frozenset(record.id for record in records)
        self._seals = {record.after for record in records}

    def rebuilt(self, own: TasksFile | None = None) -> Iterator[Version]:
        """The best first: from the copy that holds most of these records, and no others."""
        is_behind = own and own.seal in self._seals
        first = [Copy(OWN, self._ids, lambda: own.data)] if own and is_behind else []
        for group in chain([first], self._copies(self._key)):
            for copy in sorted(group, key=lambda copy: (len(copy.records - self._ids), -len(copy.records))):
                if tasks := as_tasks(copy.read(), TASKS):
                    yield self._caught_up(copy, tasks)

    def _caught_up(self, copy: Copy, tasks: TasksFile) -> Version:
        held = [record for record in self._records if record.id in copy.records]
        lacking = self._ids - copy.records
        is_explained = tasks.seal in self._seals and copy.records <= self._ids
        if is_explained and is_one_line(held):
            lacking = lacking.union(record.id for record in not_included(held, tasks.seal))
        if lacking:
            Replay(self._key, self._records, tasks.backlog).make(lacking, self._written_here)
            tasks.absorb_changes()
        return Version(copy.source, tasks, is_explained)

    def sealed(self, seals: Sequence[str]) -> Version | None:
        """A version that a later session recorded."""
        for group in self._copies(self._key):
            for copy in group:
                tasks = as_tasks(copy.read(), TASKS)
                if tasks and (tasks.seal in seals or self._caught_up(copy, tasks).tasks.seal in seals):
                    return Version(copy.source, tasks, is_explained=True)
        return None

    def outside_edit(self, tasks: TasksFile, op: str | None = None) -> Record:
        """The record that would bring the journal up to a file that was edited by hand, or merged by git."""
        last, is_linear = self._records[-1], is_one_line(self._records)
        found = TasksFile(tasks.data, tasks.display_path, checked=True).backlog
        explained = (version for version in self.rebuilt(tasks) if version.is_explained)
        last_written = next(self._identified(explained), None) if is_linear else None
        ledger = Ledger({self._key: self._records}, found)
        changes = since_journal(ledger, found, last_written, self._identified(self.rebuilt(tasks)))
        op = op or (OUTSIDE if is_linear else MERGE)
        return Record(op, tick=last.tick + 1, before=last.after, after=tasks.seal, changes=changes)

    def _identified(self, versions: Iterable[Version]) -> Iterator[Backlog]:
        for version in versions:
            backlog = TasksFile(version.tasks.data, TASKS, checked=True).backlog
            ledger = Ledger({self._key: self._records}, backlog)
            for item in backlog.walk():
                item.identity = ledger.of(item).identity
            yield backlog


def is_one_line(records: list[Record]) -> bool:
    """Whether each change was made on the result of the one before, since the journal last took in a merge."""
    beginnings = sum(record.begins_journal for record in records)
    since_merge = any(record.is_from_outside for record in records)
    return not records or (not not_included(records, records[-1].after) and (beginnings < 2 or since_merge))
