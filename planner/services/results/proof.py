"""An item's proof, as `show` gives it."""

from dataclasses import dataclass, field
from functools import cache, cached_property

from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.backlog.tree import Item
from planner.core.journal.evidence import CHECKS, REVIEW, TESTS
from planner.core.journal.proof import DISPROVED, PROVED, UNCHECKED
from planner.services.load.plan import LoadedSession
from planner.services.proof.checks import own_checks
from planner.services.proof.lapses import Lapses
from planner.services.proof.provenance import Provenance
from planner.services.proof.verdicts import Verdicts, VerdictView
from planner.store.code import code_tree


@dataclass
class ReviewView:
    by: str  # who gave the newest of them
    verdicts: list[VerdictView]


@dataclass
class Proof:
    state: str = UNCHECKED  # proved, failed or unchecked
    commits: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    changed_tests: list[str] = field(default_factory=list)  # those that were there before the work
    checks: list[str] = field(default_factory=list)  # its own, beside those of the settings
    unaccepted: list[str] = field(default_factory=list)  # never run until `verify --accept`
    evidence: list[str] = field(default_factory=list)  # which of checks, tests and review have shown it
    tests: list[str] = field(default_factory=list)  # those that pass with it, and did not before
    lost_tests: list[str] = field(default_factory=list)  # those that passed before, and are now gone or skipped
    review: ReviewView | None = None
    existing: list[str] = field(default_factory=list)  # the paths that were said to do it already
    lapsed: str | None = None  # why what was once shown no longer holds
    unsure_commits: list[str] = field(default_factory=list)  # made while other work was in progress too


class Proofs:
    def __init__(self, loaded: LoadedSession) -> None:
        self._loaded, self.provenance = loaded, Provenance(loaded)
        self._verdicts = Verdicts(loaded)
        self._lapses = Lapses(loaded, self.provenance)
        self._known: dict[Item, Proof] = {}
        # Each parent asks about its subtasks again.
        self._state, self._evidence_of = cache(self._find_state), cache(self._find_evidence)

    @cached_property
    def _tree(self) -> str:
        return code_tree(self._loaded.plan.project)

    def of(self, item: Item) -> Proof:
        """A parent is proved if all its subtasks are."""
        if item not in self._known:
            self._known[item] = self._work_out(item)
        return self._known[item]

    def _work_out(self, item: Item) -> Proof:
        loaded = self._loaded
        subtasks = [inner for inner in item.subtasks() if inner is item or inner.status != OBSOLETE]
        histories = [loaded.ledger.of(subtask) for subtask in subtasks]
        tested = [history.tested for history in histories if history.tested]
        return Proof(
            _state_of_all({self._state(subtask) for subtask in subtasks}),
            *self.provenance.of(histories),
            checks=own_checks(loaded, item, accepted=True),
            unaccepted=own_checks(loaded, item, accepted=False),
            evidence=self._evidence(subtasks),
            tests=[name for own in tested for name in own.tests],
            lost_tests=[name for own in tested for name in own.lost],
            review=self._review(item) if item.is_subtask else None,
            existing=[path for history in histories for path in history.existing],
            lapsed=self._lapsed(item, subtasks),
            unsure_commits=[commit.id for commit in self.provenance.unsure_of(histories)],
        )

    def _lapsed(self, item: Item, subtasks: list[Item]) -> str | None:
        reasons = []
        for subtask in subtasks:
            if self._loaded.ledger.of(subtask).proof != PROVED:
                continue
            lapse = self._lapses.uncured(subtask)
            if lapse and subtask is item:
                return lapse.in_words
            if lapse:
                reasons.append(f"{self._loaded.id_of(subtask)}: {lapse.in_words}")
        return "; ".join(reasons) or None

    def _evidence(self, subtasks: list[Item]) -> list[str]:
        """The kinds that each of the subtasks has."""
        if not subtasks:
            return []
        shared = set.intersection(*map(self._evidence_of, subtasks))
        return [kind for kind in (CHECKS, TESTS, REVIEW) if kind in shared]

    def _find_evidence(self, subtask: Item) -> set[str]:
        history, kinds = self._loaded.ledger.of(subtask), set()
        if self._state(subtask) == PROVED:
            kinds.add(CHECKS)
            if history.tested and history.tested.need_the_code and not self._lapses.of(subtask):
                kinds.add(TESTS)
        if subtask.status == COMPLETE and self._verdicts.confirm(self._loaded, subtask):
            judged = [own for own in self._verdicts.of_subtask(self._loaded, subtask) if own.verdict.is_own]
            if not any(self._lapses.outdates(subtask, own.record) for own in judged):
                kinds.add(REVIEW)
        return kinds

    def _review(self, subtask: Item) -> ReviewView | None:
        verdicts = self._verdicts
        views = [verdicts.view(own, self._loaded, subtask) for own in verdicts.of_subtask(self._loaded, subtask)]
        if not views:
            return None
        newest = max(views, key=lambda view: view.time)
        return ReviewView(newest.by, views)

    def _find_state(self, subtask: Item) -> str:
        """What passed for open work holds only until the code changes."""
        history = self._loaded.ledger.of(subtask)
        if history.proof == PROVED and subtask.status != COMPLETE and self._tree not in history.proof_trees:
            return UNCHECKED
        if history.proof == PROVED and self._lapses.uncured(subtask):
            return UNCHECKED
        return history.proof


def _state_of_all(states: set[str]) -> str:
    if DISPROVED in states:
        return DISPROVED
    if states == {PROVED}:
        return PROVED
    return UNCHECKED
