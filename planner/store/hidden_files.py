"""Files whose content no commit would hold: ignored source, edits in a submodule, and edits that git passes over."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from planner.core.file_kinds import is_made_by_tools, is_source
from planner.store.git import Git
from planner.store.local.state import read_state, write_state
from planner.store.project import Project
from planner.store.repository import nearest_dot_git
from planner.store.working_tree import WorkingTree, is_within, signature

_SUBMODULE_MODE = "160000"


class HiddenFile(NamedTuple):
    name: str
    cause: str  # in words
    submodule: str | None = None


class HiddenFiles:
    """Tells an agent's hidden edits from those that were there, or that a command of the project's made."""

    def __init__(self, tree: WorkingTree) -> None:
        self._tree, self._memory = tree, tree.project.worktree_state / "hidden-edits.json"
        self._accounted_for: dict[str, str | None] = {}
        self.told: set[str] = set()  # those of which an agent has been told

    def edited(self) -> list[HiddenFile]:
        found = _hidden_files(self._tree)
        return [own for own in found if signature(self._tree.top / own.name) != self._accounted_for.get(own.name, "")]

    def account_for_all(self) -> None:
        left_by_agents = read_state(self._memory)
        self._accounted_for = {name: now for name, now in self._signatures().items() if left_by_agents.get(name) != now}

    def remember(self) -> None:
        """Notes an agent's edits on disk, so that the next run does not take them for a person's."""
        edits = {own.name: signature(self._tree.top / own.name) for own in self.edited()}
        if edits or self._memory.exists():
            with self._tree.project.disk.failing("write", self._memory):
                write_state(self._memory, edits)

    @contextmanager
    def accounting_for_writes(self) -> Iterator[None]:
        before = self._signatures()
        yield
        self._accounted_for.update(self._signatures().items() - before.items())

    def _signatures(self) -> dict[str, str | None]:
        return {own.name: signature(self._tree.top / own.name) for own in _hidden_files(self._tree)}


def _hidden_files(tree: WorkingTree) -> Iterator[HiddenFile]:
    names_in = tree.lister()
    for name in tree.ignored():
        is_code = is_source(name) and not is_within(name, tree.not_code)
        if is_code and not is_made_by_tools(name, names_in):
            yield HiddenFile(name, "ignored by git")
    yield from hidden_in_tracked_paths(tree)


def hidden_in_tracked_paths(tree: WorkingTree) -> Iterator[HiddenFile]:
    for entry in tree.unusual_entries():
        facts, _, name = entry.partition("\t")
        flag, mode, recorded, _ = facts.split()
        is_passed_over = flag == "S" or flag.islower()
        if mode == _SUBMODULE_MODE:
            for inner in _edits_in_submodule(tree, name, recorded):
                yield HiddenFile(inner, "inside a submodule", submodule=name)
        elif is_passed_over and _differs(tree, name, recorded):
            yield HiddenFile(name, "hidden by skip-worktree or assume-unchanged")


def _differs(tree: WorkingTree, name: str, blob: str) -> bool:
    """Whether a file differs from a blob. One outside a sparse checkout is absent, and that is no edit."""
    path = tree.top / name
    if not os.path.isfile(path) or path.is_symlink():
        return False
    return tree.git.line("hash-object", "--", name) != blob


def _edits_in_submodule(tree: WorkingTree, name: str, recorded: str) -> list[str]:
    folder = tree.top / name
    repository = nearest_dot_git(folder)
    if not repository or repository.root != folder:  # it is not checked out, so git sees nothing in it
        return list(tree.files_under([f"{name}/"]))
    git = Git(Project(folder, repository))
    is_published = not git.lines("rev-list", "-1", "HEAD", "--not", "--remotes", "--tags")
    changed = git.names("diff", "--name-only", "--no-renames", "-z", "HEAD" if is_published else recorded, "--")
    return [f"{name}/{inner}" for inner in changed + git.untracked()]
