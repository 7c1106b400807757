"""The commits since a plan began, each with the files that it changed."""

import os
from typing import NamedTuple

from planner.core.trace.fingerprints import FileChange
from planner.store.git import Git, split_names
from planner.store.not_code import is_in_a_plan

ITEM_TRAILER, IDENTITY_TRAILER = "Planner-Item", "Planner-Uid"
PROJECT_TRAILER = "Planner-Project"
_LISTING = "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", "--relative", "-z"


class Commit(NamedTuple):
    id: str
    parents: list[str]
    items: list[str]  # as its trailers name them
    identities: list[str]
    subject: str
    files: dict[str, str]  # outside plan/, each with git's letter for what happened to it
    changes: dict[str, FileChange]  # of the same files


def commits_since(git: Git, base: str | None) -> list[Commit]:
    """List the commits after `base`. Oldest first. A `base` that a rebase has taken away bounds nothing."""
    trailers = [f"%(trailers:key={key},valueonly,separator=%x20)" for key in (ITEM_TRAILER, IDENTITY_TRAILER)]
    options = ["--topo-order", "--reverse", "--root", *_LISTING]
    revisions = ["--ignore-missing", "HEAD"]
    if base:
        revisions.append(f"^{base}")
    form = "--format=%x01" + "%x02".join(["%H", "%P", *trailers, "%s", ""])
    output = os.fsdecode(git.ask("-c", "log.showSignature=false", "log", *options, form, *revisions, "--") or b"")
    commits = [_commit(*entry.split("\x02", 5)) for entry in output.split("\x01") if entry.count("\x02") >= 5]
    boundary = git.shallow_boundary()
    for commit in commits:
        if commit.id in boundary:
            commit.files.clear()  # with no parent to compare it to, git lists the whole tree as added
            commit.changes.clear()
    return commits


def changes_between(git: Git, old: str, new: str) -> dict[str, FileChange]:
    """The files outside plan/ that differ between two trees."""
    _, changes = _read_listing(os.fsdecode(git.require("diff-tree", "-r", *_LISTING, old, new)))
    return changes


def files_at_head(git: Git) -> dict[str, tuple[str, str]]:
    """Each file's mode and blob."""
    files = {}
    for entry in split_names(git.require("ls-tree", "-r", "-z", "HEAD")):
        about, _, path = entry.partition("\t")
        mode, _, blob = about.split()
        files[path] = mode, blob
    return files


def _commit(name: str, parents: str, items: str, identities: str, subject: str, listed: str) -> Commit:
    return Commit(name, parents.split(), items.split(), identities.split(), subject, *_read_listing(listed))


def _read_listing(listed: str) -> tuple[dict[str, str], dict[str, FileChange]]:
    words = listed.lstrip("\0\n").split("\0")
    letters, changes = {}, {}
    for entry, path in zip(words[::2], words[1::2], strict=False):
        if not is_in_a_plan(path):
            *sides, letters[path] = entry.removeprefix(":").split()
            changes[path] = FileChange(*sides)
    return letters, changes
