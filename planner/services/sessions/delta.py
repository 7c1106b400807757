"""A delta from a loaded session. `diff` shows it, and `start` writes it."""

from dataclasses import dataclass

from planner.core.backlog.status import COMPLETE
from planner.core.backlog.tree import Backlog
from planner.core.delta.changes import Comparison
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.matches import Matching
from planner.core.delta.plan import DeltaPlan, plan_delta
from planner.core.delta.triage import NO_TRIAGE, Triage
from planner.core.draft.outline import draft_backlog
from planner.core.journal.effects import RecordedEffect
from planner.core.journal.links import NO_LINK, ItemState
from planner.core.prd.document import Document
from planner.core.prd.targets import selectors_of
from planner.services.load.links import SessionLinks
from planner.services.results.deltas import WorkView, view_work


@dataclass
class DeltaAccount:
    """What a delta did, as its session records it and delta_prd.md tells it."""

    effects: list[RecordedEffect]
    new_work: list[WorkView]
    kept: list[WorkView]
    unknown: list[WorkView]


def plan_delta_from(
    links: SessionLinks, new: Document, session_number: str = "", *, reopen: bool = False, triage: Triage = NO_TRIAGE
) -> DeltaPlan:
    comparison = Comparison(Matching(links.document, new))
    works = [*links.inherited(), *links.works()]
    return plan_delta(links.loaded.backlog, works, comparison, session_number, reopen=reopen, triage=triage)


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


def effects_on_a_built_draft(old: Document, new: Document) -> list[RecordedEffect]:
    """Compare two files with no plan: say what each change would call for if the old one had all been built."""
    backlog, drafted = draft_backlog(old)
    works = []
    for item in backlog.subtasks():
        item.node["status"] = COMPLETE
        works.append(LinkedSubtask(item.node, NO_LINK, drafted[item.id].targets, item))
    delta = plan_delta(backlog, works, Comparison(Matching(old, new)), "")
    return [effect.recorded()._replace(work=[], new_work=[]) for effect in delta.effects]
