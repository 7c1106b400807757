"""Clearing up after an attempt that came to no verdict, in this run or in one that was killed."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir

from planner.core.listing import listing
from planner.errors import PlannerError
from planner.runner.books import Books, Spent
from planner.runner.inspecting import restore_plan
from planner.runner.neighbours import Neighbours
from planner.runner.own_commits import take_back_commits
from planner.runner.processes import end_marked
from planner.runner.workplace import Workplace
from planner.runner.worktrees import Worktree
from planner.store.git import Git
from planner.store.git_commits import IDENTITY_TRAILER
from planner.store.local.underway import Assignment, Underway
from planner.store.prd import prd_files
from planner.store.project import Project, folder_name


def worktrees_folder(mark: str) -> Path:
    return Path(gettempdir()).resolve() / f"planner-run-{mark}"


def clear_up(root: Workplace, worktree: Worktree | None, task: Assignment, branch: str | None) -> str | None:
    """Returns the ref on which the attempt's changes are kept, if it made any. Another branch is left alone."""
    kept = None
    if worktree and task.pending:
        kept = worktree.keep(task.pending, task.id)
    elif worktree and task.start and (commit := worktree.result(task.start, f"Unfinished work on {task.id}")):
        kept = worktree.keep(commit, task.id)
    if task.is_in_root and root.branch == branch:
        base = root.head if task.folder else take_back_commits(root, task).commit
        kept = root.put_aside(base, task.id) or kept
    return kept


def recover(project: Project, warn: Callable[[str], None]) -> list[str]:
    """Returns the refs on which changes were kept."""
    left = Underway.left_behind(project)
    if not left:
        return []
    end_marked(left.mark)
    names, books = _prd_files(project) + Neighbours(project).files, Books(project)
    kept: list[str] = []
    root = Workplace(project, names)
    for task in list(left.tasks.values()):
        if _has_landed(root, task):
            left.drop(task.agent)
            continue
        worktree = (
            Worktree(project, Path(task.folder), names) if task.folder and Path(task.folder, ".git").exists() else None
        )
        ref = clear_up(root, worktree, task, left.branch)
        if task.is_in_root and root.branch == left.branch:
            restore_plan(project)
        with suppress(PlannerError):
            books.take_back_marks(task)
            books.give_back(task, Spent(), ref)
        left.drop(task.agent)
        kept += filter(None, [ref])
        warn(f"An earlier run was killed during {task.id}.")
        if ref:
            files = listing(list(root.changed_files(f"{ref}~", ref)), 5)
            warn(f"The changes to {files} have been taken out, and are kept on {ref}.")
    remove_worktrees(project, left.mark)
    left.close()
    return kept


def remove_worktrees(project: Project, mark: str) -> None:
    git = Git(project)
    for line in os.fsdecode(git.require("worktree", "list", "--porcelain")).splitlines():
        folder = Path(line.removeprefix("worktree "))
        if line.startswith("worktree ") and folder.parent.name == worktrees_folder(mark).name:
            shutil.rmtree(folder, ignore_errors=True)
            git.ask("worktree", "remove", "--force", "--force", str(folder))
            shutil.rmtree(project.local / "worktrees" / folder_name(folder.name), ignore_errors=True)
    shutil.rmtree(worktrees_folder(mark), ignore_errors=True)


def _has_landed(root: Workplace, task: Assignment) -> bool:
    found = task.base and root.git.ask(
        "rev-list", "-F", f"--grep={IDENTITY_TRAILER}: {task.identity}", f"{task.base}..HEAD"
    )
    return bool(found)


def _prd_files(project: Project) -> list[str]:
    """The agent may have spoiled the settings, which are put back only with its other changes."""
    try:
        return prd_files(project)
    except PlannerError:
        metadata = project.newest_metadata()
        return [metadata.prd, *metadata.includes] if metadata else []
