"""Undoing an agent's commits, resets and switches of branch, where a person may be using git too.

An agent runs git under its own committer name, so its commits and its lines of the reflog both bear that.
"""

from typing import NamedTuple

from planner.store.local.run_file import Assignment
from planner.store.working_tree import WorkingTree, is_within

_REFLOG_READ = 1000


class Undone(NamedTuple):
    base: str
    conflict: str | None = None  # the ref that keeps work which did not fit on the base
    obstacle: str | None = None  # why no work can be judged on the base


class _Move(NamedTuple):
    commit: str
    by: str
    how: str

    @property
    def is_commit(self) -> bool:
        return self.how.startswith("commit")


def undo_in_worktree(tree: WorkingTree, task: Assignment) -> Undone:
    tree.remove_links_at_submodules()
    conflict = _carry_work_to(tree, task, task.base)
    tree.git.require("update-ref", "--no-deref", "HEAD", task.base)
    tree.git.require("reset", "-q")
    return Undone(task.base, conflict)


def undo_in_root(root: WorkingTree, task: Assignment, branch: str | None) -> Undone | None:
    """Puts the branch where somebody other than the agent last left it. None if a person has switched away."""
    base = _left_by_others(root, task, branch or "HEAD")
    has_switched = root.branch != branch
    if has_switched and not _is_agents_own_switch(root, task, base):
        return None
    conflict = _carry_work_to(root, task, base)
    if has_switched and branch:
        root.git.require("symbolic-ref", "HEAD", branch)
    elif has_switched:
        root.git.require("update-ref", "--no-deref", "HEAD", base)
    root.git.require("reset", "-q", base)
    return Undone(base, conflict, _obstacle(root, task, base))


def _left_by_others(root: WorkingTree, task: Assignment, ref: str) -> str:
    """The commit at which somebody other than the agent last left the ref."""
    moves = _reflog(root, ref)
    for move in moves:
        if move.by != task.agent:
            return move.commit
        if move.is_commit and move.commit == task.base:
            return move.commit  # what came before the base is no matter
    if moves:
        return task.base
    return _below_own_commits(root, task, ref)  # git keeps no reflog


def _is_agents_own_switch(root: WorkingTree, task: Assignment, base: str) -> bool:
    """Whether the agent made the last switch of branch, to a place that holds nobody else's work."""
    switchers = [move.by for move in _reflog(root, "HEAD") if move.how.startswith("checkout: ")]
    if not switchers or switchers[0] != task.agent:
        return False
    return all(name == task.agent for name in _committers(root, f"{base}..HEAD").values())


def _obstacle(root: WorkingTree, task: Assignment, base: str) -> str | None:
    if base == task.base:
        return None
    committers = _committers(root, f"{task.base}..{base}").values()
    if not committers:
        return f"The branch was set back during {task.id}."
    if task.agent in committers:
        look = f"`git log {task.base[:12]}..` shows them."
        return f"Unchecked commits by the agent for {task.id} lie among someone else's, and stay. {look}"
    return None


def _carry_work_to(tree: WorkingTree, task: Assignment, base: str) -> str | None:
    """If the agent's files stand on another commit, makes the same changes to `base` instead.

    Returns the ref that keeps them, if they conflict with it.
    """
    if tree.head == base:
        return None
    origin = _below_own_commits(tree, task, _where_commits_began(tree, base))
    if origin == base:
        return None
    trees = tree.trees
    tree.git.require("reset", "-q")
    files = tree.snapshot([*tree.changes(), *(name for name in tree.status() if is_within(name, tree.not_code))])
    # What has been written to the plan stays as it is, and takes no part in the merge.
    written = {name for name in trees.differing(origin, files) if is_within(name, tree.not_code)}
    work = trees.commit(trees.with_files_of(files, base, written), origin, f"Unfinished work on {task.id}")
    merged = trees.merged(origin, base, work)
    if merged:
        tree.write_files(merged, trees.differing(work, merged))
        return None
    conflict = trees.keep(work, task.id)
    tree.write_files(base, trees.differing(work, base))
    return conflict


def _where_commits_began(tree: WorkingTree, base: str) -> str:
    """The last place to which HEAD came other than by a new commit, or `base` if HEAD has been there since."""
    for move in _reflog(tree, "HEAD"):
        if move.commit == base or not move.is_commit:
            return move.commit
    return "HEAD"


def _below_own_commits(tree: WorkingTree, task: Assignment, revision: str) -> str:
    """The newest commit there that the agent did not make."""
    commits = _committers(tree, "--first-parent", f"-{_REFLOG_READ}", revision)
    for commit, committer in commits.items():
        if committer != task.agent or commit == task.base:
            return commit
    return task.base


def _committers(tree: WorkingTree, *revisions: str) -> dict[str, str]:
    lines = tree.git.lines("log", "--no-show-signature", "--format=%H %cn", *revisions, "--")
    return {commit: name for commit, _, name in (line.partition(" ") for line in lines)}


def _reflog(tree: WorkingTree, ref: str) -> list[_Move]:
    """The moves of a ref, newest first."""
    lines = tree.git.lines(
        "log", "-g", "--no-show-signature", f"-{_REFLOG_READ}", "--format=%H%x00%gn%x00%gs", ref, "--"
    )
    return [_Move(*line.split("\0")) for line in lines if line.count("\0") == 2]
