"""The SHA-256 of a session's files, as its children record them."""

from planner.core.backlog.tree import Json
from planner.core.hashing import seal
from planner.core.protection import DELTA_FROM, DELTA_PRD, SNAPSHOT, TASKS
from planner.store.journal import read_records
from planner.store.session import Session

SEALED = (SNAPSHOT, TASKS, DELTA_FROM, DELTA_PRD)


def seals_of(session: Session) -> dict[str, str]:
    found = {name: session.project.disk.read_if_there(session.path / name) for name in SEALED}
    return {name: seal(data) for name, data in found.items() if data is not None}


def sealing(parents: list[Session]) -> Json:
    """What a record says of the sessions that it builds on: their files, and which of their changes it has."""
    seen = {
        parent.name: [record["id"] for record in read_records(parent) if record.get("changes")] for parent in parents
    }
    return {"seals": {parent.name: seals_of(parent) for parent in parents}, "seen": seen}


class Seals:
    """What later sessions have recorded of earlier ones. After a merge, a file can have more than one seal."""

    def __init__(self) -> None:
        self._seals: dict[str, dict[str, list[str]]] = {}
        self._seen: dict[str, set[str]] = {}

    def learn(self, child: Session, records: list[Json]) -> None:
        for source in (child.metadata, *records):
            for parent, files in source.get("seals", {}).items():
                for name, value in files.items():
                    known = self._seals.setdefault(parent, {}).setdefault(name, [])
                    known += [] if value in known else [value]
            for parent, ids in source.get("seen", {}).items():
                self._seen.setdefault(parent, set()).update(ids)

    def files(self, parent: str) -> list[str]:
        return list(self._seals.get(parent, ()))

    def of(self, parent: str, name: str) -> list[str]:
        return self._seals.get(parent, {}).get(name, [])

    def unseen(self, parent: str, records: list[Json]) -> list[Json]:
        return [
            record for record in records if record.get("changes") and record["id"] not in self._seen.get(parent, ())
        ]
