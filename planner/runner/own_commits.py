"""Undoing an agent's commits and switches of branch in the project's folder, where a person may use git too.

An agent runs git under its own committer name, so its commits and its lines of the reflog both bear that.
"""

from typing import NamedTuple

from planner.runner.workplace import Workplace
from planner.store.local.underway import Assignment


class Base(NamedTuple):
    commit: str
    obstacle: str | None = None  # why the attempt cannot be judged on it


def undo_switch(root: Workplace, task: Assignment, branch: str | None) -> None:
    """Only if the agent made it, to a branch that holds nobody else's work."""
    if root.branch == branch or _last_to_move(root, "^checkout: ") != task.agent:
        return
    if not _descends(root, task.base) or _committers(root, task.base) - {task.agent}:
        return
    if not branch:
        root.git.require("update-ref", "--no-deref", "HEAD", root.head)
    elif root.git.ask("show-ref", "--verify", branch):
        root.git.require("symbolic-ref", "HEAD", branch)


def take_back_commits(root: Workplace, task: Assignment) -> Base:
    """Leave the agent's commits as changes. If a person has moved the branch too, its history stays as it is."""
    base = _base_after(root, task)
    root.git.require("reset", "-q", base.commit)
    return base


def _base_after(root: Workplace, task: Assignment) -> Base:
    head = root.head
    if head == task.base:
        return Base(head)
    committers = _committers(root, task.base)
    if not committers and _last_to_move(root, "") != task.agent:
        return Base(head, f"The branch was set back during {task.id}.")
    if committers <= {task.agent}:
        return Base(task.base)
    if task.agent in committers:
        look = f"`git log {task.base[:12]}..` shows them."
        return Base(head, f"Unchecked commits by the agent for {task.id} lie among someone else's, and stay. {look}")
    return Base(head)


def _committers(root: Workplace, base: str) -> set[str]:
    return set(root.git.line("log", "--no-show-signature", "--format=%cn", f"{base}..HEAD").splitlines())


def _descends(root: Workplace, base: str) -> bool:
    return root.git.ask("merge-base", "--is-ancestor", base, "HEAD") is not None


def _last_to_move(root: Workplace, how: str) -> str:
    """Empty where git keeps no reflog."""
    name = root.git.ask("log", "--no-show-signature", "-g", "-1", f"--grep-reflog={how}", "--format=%gn", "HEAD", "--")
    return (name or b"").decode(errors="replace").strip()
