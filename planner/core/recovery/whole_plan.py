"""The one decision on what is missing from a plan, and on what the whole plan is. It reads and writes nothing.

Each change that was acknowledged here, or is in HEAD's history, belongs in the working plan, unless it was undone,
reverted or accepted as gone. A change that only another branch, a stash or a dropped commit holds does not.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from planner.core.backlog.changes import is_removal
from planner.core.backlog.file import TasksFile
from planner.core.journal.ledger import Ledger, ReplayedRecord
from planner.core.journal.records import START, Record, in_causal_order
from planner.core.journal.seals import Seals
from planner.core.lineage import in_order
from planner.core.recovery.missing_records import MissingRecords
from planner.core.recovery.replay import Replay
from planner.core.recovery.sources import Copies, InGit, Logged, WorkingSession
from planner.core.recovery.versions import THE_JOURNAL, Version, Versions, is_linear, reread


@dataclass
class WholeSession:
    """A session as it should be, and how the working one falls short of that."""

    records: list[Record]
    missing: list[Record]  # those of them that the working plan lacks
    tasks: TasksFile | None  # None if no sound copy was found
    source: str = THE_JOURNAL
    is_gone: bool = False
    can_let_go: list[str] = field(default_factory=list)  # what `restore --accept` would record
    dropped: list[str] = field(default_factory=list)  # the ids of items that edits from outside took out
    set_back: list[str] = field(default_factory=list)
    repair: Record | None = None  # for a tasks.json that the records do not explain


def whole_plan(
    working: Mapping[str, WorkingSession], log: Logged, git: InGit, copies: Copies
) -> dict[str, WholeSession]:
    """Returns each session that belongs, by key. The latest comes first, since it seals its parents."""
    found, seals = MissingRecords(working, log, git), Seals()
    plan = {}
    for key in reversed(in_order(found.missing)):
        session = working.get(key) or WorkingSession([], None)
        cannot_wait = found.needed.union(git.on_branch.get(key, ()))
        mender = _SessionMender(key, session, copies, log.written_to(key), cannot_wait)
        whole = mender.with_missing(found.missing[key])
        whole.is_gone = key not in working
        whole.can_let_go = _can_let_go(key, whole, found.needed)
        mender.take_back_harm(whole)
        mender.keep_sealed(whole, seals.required(key, whole.records))
        seals.learn(session.metadata, whole.records)
        plan[key] = whole
    return plan


def _can_let_go(key: str, whole: WholeSession, needed: Set[str]) -> list[str]:
    """The missing records that the plan can do without. Another tool's session has no start, so its key is given."""
    if whole.is_gone and key in needed:
        return []
    names = [record.id for record in whole.missing if record.id not in needed]
    if whole.is_gone and not any(record.op == START for record in whole.records):
        names.append(key)
    return names


@dataclass
class _SessionMender:
    """The three steps from a working session to a whole one."""

    key: str
    session: WorkingSession
    copies: Copies
    written_here: Set[str]
    cannot_wait: Set[str]  # the records that are committed, or that the plan needs

    def with_missing(self, missing: list[Record]) -> WholeSession:
        """Brings these records back. One that was never committed waits, if only another branch has its item."""
        records = self.session.records
        if missing:
            records = in_causal_order(records + missing)
        whole = WholeSession(records, missing, self.session.tasks)
        replacement = self._replacement(whole)
        if replacement:
            whole.source, whole.tasks = replacement.source, replacement.tasks
        if not missing or not whole.tasks:
            return whole

        tasks = reread(whole.tasks)
        lacking = {record.id for record in missing}
        waiting = Replay(self.key, records, tasks.backlog).make_again(lacking, self.written_here) - self.cannot_wait
        if waiting:
            return self.with_missing([record for record in missing if record.id not in waiting])
        if not replacement and not _was_only_the_journal_cut(whole, whole.tasks):
            tasks.store_changes()
            whole.tasks = tasks
        return whole

    def _replacement(self, whole: WholeSession) -> Version | None:
        """A tasks.json that is rebuilt from a copy, if the working one is gone or cannot be trusted."""
        versions = self._versions(whole).rebuilt()
        if not whole.tasks:
            return next(versions, None)
        committed = [record for record in whole.missing if record.id in self.cannot_wait]
        if _may_be_merged_as_text(whole.tasks, self.session.records, committed):
            return next((version for version in versions if version.is_explained), None)
        return None

    def take_back_harm(self, whole: WholeSession) -> None:
        """Edits from outside, on record or not yet, may not drop items or set work back."""
        if not whole.tasks or not whole.records:
            return
        records, last_seal = whole.records, whole.records[-1].after
        if whole.tasks.seal != last_seal:
            records = [*records, self._versions(whole).outside_edit(whole.tasks)]
        if not any(record.is_from_outside for record in records):
            return

        tasks = reread(whole.tasks)
        replay = Replay(self.key, records, tasks.backlog)
        harmful = _note_harm(whole, replay.ledger)
        was_patched = whole.missing and whole.source == THE_JOURNAL
        if not harmful and not was_patched:
            return
        for edit in reversed(harmful):
            if not replay.take_back(edit):
                whole.tasks = None
                return
        tasks.store_changes()
        if harmful:
            tasks = self._in_earlier_layout(whole, tasks)
        whole.tasks = tasks
        is_harm_on_record = any(edit.record.id for edit in harmful)
        if tasks.seal != last_seal or is_harm_on_record:
            whole.repair = self._repair(whole, tasks)

    def _in_earlier_layout(self, whole: WholeSession, tasks: TasksFile) -> TasksFile:
        """If the best copy says the same, its bytes are taken, since the edit may have reformatted the file too."""
        earlier = next(self._versions(whole).rebuilt(), None)
        if earlier and earlier.tasks.backlog.document == tasks.backlog.document:
            return earlier.tasks
        return tasks

    def keep_sealed(self, whole: WholeSession, seals: Sequence[str]) -> None:
        """A session that a later one was made from stays as it was then."""
        is_as_sealed = whole.tasks and whole.tasks.seal in seals
        if not seals or is_as_sealed:
            return
        if version := self._versions(whole).sealed(seals):
            whole.source, whole.tasks = version.source, version.tasks
            if whole.repair:
                whole.repair = self._repair(whole, version.tasks)

    def _repair(self, whole: WholeSession, tasks: TasksFile) -> Record:
        """The record that brings the journal up to the mended file."""
        return self._versions(whole).outside_edit(tasks)._replace(op="restore", accepts_edits=True)

    def _versions(self, whole: WholeSession) -> Versions:
        return Versions(self.key, whole.records, self.copies, self.written_here)


def _was_only_the_journal_cut(whole: WholeSession, tasks: TasksFile) -> bool:
    """Whether the missing records are the journal's last, and tasks.json already has their changes."""
    if tasks.seal != whole.records[-1].after:
        return False
    return whole.records[-len(whole.missing) :] == whole.missing and is_linear(whole.records)


def _may_be_merged_as_text(tasks: TasksFile, present: list[Record], missing: list[Record]) -> bool:
    """Where one side replaced items, `-X ours` leaves halves of two in one, and only the records can be trusted."""
    if not missing or any(record.after == tasks.seal for record in present):
        return False
    recent = [record for record in present if record.tick >= missing[0].tick]
    return any(is_removal(change) for record in missing + recent for change in record.changes)


def _note_harm(whole: WholeSession, ledger: Ledger) -> list[ReplayedRecord]:
    """Lists on `whole` the items that were dropped or set back, and returns the edits that did it."""
    causes = set()
    for history in ledger.histories:
        if history.item and history.set_back:
            whole.set_back.append(history.id)
            causes.add(history.set_back.id)
        elif history.lost and not history.item:
            whole.dropped.append(history.id)
            causes.add(history.lost.id)
            if history.set_back:  # before it was dropped
                causes.add(history.set_back.id)
    return [entry for entry in ledger.replayed if entry.record.id in causes]
