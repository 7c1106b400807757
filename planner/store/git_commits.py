"""The commits since a plan began, each with the files that it changed."""

import os
from typing import NamedTuple

from planner.core.protection import PLAN, prefix_of_plan
from planner.store.git import Git

ITEM_TRAILER, IDENTITY_TRAILER = "Planner-Item", "Planner-Uid"
PROJECT_TRAILER = "Planner-Project"


class Commit(NamedTuple):
    id: str
    parents: list[str]
    items: list[str]  # as its trailers name them
    identities: list[str]
    subject: str
    files: dict[str, str]  # outside plan/, each with git's letter for what happened to it


def commits_since(git: Git, base: str | None) -> list[Commit]:
    """Oldest first. A `base` that a rebase has taken away bounds nothing."""
    trailers = [f"%(trailers:key={key},valueonly,separator=%x20)" for key in (ITEM_TRAILER, IDENTITY_TRAILER)]
    options = ["--topo-order", "--reverse", "--root", "--name-status", "--no-renames", "--relative", "-z"]
    revisions = ["--ignore-missing", "HEAD", *([f"^{base}"] if base else [])]
    form = "--format=%x01" + "%x02".join(["%H", "%P", *trailers, "%s", ""])
    output = os.fsdecode(git.ask("-c", "log.showSignature=false", "log", *options, form, *revisions, "--") or b"")
    commits = [_commit(*entry.split("\x02", 5)) for entry in output.split("\x01") if entry.count("\x02") >= 5]
    boundary = git.shallow_boundary()
    for commit in commits:
        if commit.id in boundary:
            commit.files.clear()  # with no parent to compare it to, git lists the whole tree as added
    return commits


def _commit(name: str, parents: str, items: str, identities: str, subject: str, listed: str) -> Commit:
    words = listed.lstrip("\0\n").split("\0")
    files = {path: letter for letter, path in zip(words[::2], words[1::2], strict=False)}
    code = {
        path: letter
        for path, letter in files.items()
        if not path.startswith(f"{PLAN}/") and prefix_of_plan(path) is None
    }
    return Commit(name, parents.split(), items.split(), identities.split(), subject, code)
