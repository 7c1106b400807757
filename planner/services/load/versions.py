"""Earlier versions of a plan's files, in the local log and in git."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from planner.core.journal.lines import lines_by_id
from planner.core.protection import HISTORY, PLAN, TASKS, session_key_of
from planner.core.recovery.sources import Copy, Logged, Period
from planner.store.git import Git
from planner.store.local.log_entries import read_copy
from planner.store.local.log_reader import read_log
from planner.store.project import Project

LOCAL = "local backup"


class FileVersions:
    def __init__(self, project: Project) -> None:
        self.project, self.git = project, Git(project)

    @cached_property
    def log(self) -> Logged:
        return read_log(self.project)

    @cached_property
    def at_head(self) -> set[str]:
        return set(self.git.files_at("HEAD", PLAN))

    def logged(self, key: str, display_path: str) -> Iterator[bytes]:
        """The copies of a file that the local log holds, the latest first."""
        names = (period.files.get(display_path) for period in reversed(self._periods(key)))
        for name in dict.fromkeys(names):
            data = read_copy(self.project, name) if name else None
            if data:
                yield data

    def in_git(self, display_path: str) -> Iterator[tuple[str, bytes]]:
        for source, revision in self._revisions(display_path):
            if data := self.git.file(revision, display_path):
                yield source, data

    def first(self, display_path: str, is_right: Callable[[bytes], bool]) -> tuple[str, bytes] | None:
        """The first version that is right, with where it was found. The local log is tried before git."""
        for data in self.logged(session_key_of(display_path), display_path):
            if is_right(data):
                return LOCAL, data
        for source, data in self.in_git(display_path):
            if is_right(data):
                return source, data
        return None

    def copies(self, key: str) -> Iterator[list[Copy]]:
        """The copies of a session's tasks.json. Where two hold the same records, git's may have a later hand edit."""
        path = f"{PLAN}/{key}/{TASKS}"
        logged = [
            Copy(LOCAL, period.found, partial(read_copy, self.project, period.files[path]))
            for period in reversed(self._periods(key))
            if path in period.files
        ]
        committed = (
            Copy(source, self.records_at(revision, key), partial(self.git.file, revision, path))
            for source, revision in self._revisions(path)
        )
        yield [next(committed), next(committed), *logged]
        yield list(committed)

    def records_at(self, revision: str, key: str) -> frozenset[str]:
        return frozenset(lines_by_id((self.git.file(revision, f"{PLAN}/{key}/{HISTORY}") or b"").split(b"\n")))

    def _periods(self, key: str) -> list[Period]:
        return self.log.sessions[key].periods if key in self.log.sessions else []

    def _revisions(self, display_path: str) -> Iterator[tuple[str, str]]:
        yield from (("git", ""), ("git", "HEAD"))
        for commit in self.git.commits_touching(display_path, "--full-history", "--diff-filter=AM", "-m", "-s"):
            yield f"git commit {commit[:10]}", commit
