"""A repository's stashes, which all of its worktrees share."""

from typing import NamedTuple

from planner.store.git import Git


class Stash(NamedTuple):
    commit: str
    maker: str  # the committer's name
    message: str


def list_stashes(git: Git) -> list[Stash]:
    """Oldest first."""
    lines = git.lines("log", "-g", "--no-show-signature", "--format=%H%x00%cn%x00%gs", "refs/stash", "--")
    return [Stash(*line.split("\0")) for line in reversed(lines) if line.count("\0") == 2]


def set_stashes(git: Git, present: list[Stash], wanted: list[Stash]) -> None:
    """Git adds only at the top, so the later ones are stored again before their old places are dropped."""
    same = 0
    while same < len(present) and present[same] == wanted[same]:
        same += 1
    stale = present[same:]
    if stale and stale[-1].commit == wanted[same].commit:
        stale.pop()  # storing the one that is at the top adds nothing
    for stash in wanted[same:]:
        git.require("stash", "store", "-q", "-m", stash.message, stash.commit)
    for _ in stale:
        git.require("stash", "drop", "-q", f"stash@{{{len(wanted) - same}}}")


def stashed_files(git: Git, stash: Stash) -> dict[str, str]:
    """Each file that it changes, with the commit that holds its stashed content."""
    tracked = git.names("diff-tree", "-r", "-z", "--name-only", "--no-renames", f"{stash.commit}^", stash.commit)
    untracked = git.names("ls-tree", "-r", "-z", "--name-only", f"{stash.commit}^3")
    return dict.fromkeys(tracked, stash.commit) | dict.fromkeys(untracked, f"{stash.commit}^3")
