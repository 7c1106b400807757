"""Making and removing a run's worktrees. They are outside the repository, where no tool of the project's finds them."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import gettempdir

from planner.runner.git_commands import undo_in_worktree
from planner.runner.kept_work import KeptWork
from planner.store.git import Git
from planner.store.local.run_file import Assignment
from planner.store.project import Project, folder_name
from planner.store.repository import nearest_dot_git
from planner.store.working_tree import WorkingTree


def worktrees_folder(run_id: str) -> Path:
    return Path(gettempdir()).resolve() / f"planner-run-{run_id}"


def open_worktree(main: Project, folder: Path, not_code: Sequence[str], report_globs: Sequence[str]) -> WorkingTree:
    if not folder.exists():
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        Git(main).require("worktree", "add", "-q", "--detach", str(folder), "HEAD")
    return WorkingTree(Project(folder / main.prefix, nearest_dot_git(folder)), not_code, report_globs)


def keep_worktrees_work(tree: WorkingTree, task: Assignment, kept_work: KeptWork) -> str | None:
    """Takes the work out of a worktree. Returns the ref on which it is kept, if there is any."""
    if task.pending:
        return tree.trees.keep(task.pending, task.id)
    if not task.start:
        return None
    conflict = undo_in_worktree(tree, task).conflict
    return kept_work.put_aside(tree, task.start, task.id) or conflict


def remove_worktree(project: Project, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    Git(project).ask("worktree", "remove", "--force", "--force", str(folder))
    shutil.rmtree(project.local / "worktrees" / folder_name(folder.name), ignore_errors=True)


def remove_worktrees(project: Project, run_id: str) -> None:
    for line in Git(project).lines("worktree", "list", "--porcelain"):
        folder = Path(line.removeprefix("worktree "))
        if line.startswith("worktree ") and folder.parent.name == worktrees_folder(run_id).name:
            remove_worktree(project, folder)
    shutil.rmtree(worktrees_folder(run_id), ignore_errors=True)
