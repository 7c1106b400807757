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

THE_JOURNAL = "the journal"  # as the source of a file that is mended from itself


class Version(NamedTuple):
    source: str
    tasks: TasksFile
    is_explained: bool  # no edit that the journal lacks is in it


class Versions:
    """Rebuilds one session's tasks.json from the copies that the local log and git have of it."""

    def __init__(self, key: str, records: list[Record], copies: Copies, written_here: Set[str] = frozenset()) -> None:
        self._key, self._records, self._copies, self._written_here = key, records, copies, written_here
        self._ids = frozenset(record.id for record in records)
        self._seals = {record.after for record in records}

    def rebuilt(self, working: TasksFile | None = None) -> Iterator[Version]:
        """Yields a version for each sound copy, the best first. The working file is best, if planner wrote it."""
        if working and working.seal in self._seals:
            yield self._caught_up(Copy(THE_JOURNAL, self._ids, lambda: working.data), reread(working))
        for group in self._copies(self._key):
            for copy in sorted(group, key=self._distance):
                if tasks := as_tasks(copy.read(), TASKS):
                    yield self._caught_up(copy, tasks)

    def _distance(self, copy: Copy) -> tuple[int, int]:
        """A copy is better if it holds fewer records that do not belong, and then if it holds more that do."""
        return len(copy.records - self._ids), -len(copy.records)

    def _caught_up(self, copy: Copy, tasks: TasksFile) -> Version:
        in_its_journal = [record for record in self._records if record.id in copy.records]
        lacking = self._ids - copy.records
        is_explained = tasks.seal in self._seals and copy.records <= self._ids
        if is_explained and is_linear(in_its_journal):
            lacking = lacking.union(record.id for record in not_included(in_its_journal, tasks.seal))
        if lacking:
            Replay(self._key, self._records, tasks.backlog).make_again(lacking, self._written_here)
            tasks.store_changes()
        return Version(copy.source, tasks, is_explained)

    def sealed(self, seals: Sequence[str]) -> Version | None:
        """Finds a copy that has one of these seals, as it is or once it has caught up."""
        for copy in chain.from_iterable(self._copies(self._key)):
            tasks = as_tasks(copy.read(), TASKS)
            if not tasks:
                continue
            if tasks.seal in seals or self._caught_up(copy, tasks).tasks.seal in seals:
                return Version(copy.source, tasks, is_explained=True)
        return None

    def outside_edit(self, tasks: TasksFile) -> Record:
        """The record that would bring the journal up to a file that was edited by hand, or merged by git."""
        op, last_written = MERGE, None
        if is_linear(self._records):
            explained = (version for version in self.rebuilt(tasks) if version.is_explained)
            op, last_written = OUTSIDE, next(self._with_identities(explained), None)
        found = reread(tasks).backlog
        ledger = Ledger({self._key: self._records}, found)
        changes = since_journal(ledger, found, last_written, self._with_identities(self.rebuilt(tasks)))
        last = self._records[-1]
        return Record(op, tick=last.tick + 1, before=last.after, after=tasks.seal, changes=changes)

    def _with_identities(self, versions: Iterable[Version]) -> Iterator[Backlog]:
        for version in versions:
            backlog = reread(version.tasks).backlog
            ledger = Ledger({self._key: self._records}, backlog)
            for item in backlog.walk():
                item.identity = ledger.of(item).identity
            yield backlog


def reread(tasks: TasksFile) -> TasksFile:
    """A copy of the file as its bytes have it, to change without touching the original."""
    return TasksFile(tasks.data, TASKS, checked=True)


def is_linear(records: list[Record]) -> bool:
    """Whether each change was made on the result of the one before, since the journal last took in a merge."""
    if not records:
        return True
    if not_included(records, records[-1].after):
        return False
    was_begun_twice = sum(record.begins_journal for record in records) > 1
    return not was_begun_twice or any(record.is_from_outside for record in records)
