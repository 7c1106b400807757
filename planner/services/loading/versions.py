"""Earlier versions of a plan's files, wherever they are kept."""

from collections.abc import Callable, Iterator
from functools import cached_property

from planner.core.hashing import seal
from planner.core.lineage import in_order, sequence_of
from planner.core.protection import BUGFIX, PLAN, SESSION_FILES, rule_for
from planner.store.git import Git
from planner.store.local.backups import Backups
from planner.store.project import Project, numbered_folders


class FileVersions:
    def __init__(self, project: Project) -> None:
        self.project, self.backups, self.git = project, Backups(project), Git(project)

    def of(self, display_path: str) -> Iterator[tuple[str, bytes]]:
        """Each with where it came from: local backups first, then git, newest first."""
        yield from (("local backup", data) for data in self.backups.versions(display_path))
        yield from self.in_git(display_path)

    def in_git(self, display_path: str) -> Iterator[tuple[str, bytes]]:
        yield from (("git", data) for revision in ("", "HEAD") if (data := self.git.file(revision, display_path)))
        for commit in self.git.commits_touching(display_path, "--diff-filter=AM"):
            if data := self.git.file(commit, display_path):
                yield f"git commit {commit[:10]}", data

    def first(self, display_path: str, is_right: Callable[[bytes], bool]) -> tuple[str, bytes] | None:
        return next((found for found in self.of(display_path) if is_right(found[1])), None)

    def sealed(self, display_path: str, wanted: str | None) -> bytes | None:
        found = self.first(display_path, lambda data: seal(data) == wanted)
        return found[1] if found else None

    @cached_property
    def committed(self) -> list[str]:
        """The protected files of the plan at HEAD."""
        names = (name for name in self.git.files_at("HEAD", PLAN) if name.rpartition("/")[2] in SESSION_FILES)
        return [name for name in names if rule_for(tuple(name.split("/")))]

    def missing_sessions(self) -> list[str]:
        """The keys of sessions that were deleted. One that only belongs to another branch or commit is not missing."""
        committed = {name.rpartition("/")[0].partition("/")[2] for name in self.committed}
        missing = []
        for key in committed.union(self.backups.known_sessions()):
            above, _, name = key.rpartition("/")
            present = numbered_folders(self.project.plan / above)
            if name in present or self.backups.was_let_go(key):
                continue
            was_replaced = any(sequence_of(other) == sequence_of(name) for other in present)
            if key in committed or not (was_replaced or self.git.commits_touching(f"{PLAN}/{key}")):
                missing.append(key)
        return in_order(key for key in missing if f"/{BUGFIX}/" not in key) + sorted(
            key for key in missing if f"/{BUGFIX}/" in key
        )
