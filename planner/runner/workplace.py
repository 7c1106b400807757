"""The checkout in which an agent works. No change is taken out of it before it is on a ref."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count, pairwise
from pathlib import Path

from planner.core.protection import PLAN, REPORT
from planner.store.code import snapshot
from planner.store.git import Git, split_names
from planner.store.local.outputs import file_name
from planner.store.project import Project

KEPT, CONFLICTS = "refs/planner/kept", "refs/heads/planner/conflict"
MERGING = "A merge or a rebase is under way."
_UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_MADE_BY_TOOLS = re.compile(
    r"(?:^|/)(?:\.[^./]|(?:__pycache__|node_modules|build|dist|out|target|obj|venv|coverage|htmlcov|tmp|logs?)/)"
    r"|\.(?:egg-info/|pyc|o|so|class|log|tsbuildinfo)$"
)


class Workplace:
    def __init__(self, project: Project, not_code: Sequence[str]) -> None:
        self.project, self.git = project, Git(project)
        self._not_code = [PLAN, REPORT, *(name for name in not_code if not os.path.isabs(name))]

    @property
    def _code(self) -> list[str]:
        return [":/", *(f":(exclude,literal){name}" for name in self._not_code)]

    def ignored(self) -> list[str]:
        """A folder stands for all that is in it."""
        return self.git.names(
            "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", ":/"
        )

    def spare_if_exposed(self, ignored: list[str]) -> list[str]:
        """An agent that rewrites .gitignore must not get a user's .env committed, or cleared away."""
        untracked = self._untracked() if ignored else []
        files, folders = set(ignored), _folders_ignored_whole(ignored)
        exposed = [name for name in untracked if name in files]
        exposed += [folder for folder in folders if any(name.startswith(folder) for name in untracked)]
        self._not_code += exposed
        return exposed

    def newly_ignored(self, ignored: list[str]) -> list[str]:
        """What has appeared since that listing and may be source, though no commit will hold it."""
        known, now = set(ignored), self.ignored()
        names = [name for name in now if not name.endswith("/")] + _folders_ignored_whole(now)
        return [name for name in names if name not in known and not _MADE_BY_TOOLS.search(name)]

    def _untracked(self) -> list[str]:
        return self.git.names("ls-files", "-z", "--others", "--exclude-standard", "--", *self._code)

    def nested_repositories(self) -> list[Path]:
        """Those that are no submodule."""
        folders = (self.project.path_of(name) for name in self._untracked() if name.endswith("/"))
        return [folder for folder in folders if (folder / ".git").is_dir()]

    def was_rewritten(self, staged: str) -> bool:
        """Whether a hook changed the last commit, or its files and no others."""
        if staged != self.git.line("rev-parse", "HEAD^{tree}"):
            return True
        dirty = set(self.uncommitted())
        return bool(dirty) and dirty <= self.differing("HEAD~", "HEAD")

    def was_mended(self, staged: str) -> bool:
        """Whether a hook that refused this tree changed some of the commit's files, and no others."""
        changed = self.differing(staged, snapshot(self.project, staged, self._not_code[1:]))
        return bool(changed) and changed <= self.differing("HEAD", staged)

    def differing(self, old: str, new: str) -> set[str]:
        return set(self.git.names("diff", "--name-only", "--no-relative", "--no-renames", "-z", old, new))

    @cached_property
    def git_folder(self) -> Path:
        return Path(self.git.line("rev-parse", "--absolute-git-dir"))

    @property
    def is_merging(self) -> bool:
        """A commit or a reset would spoil that, for whoever began it."""
        return any((self.git_folder / name).exists() for name in _UNFINISHED)

    @property
    def head(self) -> str:
        return self.git.line("rev-parse", "HEAD")

    @property
    def branch(self) -> str | None:
        return os.fsdecode(self.git.ask("symbolic-ref", "-q", "HEAD") or b"").strip() or None

    def uncommitted(self, *paths: str) -> list[str]:
        """From the repository's root. With no paths, the code."""
        spec = [f":(literal){path}" for path in paths] or self._code
        output = self.git.require("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *spec)
        return [entry[3:] for entry in split_names(output)]

    def result(self, parent: str, message: str = "Work") -> str | None:
        """A commit of the code as it is, on no branch. None if that is as `parent` has it."""
        tree = snapshot(self.project, parent, self._not_code)
        if tree == self.git.line("rev-parse", f"{parent}^{{tree}}"):
            return None
        return self.commit_of(tree, parent, message)

    def commit_of(self, tree: str, parent: str, message: str) -> str:
        return self.git.line("commit-tree", "--no-gpg-sign", "-p", parent, "-m", message, tree)

    def keep(self, commit: str, item_id: str, under: str = KEPT) -> str:
        taken = set(self.git.line("for-each-ref", "--format=%(refname)", under).splitlines())
        names = (f"{under}/{file_name(item_id)}-{number}" for number in count(1))
        name = next(name for name in names if name not in taken)
        self.git.require("update-ref", name, commit, "")
        return name

    def put_aside(self, parent: str, item_id: str) -> str | None:
        """Keep the changes to the code on a ref, and then clear them away."""
        commit = self.result(parent, f"Unfinished work on {item_id}")
        if not commit:
            return None
        ref = self.keep(commit, item_id)
        self.clear()
        return ref

    def clear(self) -> None:
        self.git.require("reset", "-q")
        if changed := self.git.require("diff", "--name-only", "--no-relative", "-z", "--", *self._code):
            paths = b"\0".join(b":(top,literal)" + name for name in changed.split(b"\0") if name)
            self.git.require("checkout", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=paths)
        for _ in range(2):  # a .gitignore that the agent made hides files until it has gone itself
            self._delete_untracked()

    def _delete_untracked(self) -> None:
        """`git clean -d` would take a whole untracked folder, with the paths in it that it was told to spare."""
        for path in map(self.project.path_of, self._untracked()):
            with suppress(OSError):  # a nested repository stays, and so does a folder that holds more
                path.unlink()
                os.removedirs(path.parent)

    def changed_files(self, parent: str, commit: str) -> dict[str, str]:
        listed = Git(self.project.code).names(
            "diff", "--name-status", "--no-renames", "--relative", "-z", parent, commit
        )
        return dict(zip(listed[1::2], listed[::2], strict=True))

    def stage_work(self) -> str:
        """Returns the tree."""
        self.git.require("add", "--all", ":/")
        if spared := self._not_code[1:]:
            self.git.require("--literal-pathspecs", "reset", "-q", "--", *spared)
        return self.git.line("write-tree")


def _folders_ignored_whole(ignored: list[str]) -> list[str]:
    """Git also lists a folder that merely holds ignored files, in front of those files."""
    return [
        name for name, following in pairwise([*ignored, ""]) if name.endswith("/") and not following.startswith(name)
    ]
