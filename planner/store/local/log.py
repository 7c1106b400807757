"""Adding to the worktree's log, which only grows: every record that planner wrote or saw, and copies of files."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial

from planner.core.journal.lines import encode_records
from planner.core.journal.records import Record
from planner.core.protection import HISTORY, SESSION_FILES
from planner.errors import PlannerError
from planner.store.disk import read_quietly
from planner.store.local.log_entries import LET_GO, SAW, WROTE, entry, keep_copy, period_entry
from planner.store.local.log_position import LOG, LogPosition, signatures_of
from planner.store.project import Project
from planner.store.session import Session, all_sessions


class LocalLog:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.path = project.worktree_state / LOG
        self.position = LogPosition(project)

    def add(self, session: Session, records: Sequence[Record], *, was_up_to_date: bool) -> None:
        """Log records. The change is made by now, so a log that cannot be written is not the command's failure."""
        with suppress(OSError, PlannerError):
            self.position.tick = max(self.position.tick, records[-1].tick)
            entries = []
            if not was_up_to_date:
                entries = self._outside_changes(written={record.id for record in records})
            entries += [entry(WROTE, session.key, line) for line in encode_records(records).split(b"\n")[:-1]]
            self.position.signatures[session.key] = signatures_of(session)
            self._append(entries)

    def catch_up(self) -> None:
        with self._project.disk.failing("write", self.path):
            self._append(self._outside_changes(written=set()))

    def let_go(self, names: Sequence[str]) -> None:
        with self._project.disk.failing("write", self.path):
            self._append([entry(LET_GO, "", json.dumps(names).encode())])

    def _outside_changes(self, written: set[str]) -> list[bytes]:
        """Begin a period for each session whose files are not as planner left them."""
        from planner.core.recovery.sources import LoggedSession
        from planner.store.local.log_reader import read_log
        from planner.store.prd import prd_files

        project, logged, entries = self._project, read_log(self._project), []
        sessions, prd_paths = all_sessions(project), cache(partial(prd_files, project))
        kept = cache(partial(_keep, project))
        for key in self.position.signatures.keys() - {session.key for session in sessions}:
            del self.position.signatures[key]
            self.position.losses += 1
        for session in sessions:
            if self.position.is_up_to_date(session):
                continue
            paths = [session.display_path(name) for name in SESSION_FILES if name != HISTORY]
            if not session.owner:
                paths += prd_paths()
            files = {path: copy for path in paths if (copy := kept(path))}
            known = logged.sessions.get(session.key) or LoggedSession()
            lines = session.journal.lines()
            entries += [entry(SAW, session.key, lines[name]) for name in lines.keys() - known.lines.keys() - written]
            if known.periods and not known.periods[-1].records <= lines.keys():
                self.position.losses += 1
            entries.append(period_entry(session.key, files, lines.keys(), known.last_found))
            self.position.signatures[session.key] = signatures_of(session)
        return entries

    def _append(self, entries: Iterable[bytes]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with open(self.path, "ab") as file:
            file.write(b"".join(entries))
        self.position.save()


def _keep(project: Project, path: str) -> str | None:
    data = read_quietly(project.root / path)
    return keep_copy(project, data) if data else None
