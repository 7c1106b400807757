"""A repository's stashes, which all of its worktrees share."""

from typing import NamedTuple

from planner.errors import PlannerError
from planner.store.git import Git

_MOST_SURPRISES = 50


class Stash(NamedTuple):
    commit: str
    maker: str  # the committer's name
    message: str


def list_stashes(git: Git) -> list[Stash]:
    """List the stashes, oldest first."""
    lines = git.lines("log", "-g", "--no-show-signature", "--format=%H%x00%cn%x00%gs", "refs/stash", "--")
    return [Stash(*line.split("\0")) for line in reversed(lines) if line.count("\0") == 2]


def put_back_stashes(git: Git, stashes: list[Stash]) -> list[Stash]:
    """Makes these the oldest, in this order, and keeps all others. Returns those that may have been popped.

    Git has no lock for the whole list, and an agent may be changing it. So it is read again after each step.
    """
    present = list_stashes(git)
    taken, wanted = [stash for stash in stashes if stash not in present], list(stashes)
    if not taken:
        return []
    for _ in range(_MOST_SURPRISES):
        wanted += dict.fromkeys(stash for stash in present if stash not in wanted)
        expected = present
        while present == expected:
            if present == wanted:
                return taken
            expected = _step_toward(git, present, wanted)
            present = list_stashes(git)
        taken = list(stashes)  # nothing tells which of them the other command touched
    missing = " ".join(stash.commit for stash in stashes if stash not in present)
    raise PlannerError(
        "git-failed",
        f"Git would not put the stashes back as they were. Missing from the list: {missing or 'none'}.",
        "`git stash store COMMIT` puts one back.",
    )


def _step_toward(git: Git, present: list[Stash], wanted: list[Stash]) -> list[Stash]:
    """Store or drop one stash, and return what the list should be afterwards.

    Git adds only at the top, so one that is out of place is stored again before its old place is dropped.
    """
    in_place, surplus = 0, 0
    for position, stash in enumerate(present):
        if [stash] == wanted[in_place : in_place + 1]:
            in_place += 1
        else:
            surplus = position
    if in_place < len(wanted):
        git.ask("stash", "store", "-q", "-m", wanted[in_place].message, wanted[in_place].commit)
        return [*present, wanted[in_place]]
    git.ask("stash", "drop", "-q", f"stash@{{{len(present) - 1 - surplus}}}")
    return present[:surplus] + present[surplus + 1 :]


def forget_conflicts(git: Git) -> None:
    git.require("update-index", "--clear-resolve-undo")


def conflicted_stashes(git: Git, stashes: list[Stash]) -> list[Stash]:
    """The stashes whose pop or apply met a conflict, which leaves them listed, even once it is resolved."""
    theirs: dict[str, str] = {}  # each file's blob, which is "" where that side deletes the file
    for entry in git.names("ls-files", "-z", "--unmerged", "--resolve-undo"):
        facts, _, name = entry.partition("\t")
        _, blob, stage = facts.split()
        theirs.setdefault(name, "")
        if stage == "3":
            theirs[name] = blob
    if not theirs:
        return []
    found = []
    for stash in stashes:
        for name in theirs.keys() & stashed_files(git, stash).keys():
            stashed = git.line_or_empty("rev-parse", "--verify", "--quiet", f"{stash.commit}:{name}")
            if theirs[name] == stashed:
                found.append(stash)
                break
    return found


def untracked_in(git: Git, stash: Stash) -> list[str]:
    return git.names("ls-tree", "-r", "-z", "--name-only", f"{stash.commit}^3")


def stashed_files(git: Git, stash: Stash) -> dict[str, str]:
    """Each file that it changes, with the commit that holds its stashed content."""
    tracked = git.names("diff-tree", "-r", "-z", "--name-only", "--no-renames", f"{stash.commit}^", stash.commit)
    return dict.fromkeys(tracked, stash.commit) | dict.fromkeys(untracked_in(git, stash), f"{stash.commit}^3")
