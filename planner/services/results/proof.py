"""An item's proof, as `show` gives it."""

from dataclasses import dataclass, field
from functools import cached_property

from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.backlog.tree import Item
from planner.core.journal.proof import DISPROVED, PROVED, UNCHECKED
from planner.services.loading.session import LoadedSession
from planner.services.proof.checks import own_checks
from planner.services.proof.provenance import Provenance
from planner.store.code import code_tree


@dataclass
class Proof:
    state: str = UNCHECKED  # proved, failed or unchecked
    commits: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    changed_tests: list[str] = field(default_factory=list)  # those that were there before the work
    checks: list[str] = field(default_factory=list)  # its own, beside those of the settings
    unaccepted: list[str] = field(default_factory=list)  # never run until `verify --accept`


class Proofs:
    def __init__(self, loaded: LoadedSession) -> None:
        self._loaded, self.provenance = loaded, Provenance(loaded)

    @cached_property
    def _tree(self) -> str:
        return code_tree(self._loaded.plan.project)

    def of(self, item: Item) -> Proof:
        """A parent is proved if all its subtasks are."""
        loaded = self._loaded
        subtasks = [inner for inner in item.subtasks() if inner is item or inner.status != OBSOLETE]
        states = set(map(self._state, subtasks))
        state = DISPROVED if DISPROVED in states else PROVED if states == {PROVED} else UNCHECKED
        return Proof(
            state,
            *self.provenance.of(map(loaded.ledger.of, subtasks)),
            checks=own_checks(loaded, item, accepted=True),
            unaccepted=own_checks(loaded, item, accepted=False),
        )

    def _state(self, subtask: Item) -> str:
        """What passed for open work holds only until the code changes."""
        history = self._loaded.ledger.of(subtask)
        if history.proof == PROVED and subtask.status != COMPLETE and self._tree not in history.proof_trees:
            return UNCHECKED
        return history.proof
