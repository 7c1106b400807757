"""Taking work out of a checkout. Nothing leaves before it is on a ref, or in the local state."""

import shutil
from collections.abc import Callable
from contextlib import suppress

from planner.core.first_few import listing
from planner.core.guard.gitignore import Patterns
from planner.store.hidden_files import HiddenFile
from planner.store.local.outputs import new_output_folder
from planner.store.project import Project
from planner.store.refused_files import refused_files
from planner.store.working_tree import WorkingTree, is_within


class KeptWork:
    def __init__(self, project: Project, warn: Callable[[str], None]) -> None:
        self._project, self._warn = project, warn

    def put_aside(self, tree: WorkingTree, start: str, label: str) -> str | None:
        """Clears all changes away. Returns the ref that keeps those made since `start`, if there are any."""
        tree.git.require("reset", "-q")
        tree.clear_reports()
        self.flatten_repositories(tree, label)
        changes = tree.changes()
        refused = refused_files(tree, changes, Patterns([]))
        work = tree.snapshot(name for name in changes if not is_within(name, refused))
        ref = None
        if tree.trees.differing(start, work):
            ref = tree.trees.keep(tree.trees.commit(work, start, f"Unfinished work on {label}"), label)
        self._move_out(tree, [name for name in changes if is_within(name, refused)], label)
        tree.write_files("HEAD", changes)
        # A .gitignore that the agent wrote hid these until it had gone itself.
        self._move_out(tree, [name for name, is_new in tree.changes().items() if is_new], label)
        return ref

    def _move_out(self, tree: WorkingTree, names: list[str], label: str) -> None:
        if names:
            folder = new_output_folder(self._project, f"{label}-left-out")
            tree.move_out(names, folder)
            self._warn(f"No ref holds {listing(names, 3)}, which is now in {self._project.disk.display_path(folder)}.")

    def flatten_repositories(self, tree: WorkingTree, label: str) -> None:
        """Moves out each .git that a scaffolding tool made, or git would commit a link in place of the files."""
        while nested := [name for name in tree.changes() if name.endswith("/")]:
            folder = new_output_folder(self._project, "nested")
            tree.move_out([f"{name}.git" for name in nested], folder)
            where = self._project.disk.display_path(folder)
            self._warn(f"{label} made a repository in {listing(nested, 3)}. Its .git has been moved to {where}.")

    def copy_hidden(self, tree: WorkingTree, hidden: list[HiddenFile], label: str) -> None:
        """Saves what only a worktree has, before that goes."""
        if hidden:
            folder = new_output_folder(self._project, f"{label}-hidden")
            names = [file.name for file in hidden]
            for name in names:
                with self._project.disk.failing("write", folder), suppress(FileNotFoundError, IsADirectoryError):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(tree.top / name, folder / name, follow_symlinks=False)
            self._warn(
                f"No commit can hold {listing(names, 5)}. It is kept in {self._project.disk.display_path(folder)}."
            )
