"""Comparing and combining git's trees, without touching any working file or the user's index."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from planner.store.git import Git, join_names, letters_by_name, split_names
from planner.store.git_process import NOT_SPARSE
from planner.store.local.outputs import file_name
from planner.store.project import Project

KEPT, CONFLICTS = "refs/planner/kept", "refs/heads/planner/conflict"


class Trees:
    """A repository's trees. Paths are from the repository's root. A commit stands for its tree."""

    def __init__(self, project: Project) -> None:
        self._top, self._git = project.top, Git(project.top)

    def differing(self, old: str, new: str) -> dict[str, str]:
        """Each file that differs, with git's letter for what happened to it."""
        return letters_by_name(self._git.require("diff-tree", "-r", "-z", "--name-status", "--no-renames", old, new))

    def has(self, tree: str, name: str) -> bool:
        return self._git.ask("rev-parse", "--verify", "--quiet", f"{tree}:{name}") is not None

    def with_files_of(self, base: str, source: str, names: Collection[str]) -> str:
        """The tree of `base`, with these files as they are in `source`."""
        fields = split_names(self._git.require("diff-tree", "-r", "-z", "--no-renames", base, source))
        entries = []
        for change, name in zip(fields[::2], fields[1::2], strict=True):
            if name in names:
                _, mode, _, blob, _ = change.split()
                entries.append(f"{mode} {blob}\t{name}")
        with self.scratch_index(base) as git:
            git.require(*NOT_SPARSE, "update-index", "-z", "--index-info", stdin=join_names(entries))
            return git.line("write-tree")

    def merged(self, base: str, ours: str, theirs: str) -> str | None:
        """The tree of two commits merged, or None if they conflict."""
        with TemporaryDirectory() as empty, self.scratch_index(ours, GIT_WORK_TREE=empty) as git:
            if git.run("-C", empty, *NOT_SPARSE, "merge-recursive", base, "--", ours, theirs).returncode:
                return None
            return git.line("write-tree")

    @contextmanager
    def scratch_index(self, tree: str, **environment: str) -> Iterator[Git]:
        if self._top.repository:
            environment = {
                "GIT_DIR": str(self._top.repository.own),
                "GIT_WORK_TREE": str(self._top.root),
                **environment,
            }
        with TemporaryDirectory() as scratch:
            git = Git(self._top, GIT_INDEX_FILE=str(Path(scratch, "index")), **environment)
            git.require(*NOT_SPARSE, "read-tree", tree)
            yield git

    def commit(self, tree: str, parent: str, message: str = "Work") -> str:
        """Makes a commit that is on no branch."""
        return self._git.line("commit-tree", "--no-gpg-sign", "-p", parent, "-m", message, tree)

    def keep(self, commit: str, label: str, under: str = KEPT) -> str:
        """Puts a commit on a new ref, and returns that."""
        taken = set(self._git.lines("for-each-ref", "--format=%(refname)", under))
        names = (f"{under}/{file_name(label)}-{number}" for number in count(1))
        name = next(name for name in names if name not in taken)
        self._git.require("update-ref", name, commit, "")
        return name
