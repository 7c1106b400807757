"""The part of a backlog that this session drafted, which an import may replace while nobody has touched it."""

from collections.abc import Mapping, Sequence

from planner.core.backlog.tree import Item
from planner.core.journal.records import REREAD, START
from planner.services.claims import ClaimStore
from planner.services.load.outside_edits import ledger_up_to_date
from planner.services.load.plan import LoadedSession
from planner.services.sessions.new_project import first_subtask
from planner.store.session import Session


def _drafted_ids(loaded: LoadedSession) -> set[str]:
    return {name for record in loaded.records for name in record.drafted}


def parent_of_delta(loaded: LoadedSession) -> Session | None:
    """The session that a delta was made from. None unless planner made this one as a delta."""
    parents = _parents_of_delta(loaded)
    return loaded.plan.find(parents[0]) if parents else None


def _parents_of_delta(loaded: LoadedSession) -> list[str]:
    if not loaded.metadata or loaded.session.is_foreign:
        return []
    return loaded.metadata.parents


def drafted_phases(loaded: LoadedSession) -> list[Item]:
    """The phases that an import replaces. The one that sets up a new project is not among them."""
    return without_holder_of(first_subtask(loaded), _own_phases(loaded))


def without_holder_of(subtask: Item | None, phases: list[Item]) -> list[Item]:
    return [phase for phase in phases if not subtask or phase not in subtask.ancestors()]


def _own_phases(loaded: LoadedSession) -> list[Item]:
    """In a delta, the phases that it did not carry over. In any other session, all."""
    if not _parents_of_delta(loaded):
        return list(loaded.backlog.phases)
    began_with = {state.item.id for state in loaded.baseline}
    carried = began_with - _drafted_ids(loaded)
    return [phase for phase in loaded.backlog.phases if phase.id not in carried]


def touched_among(loaded: LoadedSession, phases: list[Item], claims: ClaimStore) -> list[Item]:
    """The items that somebody wrote, changed, marked, claimed or made other work depend on."""
    drafted = _drafted_ids(loaded)
    ledger = ledger_up_to_date(loaded.session, loaded.tasks, loaded.records)
    staying = [item for phase in loaded.backlog.phases if phase not in phases for item in phase.walk()]
    needed = {name for item in staying for name in item.dependencies}

    def is_touched(item: Item) -> bool:
        if ledger.of(item).touched or item.id in needed:
            return True
        return claims.holder(loaded, item) is not None

    touched = []
    for phase in phases:
        touched += [item for item in phase.walk() if phase.id not in drafted or is_touched(item)]
    return [item for item in touched if not item.children] or touched


def sections_applied(loaded: LoadedSession) -> Mapping[str, Sequence[str]]:
    """The `[sections]` setting by which the session's work was drafted."""
    undone = {record.undoes for record in loaded.records}
    readings = [record for record in loaded.records if record.op in (START, REREAD) and record.id not in undone]
    return readings[-1].sections if readings else {}


def has_sections_setting_changed(loaded: LoadedSession) -> bool:
    def listed(sections: Mapping[str, Sequence[str]]) -> set[tuple[str, str]]:
        return {(name, pattern) for name, patterns in sections.items() for pattern in patterns}

    return listed(sections_applied(loaded)) != listed(loaded.plan.project.settings.sections)
