"""The part of a backlog that this session drafted, which an import may replace while nobody has touched it."""

from planner.core.backlog.tree import Item
from planner.services.loading.links import SessionLinks
from planner.services.loading.outside import ledger_up_to_date


def _drafted_ids(session_links: SessionLinks) -> set[str]:
    return {name for record in session_links.records for name in record.get("drafted", ())}


def is_delta(session_links: SessionLinks) -> bool:
    return not session_links.session.is_foreign and bool(session_links.session.metadata["parents"])


def drafted_phases(session_links: SessionLinks) -> list[Item]:
    """In a delta, the phases that it did not carry over. In any other session, all."""
    phases = session_links.loaded.backlog.phases
    if not is_delta(session_links):
        return list(phases)
    carried = {
        entry["item"] for record in session_links.records for entry in record.get("baseline", ())
    } - _drafted_ids(session_links)
    return [phase for phase in phases if phase.id not in carried]


def touched_among(session_links: SessionLinks, phases: list[Item]) -> list[Item]:
    """The items that somebody wrote, changed, marked or made other work depend on."""
    backlog, drafted = session_links.loaded.backlog, _drafted_ids(session_links)
    ledger = ledger_up_to_date(session_links.session, session_links.loaded.tasks, session_links.records)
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
