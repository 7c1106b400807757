"""The tests that finished work brought, and the requirements that they prove."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from planner.core.backlog.tree import Item
from planner.core.first_few import listing
from planner.core.journal.history import ItemHistory
from planner.core.journal.links import RETIRE
from planner.core.junit import Report
from planner.core.trace.clauses import Clause
from planner.services.load.plan import LoadedSession
from planner.services.proof.clauses import Clauses
from planner.services.proof.provenance import Provenance


@dataclass
class RequirementTests:
    requirement: str  # its key
    title: str
    tests: list[str]

    def in_words(self) -> str:
        return f"{self.requirement} ({self.title}): {listing(self.tests, 5)}"


class _Work(NamedTuple):
    loaded: LoadedSession
    item: Item
    identity: str
    tests: list[str]  # without those that later work lost


class RecordedTests:
    def __init__(self, loaded: LoadedSession) -> None:
        self._clauses = Clauses(loaded)
        self._main = self._clauses.main

    def of_ids(self, ids: Iterable[str]) -> list[str]:
        """The tests of these finished subtasks, and of the bugs that cite their requirements."""
        ids = list(ids)
        if not ids or not self._works:
            return []
        histories = self._provenance.finished(ids)
        identities = {history.identity for history in histories}
        found = []
        for work in self._works:
            if work.identity in identities or self._is_bug_in(work, histories):
                found += work.tests
        return list(dict.fromkeys(found))

    def by_key(self) -> dict[str, list[str]]:
        """The tests of each requirement that has any."""
        return {found.requirement: found.tests for found in self._by_requirement(self._works, list)}

    def failing_in(self, report: Report) -> list[RequirementTests]:
        return self._by_requirement(self._works, lambda tests: list(filter(report.fails, tests)))

    def of_others(
        self, loaded: LoadedSession, item: Item, choose: Callable[[list[str]], list[str]]
    ) -> list[RequirementTests]:
        """The chosen tests among those that this subtask may not change."""
        works = [work for work in self._works if choose(work.tests)]
        if not works:
            return []
        own = {clause.key for clause in self._clauses.of(loaded, item)}
        followed = {history.identity for history in self._provenance.finished(loaded.own_ledger.of(item).link.follows)}
        others = []
        for work in works:
            if work.identity not in followed and own.isdisjoint(clause.key for clause in self._proved_by(work)):
                others.append(work)
        return self._by_requirement(others, choose)

    def _by_requirement(self, works: list[_Work], choose: Callable[[list[str]], list[str]]) -> list[RequirementTests]:
        found: dict[str, RequirementTests] = {}
        for work in works:
            if tests := choose(work.tests):
                for clause in self._proved_by(work):
                    title = clause.title.removeprefix(f"{clause.key}: ")
                    found.setdefault(clause.key, RequirementTests(clause.key, title, [])).tests.extend(tests)
        return list(found.values())

    def _proved_by(self, work: _Work) -> list[Clause]:
        """The clauses that a subtask's tests prove, of which there are none once they have left the PRD.

        Work that never had any stands for itself.
        """
        clauses, link = self._clauses.of(work.loaded, work.item), work.loaded.own_ledger.of(work.item).link
        if any((link.gone, link.cites, link.kind == RETIRE)):
            return [clause for clause in clauses if clause.targets]
        return clauses

    def _is_bug_in(self, work: _Work, histories: list[ItemHistory]) -> bool:
        if not work.loaded.own_ledger.of(work.item).link.cites:
            return False
        items = {history.item for history in histories if history.item}
        return any(linked.item in items for clause in self._proved_by(work) for linked in clause.works)

    @cached_property
    def _provenance(self) -> Provenance:
        return Provenance(self._main)

    @cached_property
    def _works(self) -> list[_Work]:
        """The finished subtasks that still have tests, oldest first."""
        finished = []
        for loaded in self._main.with_bugfixes():
            for item in loaded.backlog.subtasks():
                history = loaded.ledger.of(item)
                if history.tested and history.finished_by:
                    finished.append((history.finished_by.position, loaded, item, history.identity, history.tested))
        works: list[_Work] = []
        lost_later: set[str] = set()
        for _, loaded, item, identity, tested in sorted(finished, key=lambda entry: entry[0], reverse=True):
            if tests := [test for test in tested.tests if test not in lost_later]:
                works.append(_Work(loaded, item, identity, tests))
            lost_later.update(tested.lost)
        return works[::-1]
