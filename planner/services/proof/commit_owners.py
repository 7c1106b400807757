"""Which subtask each commit was made for.

A commit with a trailer says so itself. Any other belongs to the subtask that was in progress when it was made. If
several were, it has them all as its possible owners, and is sure for none.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from planner.core.backlog.changes import FieldChange
from planner.core.backlog.ids import ItemRef, canonical_id
from planner.core.backlog.status import IN_PROGRESS, read_status
from planner.core.journal.history import ItemHistory
from planner.core.journal.records import ATTEMPT, RUN, Record
from planner.services.load.plan import LoadedSession
from planner.services.proof.commit_graph import CommitGraph
from planner.store.git import Git
from planner.store.git_commits import Commit
from planner.store.git_journals import commits


class _Period(NamedTuple):
    """A time in which a subtask was in progress outside a run."""

    history: ItemHistory
    begin: Record
    last_commit: str | None


class CommitOwners:
    def __init__(self, loaded: LoadedSession, graph: CommitGraph, changes_code: Callable[[Commit], bool]) -> None:
        self._loaded, self._graph, self._changes_code = loaded, graph, changes_code
        self._records = [entry.record for entry in loaded.ledger.replayed]
        self._doubts: dict[str, set[ItemHistory]] = {}
        self._unnamed: dict[ItemHistory, set[str]] | None = None

    def named(self, history: ItemHistory) -> set[str]:
        """The commits that have this subtask's trailer."""
        return {commit for name in (*history.identities, history.id) for commit in self._by_trailer.get(name, ())}

    def possible(self, history: ItemHistory) -> set[str]:
        """The commits that are this subtask's, or may be."""
        named, finish = self.named(history), history.finished_by
        if not finish:
            return named
        if finish.op == RUN:
            return named or {self._carrier_of(finish)}  # a squash keeps the record, if not the trailer
        if self._unnamed is None:
            self._unnamed = self._share_out()
        return named | self._unnamed.get(history, set())

    def in_doubt_between(self, commit: str) -> set[ItemHistory]:
        """The subtasks that one of the `possible` commits may belong to. It is empty if there is no doubt."""
        return self._doubts.get(commit, set())

    def _share_out(self) -> dict[ItemHistory, set[str]]:
        """Finds the commits of the subtasks that were finished outside a run, and notes those that are in doubt."""
        finishes = self._finishes_by_hand()
        settled = self._spoken_for()
        shares: dict[ItemHistory, set[str]] = {}
        for history, finish in finishes:
            carrier = self._carrier_of(finish)
            shares[history] = {carrier}
            rivals = self._rivals_for(carrier, history)
            if not rivals or not self._has_code(self._span_of(history, finish) - settled):
                settled.add(carrier)
            elif all(rival.begin.position > finish.position for rival in rivals):
                shares[history] = set()  # its code was committed before, and the next work's commit took the mark along
            else:
                self._doubts[carrier] = {history, *(rival.history for rival in rivals)}
        claimants: dict[str, set[ItemHistory]] = {}
        for history, finish in finishes:
            for commit in self._span_of(history, finish) - settled:
                under_way = {period.history for period in self._under_way.get(commit, ())}
                was_paused = history.begun_by is not None and history not in under_way
                if not (under_way and was_paused):
                    shares[history].add(commit)
                    claimants.setdefault(commit, under_way).add(history)
        for commit, histories in claimants.items():
            if len(histories) > 1:
                self._doubts.setdefault(commit, set()).update(histories)
        return shares

    def _finishes_by_hand(self) -> list[tuple[ItemHistory, Record]]:
        """Oldest first."""
        found = []
        for history in self._loaded.ledger.histories:
            finish = history.finished_by
            if finish and finish.op != RUN and ItemRef(history.id).is_subtask and not history.became:
                found.append((history, finish))
        return sorted(found, key=lambda entry: entry[1].position)

    def _spoken_for(self) -> set[str]:
        """The commits that say whose they are, that a run landed, or that began a session."""
        taken = {commit.id for commit in self._graph.commits.values() if commit.items}
        for record in self._records:
            if record.begins_journal or (record.op == RUN and record.id in self._finish_ids):
                taken.add(self._carrier_of(record))
        return taken

    def _has_code(self, names: set[str]) -> bool:
        return any(self._changes_code(commit) for commit in self._graph.in_order(names))

    def _span_of(self, history: ItemHistory, finish: Record) -> set[str]:
        """Work that was never marked as begun is taken to have begun when other work ended, or its session began."""
        begin = history.begun_by or self._ends_before.get(finish.id, finish)
        return self._since(begin, finish.commit)

    def _since(self, record: Record, last_commit: str | None) -> set[str]:
        """A rebase leaves records that name commits which are gone, and nothing is known to come after those."""
        if record.commit in self._graph.commits or record.commit == self._records[0].commit:
            return self._graph.between(record.commit, last_commit)
        return set()

    def _rivals_for(self, commit: str, history: ItemHistory) -> list[_Period]:
        return [period for period in self._under_way.get(commit, ()) if period.history is not history]

    @cached_property
    def _under_way(self) -> dict[str, list[_Period]]:
        """For each commit, the work that was in progress on its branch when it was made."""
        found: dict[str, list[_Period]] = {}
        for period in self._periods():
            carrier = self._carrier_of(period.begin)
            for commit in self._since(period.begin, period.last_commit):
                if carrier not in self._graph.commits or self._graph.are_in_line(carrier, commit):
                    found.setdefault(commit, []).append(period)
        return found

    def _periods(self) -> Iterator[_Period]:
        begun: dict[ItemHistory, Record] = {}
        for entry in self._loaded.ledger.replayed:
            for change, history in zip(entry.record.changes, entry.changed, strict=True):
                if not (history and isinstance(change, FieldChange) and change.field == "status"):
                    continue
                by_hand = entry.record.op not in (ATTEMPT, RUN)
                if read_status(change.new) in IN_PROGRESS and by_hand and change.item.is_subtask:
                    begun.setdefault(history, entry.record)
                elif history in begun:
                    yield _Period(history, begun.pop(history), entry.record.commit)
        for history, begin in begun.items():
            if history.item and history.item.status in IN_PROGRESS:
                yield _Period(history, begin, self._loaded.plan.project.commit)

    @cached_property
    def _finish_ids(self) -> set[str]:
        return {history.finished_by.id for history in self._loaded.ledger.histories if history.finished_by}

    @cached_property
    def _ends_before(self) -> dict[str, Record]:
        ends = [record for record in self._records if record.begins_journal or record.id in self._finish_ids]
        return {later.id: earlier for earlier, later in pairwise(ends)}

    @cached_property
    def _by_trailer(self) -> dict[str, list[str]]:
        """A commit that gives identities is known by those, since an id can pass to another item."""
        found: dict[str, list[str]] = {}
        for commit in self._graph.commits.values():
            for name in commit.identities or map(canonical_id, commit.items):
                found.setdefault(name, []).append(commit.id)
        return found

    def _carrier_of(self, record: Record) -> str:
        """The commit that added a record to its journal. It is empty if none has."""
        return self._carriers.get(record.id, "")

    @cached_property
    def _carriers(self) -> dict[str, str]:
        base = self._records[0].commit
        revisions = ["HEAD", f"^{base}"] if base else ["HEAD"]
        changes = commits(Git(self._loaded.plan.project), "--no-merges", "--ignore-missing", *revisions)
        return {name: change.commit for change in changes for lines in change.added.values() for name in lines}
