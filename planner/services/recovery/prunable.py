"""The part of the local log that `gc` may remove: what HEAD's history holds, or the user let go."""

from datetime import datetime
from pathlib import Path

from planner.core.hashes import seal
from planner.core.journal.lines import decode_line
from planner.core.journal.records import Record
from planner.core.protection import rule_for
from planner.core.recovery.sources import LoggedSession, Period
from planner.services.load.versions import FileVersions
from planner.services.recovery.in_git import follow
from planner.store.git_journals import JournalLines, commits
from planner.store.local.log_entries import COPIES, read_copy
from planner.store.local.log_position import LOG
from planner.store.local.log_reader import OLD_BACKUPS, rewrite_log
from planner.store.project import Project


class Pruning:
    """Prunes the log in memory, of what is older than `cutoff`. `rewrite` then stores it."""

    def __init__(self, project: Project, cutoff: float) -> None:
        self._project, self._cutoff, self._versions = project, cutoff, FileVersions(project)
        self._log, self._committed = self._versions.log, JournalLines()
        follow(commits(self._versions.git, "HEAD"), self._committed, {})
        self.freed = sum(self._prune(key, session) for key, session in self._log.sessions.items())
        self.unused_files = self._unused_files()

    def _unused_files(self) -> list[Path]:
        state = self._project.worktree_state
        old_backups = [state / name for name in OLD_BACKUPS if (state / name).exists()]
        if old_backups and all(path.stat().st_mtime <= self._cutoff for path in old_backups):
            return old_backups  # only these, since their copies move into the log and may take an unused one's name
        periods = [period for session in self._log.sessions.values() for period in session.periods]
        used = {name for period in periods for name in period.files.values()}
        return [path for path in state.glob(f"{COPIES}/*") if f"{COPIES}/{path.name}" not in used]

    def rewrite(self) -> None:
        with self._project.disk.failing("write", self._project.worktree_state / LOG):
            rewrite_log(self._project, self._log)

    def _prune(self, key: str, session: LoggedSession) -> int:
        """Returns how many bytes of records went."""
        spare = self._log.let_go.union(self._committed.get(key, ()))
        spare = {name for name in spare.intersection(session.lines) if self._is_old(session.lines[name])}
        session.periods = [own for own in session.periods if not self._is_spare(key, own, spare)]
        going = spare.difference(*(period.records for period in session.periods))
        return sum(len(session.lines.pop(name)) for name in going)

    def _is_old(self, line: bytes) -> bool:
        record = decode_line(line)
        return isinstance(record, Record) and datetime.fromisoformat(record.time).timestamp() <= self._cutoff

    def _is_spare(self, key: str, period: Period, spare: set[str]) -> bool:
        """A formatter may have rewritten a file before git saw it, and the log then has the only sound copy."""
        if not period.records or not period.records <= spare:
            return False
        if period.records <= self._log.let_go:
            return True
        return all(self._is_at_head(path, copy) for path, copy in period.files.items() if _never_changes(path))

    def _is_at_head(self, display_path: str, copy_name: str) -> bool:
        logged = read_copy(self._project, copy_name) or b""
        committed = self._versions.git.file("HEAD", display_path) or b""
        return seal(logged) == seal(committed)


def _never_changes(display_path: str) -> bool:
    rule = rule_for(tuple(display_path.split("/")))
    return rule is not None and rule.never_changes
