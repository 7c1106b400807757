"""The SHA-256 of sessions' files, as later sessions recorded them."""

from collections.abc import Mapping

from planner.core.journal.records import Record
from planner.core.metadata import SessionMetadata
from planner.core.protection import TASKS


class Seals:
    """Collects what later sessions recorded of their parents. After a merge, a file can have more than one seal."""

    def __init__(self) -> None:
        self._seals: dict[str, dict[str, list[str]]] = {}
        self._seen: dict[str, set[str]] = {}

    def learn(self, metadata: SessionMetadata | None, records: list[Record]) -> None:
        """Take in what a session says of its parents."""
        if metadata:
            self._add(metadata.seals)
        for record in records:
            self._add(record.seals)
            for parent, ids in record.seen.items():
                self._seen.setdefault(parent, set()).update(ids)

    def _add(self, seals: Mapping[str, Mapping[str, str]]) -> None:
        for parent, files in seals.items():
            for name, value in files.items():
                known = self._seals.setdefault(parent, {}).setdefault(name, [])
                if value not in known:
                    known.append(value)

    def files(self, parent: str) -> list[str]:
        return list(self._seals.get(parent, ()))

    def of(self, parent: str, name: str) -> list[str]:
        return self._seals.get(parent, {}).get(name, [])

    def is_behind(self, parent: str, records: list[Record]) -> bool:
        """Whether git has put away some of the changes that a later session took over, as a stash does."""
        return not self._seen.get(parent, set()) <= {record.id for record in records}

    def required(self, parent: str, records: list[Record]) -> list[str]:
        """What a parent's tasks.json must hash to. Nothing, if git has changed its journal since it was sealed."""
        recorded = self.of(parent, TASKS)
        if len(recorded) != 1:
            return []
        if self.unseen(parent, records) or self.is_behind(parent, records):
            return []
        return recorded

    def unseen(self, parent: str, records: list[Record]) -> list[Record]:
        """The changes in a parent's journal that no later session holds."""
        seen = self._seen.get(parent, ())
        return [record for record in records if record.changes and record.id not in seen]
