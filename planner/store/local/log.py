"""Adding to the worktree's log, which only grows: every record that planner wrote or saw, and copies of files."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress

from planner.core.journal.lines import encode_records
from planner.core.journal.records import Record
from planner.core.protection import HISTORY, METADATA, SESSION_FILES, TASKS
from planner.errors import PlannerError
from planner.store.cache import read_cache, write_cache
from planner.store.disk import file_signature, read_quietly
from planner.store.local.log_entries import LET_GO, LOG, SAW, WROTE, entry, keep_copy, stretch_entry
from planner.store.project import Project
from planner.store.session import Session, all_sessions

_POSITION = "log-position"


class LocalLog:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.path = project.worktree_state / LOG
        position = json.loads(read_cache(project, _POSITION, file_signature(self.path)) or b"[0, {}]")
        self.tick: int = position[0]  # of the last record that was written here, on whatever branch
        self._signatures: dict[str, str] = position[1]

    def is_up_to_date(self, session: Session) -> bool:
        return self._signatures.get(session.key) == _signature(session)

    def was_disturbed(self) -> bool:
        """Whether anything else has changed a session since planner last wrote here."""
        return not all(self.is_up_to_date(Session.from_key(self._project, key)) for key in self._signatures)

    def add(self, session: Session, records: Sequence[Record], *, was_up_to_date: bool) -> None:
        """The change is made by now, so a log that cannot be written is not the command's failure."""
        with suppress(OSError, PlannerError):
            self.tick = max(self.tick, records[-1].tick)
            entries = [] if was_up_to_date else self._news(written={record.id for record in records})
            entries += [entry(WROTE, session.key, line) for line in encode_records(records).split(b"\n")[:-1]]
            self._signatures[session.key] = _signature(session)
            self._append(entries)

    def catch_up(self) -> None:
        with self._project.disk.failing("write", self.path):
            self._append(self._news(written=set()))

    def let_go(self, names: Sequence[str]) -> None:
        with self._project.disk.failing("write", self.path):
            self._append([entry(LET_GO, "", json.dumps(names).encode())])

    def _news(self, written: set[str]) -> list[bytes]:
        """Begin a stretch for each session whose files are not as planner left them."""
        from planner.core.recovery.evidence import LoggedSession
        from planner.store.local.logged import read_log
        from planner.store.prd import prd_files

        project, logged, entries = self._project, read_log(self._project), []
        sessions = all_sessions(project)
        self._signatures = {own.key: self._signatures.get(own.key, "") for own in sessions}
        for session in sessions:
            if self.is_up_to_date(session):
                continue
            paths = [session.display_path(name) for name in SESSION_FILES if name != HISTORY]
            paths += [] if session.owner else prd_files(project)
            files = {path: keep_copy(project, data) for path in paths if (data := read_quietly(project.root / path))}
            known = logged.sessions.get(session.key) or LoggedSession()
            lines = session.journal.lines()
            entries += [entry(SAW, session.key, lines[name]) for name in lines.keys() - known.lines.keys() - written]
            entries.append(stretch_entry(session.key, files, lines.keys(), known.last_found))
            self._signatures[session.key] = _signature(session)
        return entries

    def _append(self, entries: Iterable[bytes]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with open(self.path, "ab") as file:
            file.write(b"".join(entries))
        position = json.dumps([self.tick, self._signatures]).encode()
        write_cache(self._project, _POSITION, file_signature(self.path), position)


def _signature(session: Session) -> str:
    return " ".join(file_signature(session.path / name) for name in (HISTORY, TASKS, METADATA))
