"""The files of one git checkout. Paths are from the repository's root."""

import os
import posixpath
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from planner.core.file_kinds import NamesIn, is_made_by_tools
from planner.core.hashes import seal
from planner.core.protection import PLAN
from planner.store.disk import names_in_folder, read_quietly
from planner.store.git import Git, join_names, split_names
from planner.store.git_process import NOT_SPARSE
from planner.store.git_trees import Trees
from planner.store.junit import ReportFiles
from planner.store.not_code import OWN_OUTPUT
from planner.store.project import Project

MERGING = "A merge or a rebase is under way."
_UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_UPDATE_INDEX = "update-index", "--add", "--remove", "--replace", "-z", "--stdin"


class WorkingTree:
    """Finds, stages and rewrites the changed files of a checkout."""

    def __init__(self, project: Project, not_code: Sequence[str], report_globs: Sequence[str] = ()) -> None:
        """`not_code` is named from the project's root. Like the plan, it is left out of all that is said of changes.

        So are the test reports that git does not track.
        """
        self.project, self.top = project, project.top.root
        self.git, self.trees = Git(project.top), Trees(project)
        self.not_code = {self.from_top(name) for name in (*OWN_OUTPUT, *not_code)}
        self.reports = ReportFiles(self.top, report_globs)
        self.spared: set[str] = set()  # untracked paths that are somebody else's, whether or not git ignores them
        self._unusual_entries: tuple[str, list[str]] = "", []  # with the seal of their index
        self._last_seconds: dict[str, int] = {}  # the mtime that each file had when it was replaced or deleted

    def from_top(self, name: str) -> str:
        return posixpath.normpath(self.project.prefix + name)

    @property
    def git_folder(self) -> Path:
        assert self.project.repository
        return self.project.repository.own

    @property
    def is_merging(self) -> bool:
        """Whether a commit or a reset would spoil what somebody has begun."""
        return any((self.git_folder / name).exists() for name in _UNFINISHED)

    @property
    def head(self) -> str:
        return self.project.commit or self.git.line("rev-parse", "HEAD")

    @property
    def branch(self) -> str | None:
        assert self.project.repository
        if branch := self.project.repository.plain_branch:
            return branch
        return self.git.line_or_empty("symbolic-ref", "-q", "HEAD") or None

    def unusual_entries(self) -> list[str]:
        """What `ls-files --stage -v` says of all but plain files. Git is asked once for each index."""
        index = seal(read_quietly(self.git_folder / "index") or b"")
        earlier_index, entries = self._unusual_entries
        if index != earlier_index:
            listed = split_names(self.git.require("ls-files", "-z", "--stage", "-v"))
            entries = [entry for entry in listed if not entry.startswith("H 100")]
            self._unusual_entries = index, entries
        return entries

    def status(self, *options: str) -> dict[str, str]:
        """Each path that is not as HEAD has it, with git's two letters."""
        output = self.git.require("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", *options)
        return {entry[3:]: entry[:2] for entry in split_names(output)}

    def _status_of_code(self, *options: str) -> dict[str, str]:
        """Leaves out the plan, whose size would otherwise add to each look at the code."""
        return self.status(*options, "--", f":(exclude,literal){self.from_top(PLAN)}")

    def changes(self) -> dict[str, bool]:
        """The files of the code that are not as HEAD has them, and whether each is new."""
        changed = {}
        for name, letters in self._status_of_code().items():
            is_new = letters[0] in "?A"
            if is_new and self._is_never_added(name):
                continue
            if not is_within(name, self.not_code):
                changed[name] = is_new
        return changed

    def _is_never_added(self, name: str) -> bool:
        return is_within(name, self.spared) or self.reports.matches(name)

    def changed_reports(self) -> dict[str, bool]:
        """The files that match `junit` and are not as HEAD has them, and whether each is new."""
        if not self.reports.globs:
            return {}
        return {name: letters[0] in "?A" for name, letters in self.status().items() if self.reports.matches(name)}

    def clear_reports(self, written: Collection[str] = ()) -> None:
        """Makes test reports as HEAD has them. A file that no check has `written` must prove to be one."""
        for name, is_new in self.changed_reports().items():
            if not is_new:
                if name in written:
                    self.write_files("HEAD", [name])
            elif name in written or self.reports.is_readable(name):
                self.project.disk.delete(self.top / name)  # its folder stays, as a check may count on that

    def changes_in(self, names: Iterable[str]) -> list[str]:
        """The changed files at or under these paths, which are named from the project's root."""
        paths = set(map(self.from_top, names))
        return [name for name in self.status() if is_within(name, paths)]

    def ignored(self) -> list[str]:
        """The files that git ignores, and those that are spared. A folder that a tool made stands for its files."""
        listed = []
        for name, letters in self._status_of_code("--ignored=matching").items():
            if letters == "!!" or self._is_spared(name, letters):
                listed.append(name)
        return list(self.files_under(listed))

    def exposed(self) -> list[str]:
        """The files that are spared, though git does not ignore them."""
        return [name for name, letters in self._status_of_code().items() if self._is_spared(name, letters)]

    def _is_spared(self, name: str, letters: str) -> bool:
        return letters == "??" and is_within(name, self.spared)

    def files_under(self, names: Iterable[str]) -> Iterator[str]:
        names_in, pending = self.lister(), list(names)
        for name in pending:
            if not name.endswith("/") or is_made_by_tools(name, names_in):
                yield name
                continue
            with suppress(OSError), os.scandir(self.top / name) as entries:
                for entry in entries:
                    slash = "/" if entry.is_dir(follow_symlinks=False) else ""
                    pending.append(name + entry.name + slash)

    def lister(self) -> NamesIn:
        """A function that lists a folder, and reads each only once."""

        @cache
        def names_in(folder: str) -> set[str]:
            return set(names_in_folder(self.top / folder))

        return names_in

    def snapshot(self, names: Iterable[str]) -> str:
        """The tree of HEAD, with these files as they are on disk."""
        with self.trees.scratch_index("HEAD") as git:
            self._stage(git, names, *NOT_SPARSE)
            return git.line("write-tree")

    def stage_only(self, names: Iterable[str]) -> str:
        """Makes the user's index that of HEAD with these files, and returns its tree."""
        self.git.require("reset", "-q")
        self._stage(self.git, names)
        return self.git.line("write-tree")

    def _stage(self, git: Git, names: Iterable[str], *options: str) -> None:
        names = set(names)
        if gone := set(filter(self._is_behind_a_link, names)):
            git.require(*options, "update-index", "--force-remove", "-z", "--stdin", stdin=join_names(gone))
        git.require(*options, *_UPDATE_INDEX, stdin=join_names(sorted(names - gone)))

    def _is_behind_a_link(self, name: str) -> bool:
        """Whether a link has replaced its folder, so that the file that the path leads to is another."""
        return any((self.top / parent).is_symlink() for parent in Path(name).parents[:-1])

    def write_files(self, source: str, names: Collection[str]) -> None:
        """Makes these files as they are in a tree, and deletes those that it lacks. The index stays as it is.

        A rewritten file gets a later second as its mtime. Python would keep the bytecode of one of equal size.
        """
        if not names:
            return
        for name in names:
            with suppress(OSError):
                self._last_seconds[name] = int((self.top / name).lstat().st_mtime)
        with self.trees.scratch_index(source) as git:
            present = set(git.names("ls-files", "-z")).intersection(names)
            for name in set(names) - present:
                if self._is_behind_a_link(name):
                    continue
                with suppress(OSError):  # a folder that holds more stays
                    (self.top / name).unlink()
                    os.removedirs((self.top / name).parent)
            git.require(*NOT_SPARSE, "checkout-index", "--force", "-z", "--stdin", stdin=join_names(present))
        for name in present.intersection(self._last_seconds):
            _make_no_older_than(self.top / name, self._last_seconds[name] + 1)

    def remove_links_at_submodules(self) -> None:
        """Empty again each submodule that an agent linked to another copy. `git status` fails on such a link."""
        if not (self.top / ".gitmodules").exists():
            return
        for entry in self.git.names("ls-tree", "-r", "-d", "-z", "HEAD"):
            facts, _, name = entry.partition("\t")
            if facts.split()[1] == "commit" and (self.top / name).is_symlink():
                (self.top / name).unlink()
                (self.top / name).mkdir()

    def move_out(self, names: Iterable[str], folder: Path) -> None:
        for name in names:
            with self.project.disk.failing("move", self.top / name):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(self.top / name, folder / name)
            with suppress(OSError):
                os.removedirs((self.top / name).parent)


def _make_no_older_than(path: Path, second: int) -> None:
    with suppress(OSError):
        if not path.is_symlink() and path.stat().st_mtime < second:
            os.utime(path, (second, second))


def is_within(name: str, paths: Collection[str]) -> bool:
    """Whether it is one of the paths, or in one of them. A folder may be named with a `/` at its end."""
    while name:
        if name in paths or f"{name}/" in paths:
            return True
        name = name.rpartition("/")[0]
    return False


def signature(path: Path) -> str | None:
    """A text that changes whenever the file is written, and is None once it has gone. A link is not followed."""
    with suppress(OSError):
        found = path.lstat()
        return f"{found.st_size} {found.st_mtime_ns}"
    return None
