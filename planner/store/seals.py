"""The SHA-256 of a session's files, as its children record them."""

from planner.core.hashing import seal
from planner.core.protection import DELTA_FROM, DELTA_PRD, SNAPSHOT, TASKS
from planner.core.work.backlog import Json
from planner.store.session import Session

SEALED = (SNAPSHOT, TASKS, DELTA_FROM, DELTA_PRD)


def seals_of(session: Session) -> dict[str, str]:
    found = {name: session.project.disk.read_if_there(session.path / name) for name in SEALED}
    return {name: seal(data) for name, data in found.items() if data is not None}


def recorded_seals(child: Session, records: list[Json]) -> dict[str, dict[str, str]]:
    """For each parent: the seals in session.json, or the later ones in the journal that supersede them."""
    seals = {parent: dict(files) for parent, files in child.metadata.get("seals", {}).items()}
    for record in records:
        for parent, files in record.get("seals", {}).items():
            seals.setdefault(parent, {}).update(files)
    return seals
