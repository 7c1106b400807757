"""The history that an item carries from session to session."""

from planner.core.backlog.tree import Json
from planner.core.journal.ledger import Ledger
from planner.errors import SessionFileError
from planner.services.loading.plan import LoadedSession
from planner.store.journal import read_records
from planner.store.session import Session


def carried_sessions(loaded: LoadedSession) -> list[Session]:
    """The sessions that share this one's ids, oldest first. Another tool's session starts its ids afresh."""
    plan, found = loaded.plan, {loaded.session.key: loaded.session}
    for name in reversed(plan.names):
        try:
            if name in found and not found[name].is_foreign:
                found |= {parent: plan.sessions[parent] for parent in plan.lineage.parents[name]}
        except SessionFileError:
            continue
    return [found[name] for name in plan.names if name in found] or [loaded.session]


def carried_records(loaded: LoadedSession) -> list[Json]:
    return [record for session in carried_sessions(loaded) for record in read_records(session)]


def full_ledger(loaded: LoadedSession) -> Ledger:
    return Ledger(carried_records(loaded), loaded.backlog)
