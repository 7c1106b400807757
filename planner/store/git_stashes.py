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


def forget_conflicts(git: Git) -> None:
    git.require("update-index", "--clear-resolve-undo")


def conflicted_stashes(git: Git, stashes: list[Stash]) -> list[Stash]:
    """Those whose pop or apply met a conflict, which leaves them listed. The index remembers resolved ones too."""
    theirs: dict[str, str | None] = {}  # None where that side deletes the file
    for entry in git.names("ls-files", "-z", "--unmerged", "--resolve-undo"):
        facts, _, name = entry.partition("\t")
        _, blob, stage = facts.split()
        theirs.setdefault(name, None)
        if stage == "3":
            theirs[name] = blob
    if not theirs:
        return []
    found = []
    for stash in stashes:
        for name in theirs.keys() & stashed_files(git, stash).keys():
            stashed = git.lines("rev-parse", "--verify", "--quiet", f"{stash.commit}:{name}")
            if theirs[name] == next(iter(stashed), None):
                found.append(stash)
                break
    return found


def untracked_in(git: Git, stash: Stash) -> list[str]:
    return git.names("ls-tree", "-r", "-z", "--name-only", f"{stash.commit}^3")


def stashed_files(git: Git, stash: Stash) -> dict[str, str]:
    """Each file that it changes, with the commit that holds its stashed content."""
    tracked = git.names("diff-tree", "-r", "-z", "--name-only", "--no-renames", f"{stash.commit}^", stash.commit)
    return dict.fromkeys(tracked, stash.commit) | dict.fromkeys(untracked_in(git, stash), f"{stash.commit}^3")
