"""A delta from a loaded session. `diff` shows it, and `start` writes it."""

from dataclasses import dataclass

from planner.core.backlog.tree import Backlog
from planner.core.delta.changes import Comparison
from planner.core.delta.matching import Matching
from planner.core.delta.planning import DeltaPlan, plan_delta
from planner.core.journal.effects import RecordedEffect
from planner.core.journal.links import ItemState
from planner.core.prd.document import Document
from planner.core.prd.targets import selectors_of
from planner.services.loading.links import SessionLinks
from planner.services.results.deltas import WorkView, view_work


@dataclass
class DeltaAccount:
    """What a delta did, as its session records it and delta_prd.md tells it."""

    effects: list[RecordedEffect]
    new_work: list[WorkView]
    kept: list[WorkView]
    unknown: list[WorkView]


def plan_delta_from(links: SessionLinks, new: Document, session_number: str = "", *, reopen: bool = False) -> DeltaPlan:
    comparison = Comparison(Matching(links.document, new))
    works = [*links.inherited(), *links.works()]
    return plan_delta(links.loaded.backlog, works, comparison, session_number, reopen=reopen)


def account_of(delta: DeltaPlan, parent: Backlog) -> DeltaAccount:
    return DeltaAccount(
        effects=[effect.recorded() for effect in delta.effects],
        new_work=[view_work(work, "is new") for work in delta.new_work],
        kept=[view_work(work, "is kept", parent) for work in delta.untouched],
        unknown=[view_work(work, "has no link", parent) for work in delta.unknown],
    )


def inherited_states(delta: DeltaPlan) -> list[ItemState]:
    return [
        ItemState(work.as_mention(), work.link, work.status, selectors_of(work.targets))
        for work in delta.carried
        if work.inherited
    ]
