"""The table that answers "is the PRD built?": each requirement with its work, its tests and its last verdict."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from planner.core.backlog.status import CLOSED, COMPLETE, FAILED, OBSOLETE
from planner.core.delta.links import LinkIndex
from planner.core.journal.evidence import CHECKS, REVIEW, TESTS
from planner.core.journal.links import RETIRE, TERM
from planner.core.journal.proof import DISPROVED, PROVED, UNCHECKED
from planner.core.prd.requirement_ids import canonical_label
from planner.core.prd.targets import Target
from planner.core.trace.clauses import Clause, Kind
from planner.services.load.plan import LoadedSession
from planner.services.proof.recorded_tests import RecordedTests
from planner.services.proof.verdicts import Verdicts, VerdictView
from planner.services.trace.coverage import Coverage
from planner.web.items import ItemPage
from planner.web.page_index import PageIndex

# The states of a row, beside PROVED.
UNMET = "not met"
FAILING = "failing"
OPEN = "open"
UNPROVED = "done, unproved"
UNCLEAR = "unclear"
MET = "met"  # by a reviewer's word alone
NOT_JUDGED = "not judged"  # like the next, of text that has no work
NO_WORK = "no work"


class RowWork(NamedTuple):
    id: str
    status: str
    proof: str = UNCHECKED
    evidence: tuple[str, ...] = ()
    is_for_earlier_text: bool = False
    is_on_hold: bool = False


@dataclass
class Row:
    title: str
    line: int
    is_rule: bool
    work: list[RowWork]
    tests: list[str]
    verdict: VerdictView | None
    is_broken: bool  # its tests failed in the last `verify`

    @property
    def state(self) -> str:
        """The worst that is known of it."""
        verdict = self.verdict if self.verdict and not self.verdict.out_of_date else None
        if verdict and verdict.met is False:
            return UNMET
        if self.is_broken or any(work.status == FAILED or work.proof == DISPROVED for work in self.work):
            return FAILING
        if any(work.status not in CLOSED for work in self.work):
            return OPEN
        if verdict and verdict.met is None:
            return UNCLEAR
        if not self.work:
            if verdict:
                return MET
            return NOT_JUDGED if self.is_rule else NO_WORK
        unproved = [work for work in self.work if work.proof != PROVED]
        if not unproved:
            return PROVED
        if all(REVIEW in work.evidence for work in unproved):
            return MET
        return UNPROVED

    @property
    def filters(self) -> list[str]:
        """Those that show it."""
        if self.state == UNMET:
            return ["unproved", "unmet"]
        if self.state in (PROVED, MET):
            return ["proved"]
        return ["unproved"]

    @property
    def evidence(self) -> list[str]:
        """The kinds that all of its work has."""
        if self.state != PROVED:
            return []
        return [kind for kind in (CHECKS, TESTS, REVIEW) if all(kind in work.evidence for work in self.work)]


@dataclass
class RequirementsTable:
    rows: list[Row]
    sizes: Counter[str]  # of each filter


def requirements_table(
    loaded: LoadedSession, coverage: Coverage, index: PageIndex, pages: dict[str, ItemPage], broken: Collection[str]
) -> RequirementsTable:
    """`broken` has the keys of the requirements whose tests are known to fail."""
    rows = sorted(_RowMaker(loaded, coverage, index, pages, broken).rows(), key=lambda row: row.line)
    return RequirementsTable(rows, Counter(name for row in rows for name in row.filters))


class _RowMaker:
    def __init__(
        self,
        loaded: LoadedSession,
        coverage: Coverage,
        index: PageIndex,
        pages: dict[str, ItemPage],
        broken: Collection[str],
    ) -> None:
        self._broken = broken
        self._loaded, self._coverage, self._index, self._pages = loaded, coverage, index, pages
        self._verdicts, self._tests = Verdicts(loaded), RecordedTests(loaded).by_key()
        works = [work for work in coverage.works if work.status != OBSOLETE and work.kind != RETIRE]
        # Work on a whole section has not thereby kept the rules in it.
        self._on_rules = LinkIndex([work for work in works if work.kind or not _is_on_whole_sections(work.targets)])
        self._replacements: dict[Target, list[str]] = {}  # of a term, which no index lists
        for work in works:
            if work.kind == TERM:
                for target in work.targets:
                    self._replacements.setdefault(target, []).append(loaded.backlog.full_id(work.id))
        self._bugs = _bugs_by_key(loaded) if loaded.is_current else {}

    def rows(self) -> Iterator[Row]:
        """Every requirement and rule, and any other text that has work or was found not met."""
        clauses: dict[Target, Clause] = {}
        if not self._loaded.session.owner:  # a bugfix's clauses are the current PRD's, and not its report's
            clauses = {clause.targets[0]: clause for clause in self._verdicts.clauses.all}
        for stated, ids in self._coverage.covered.items():
            yield self._row(stated.title, list(stated.targets), ids, clauses.pop(stated.targets[0], None))
        for clause in clauses.values():
            works = self._on_rules.covering(clause.targets) if clause.kind is Kind.RULE else clause.works
            ids = [self._loaded.backlog.full_id(work.id) for work in works]
            row = self._row(_title_with_id(clause), clause.targets, ids, clause)
            if row.is_rule or row.work or row.state == UNMET:
                yield row

    def _row(self, title: str, targets: list[Target], ids: list[str], clause: Clause | None) -> Row:
        key = clause.key if clause else ""
        replacements = [name for target in targets for name in self._replacements.get(target, ())]
        names = dict.fromkeys([*ids, *replacements, *self._bugs.get(canonical_label(key), ())])
        pages = [self._pages[page] for name in names if (page := self._index.page_of(name))]
        # Work on a rule answers to no requirement, so its tests stand under its own id.
        tests = [test for name in (key, *names) for test in self._tests.get(name, ())]
        return Row(
            title=title,
            line=max(targets[0].line, 1),
            is_rule=clause is not None and clause.kind is Kind.RULE,
            work=[_work_of(page) for page in pages],
            tests=list(dict.fromkeys(tests)),
            verdict=self._verdicts.last(clause) if clause else None,
            is_broken=key in self._broken,
        )


def _title_with_id(clause: Clause) -> str:
    unit = clause.targets[0].unit
    if unit and unit.label and unit.label not in clause.title:
        return f"{unit.label}: {clause.title}"
    return clause.title


def _is_on_whole_sections(targets: list[Target]) -> bool:
    return all(target.whole and not target.unit for target in targets)


def _bugs_by_key(loaded: LoadedSession) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for bugfix in loaded.plan.readable_bugfixes([]):
        for item in bugfix.backlog.subtasks():
            if item.status == OBSOLETE:
                continue
            for key in bugfix.own_ledger.of(item).link.cites:
                found.setdefault(canonical_label(key), []).append(bugfix.id_of(item))
    return found


def _work_of(page: ItemPage) -> RowWork:
    item, proof = page.shown.item, page.shown.proof
    if item.status != COMPLETE:
        return RowWork(item.id, item.status, is_on_hold=bool(page.shown.hold))
    if not page.built_for:
        return RowWork(item.id, item.status, proof.state, tuple(proof.evidence))
    is_follow_up_dropped = {later.status for later in page.followed_by} == {OBSOLETE}
    if is_follow_up_dropped:
        return RowWork(item.id, item.status, is_for_earlier_text=True)  # nothing has shown the new text to be built
    return RowWork(item.id, item.status, proof.state, tuple(proof.evidence), is_for_earlier_text=True)
