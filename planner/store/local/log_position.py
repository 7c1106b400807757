"""Where the local log left off, kept so that quick commands need not read it."""

import json

from planner.core.protection import HISTORY, METADATA, TASKS
from planner.store.cache import CacheEntry
from planner.store.disk import file_signature
from planner.store.project import Project
from planner.store.session import Session

LOG = "log"


class LogPosition:
    def __init__(self, project: Project) -> None:
        self._project = project
        stored = json.loads(self._entry().read() or b"[0, 0, {}]")
        self.tick: int = stored[0]  # of the last record that was written here, on whatever branch
        self.losses: int = stored[1]  # how often a write found that records or sessions had gone
        self.signatures: dict[str, list[str]] = stored[2]

    def is_up_to_date(self, session: Session) -> bool:
        return self.signatures.get(session.key) == signatures_of(session)

    def changed_journals(self) -> list[str]:
        """The signatures of those that something else has changed since planner last wrote here."""
        now = {key: file_signature(self._project.plan / key / HISTORY) for key in self.signatures}
        return [f"{key} {signature}" for key, signature in now.items() if signature != self.signatures[key][0]]

    def save(self) -> None:
        self._entry().write(json.dumps([self.tick, self.losses, self.signatures]).encode())

    def _entry(self) -> CacheEntry:
        return CacheEntry(self._project, "log-position", file_signature(self._project.worktree_state / LOG))


def signatures_of(session: Session) -> list[str]:
    return [file_signature(session.path / name) for name in (HISTORY, TASKS, METADATA)]
