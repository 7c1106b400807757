"""The part of a backlog that this session drafted, which an import may replace while nobody has touched it."""

from planner.core.backlog.tree import Item
from planner.services.loading.links import Recall
from planner.services.loading.outside import ledger_up_to_date


def _drafted_ids(recall: Recall) -> set[str]:
    return {name for record in recall.records for name in record.get("drafted", ())}


def is_delta(recall: Recall) -> bool:
    return not recall.session.is_foreign and bool(recall.session.metadata["parents"])


def drafted_phases(recall: Recall) -> list[Item]:
    """In a delta, the phases that it did not carry over. In any other session, all."""
    phases = recall.opened.backlog.phases
    if not is_delta(recall):
        return list(phases)
    carried = {entry["item"] for record in recall.records for entry in record.get("baseline", ())} - _drafted_ids(
        recall
    )
    return [phase for phase in phases if phase.id not in carried]


def touched_among(recall: Recall, phases: list[Item]) -> list[Item]:
    """The items that somebody wrote, changed, marked or made other work depend on."""
    backlog, drafted = recall.opened.backlog, _drafted_ids(recall)
    ledger = ledger_up_to_date(recall.session, recall.opened.tasks, recall.records)
    needed = {
        name for phase in backlog.phases if phase not in phases for item in phase.walk() for name in item.dependencies
    }
    touched = [
        item
        for phase in phases
        for item in phase.walk()
        if phase.id not in drafted or ledger.of(item).touched or item.id in needed
    ]
    return [item for item in touched if not item.children] or touched
