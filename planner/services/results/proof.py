"""An item's proof, as `show` gives it."""

from dataclasses import dataclass, field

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


def view_proof(loaded: LoadedSession, item: Item) -> Proof:
    """A parent is proved if all its subtasks are. What passed for open work holds only until the code changes."""
    histories = {
        inner: loaded.ledger.of(inner) for inner in item.subtasks() if inner is item or inner.status != OBSOLETE
    }
    is_open_and_checked = any(own.proof != UNCHECKED and inner.status != COMPLETE for inner, own in histories.items())
    tree = code_tree(loaded.plan.project) if is_open_and_checked else None
    states = {
        UNCHECKED if own.proof == PROVED and inner.status != COMPLETE and tree not in own.proof_trees else own.proof
        for inner, own in histories.items()
    }
    state = DISPROVED if DISPROVED in states else PROVED if states == {PROVED} else UNCHECKED
    return Proof(
        state,
        *Provenance(loaded).of(histories.values()),
        checks=own_checks(loaded, item, accepted=True),
        unaccepted=own_checks(loaded, item, accepted=False),
    )
