"""The SHA-256 of a session's files, as its children record them."""

from planner.core.hashes import seal
from planner.core.journal.records import Record
from planner.core.protection import DELTA_FROM, DELTA_PRD, SNAPSHOT, TASKS
from planner.store.session import Session

SEALED = (SNAPSHOT, TASKS, DELTA_FROM, DELTA_PRD)


def seals_of(session: Session) -> dict[str, str]:
    found = {name: session.project.disk.read_if_there(session.path / name) for name in SEALED}
    return {name: seal(data) for name, data in found.items() if data is not None}


def sealing(record: Record, parents: list[Session]) -> Record:
    """Add what a record says of the sessions that it builds on: their files, and which of their changes it has."""
    seals, seen = {}, {}
    for parent in parents:
        seals[parent.name] = seals_of(parent)
        seen[parent.name] = [own.id for own in parent.journal.records if own.changes]
    return record._replace(seals=seals, seen=seen)
