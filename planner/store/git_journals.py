"""The records that git holds, read from the lines that commits added to journals and took from them."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from planner.core.journal.lines import lines_by_id
from planner.core.protection import HISTORY, PLAN, rule_for_path, session_key_of
from planner.store.disk import read_quietly
from planner.store.git import Git
from planner.store.repository import Repository

JournalLines = dict[str, dict[str, bytes]]  # by session, then by id

_JOURNALS = f":(glob){PLAN}/**/{HISTORY}"
_PATCH = [
    "-p",
    "-U0",
    "--text",
    "--no-renames",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--relative",
    "--no-prefix",
]
_PLAIN = ["-c", "core.quotePath=false", "-c", "log.diffMerges=separate", "-c", "log.showSignature=false"]
_REVERT = re.compile(rb"\A\s*revert\b|this reverts commit", re.I)


class JournalChange(NamedTuple):
    added: JournalLines
    removed: JournalLines
    commit: str = ""
    is_merge: bool = False
    is_revert: bool = False


def commits(git: Git, *revisions: str) -> Iterator[JournalChange]:
    """What each commit did to the journals, oldest first. A merge comes once for each of its parents."""
    options = ["--full-history", "--topo-order", "--reverse", "--root", "-m", "--format=%x00%x00%H %P%x00%B%x00"]
    output = git.ask(*_PLAIN, "-c", "log.follow=false", "log", *options, *_PATCH, *revisions, "--", _JOURNALS) or b""
    for hashes, message, patch in re.findall(rb"\0\0([0-9a-f ]*)\0([^\0]*)\0([^\0]*)", output):
        commit, *parents = hashes.decode().split()
        is_merge = len(parents) > 1
        yield JournalChange(*_read_patch(patch), commit, is_merge, not is_merge and bool(_REVERT.search(message)))


def staged(git: Git, repository: Repository) -> JournalChange:
    """What the next commit would do. Git has its message ready if it comes from a revert."""
    message = b"\n".join(read_quietly(repository.own / name) or b"" for name in ("MERGE_MSG", "SQUASH_MSG"))
    patch = git.ask(*_PLAIN, "diff", "--cached", *_PATCH, "--", _JOURNALS) or b""
    return JournalChange(*_read_patch(patch), is_revert=bool(_REVERT.search(message)))


def being_merged(git: Git) -> list[str]:
    """List the commits that are being merged in.

    Git tells its pre-merge-commit hook through the environment, and has no MERGE_HEAD yet.
    """
    named = [name.removeprefix("GITHEAD_") for name in os.environ if re.fullmatch("GITHEAD_[0-9a-f]{40,}", name)]
    return named or git.line_or_empty("rev-parse", "--verify", "--quiet", "MERGE_HEAD").split()


def _read_patch(patch: bytes) -> tuple[JournalLines, JournalLines]:
    added: JournalLines = {}
    removed: JournalLines = {}
    for part in re.split(rb"^diff --git ", patch, flags=re.M)[1:]:
        lines = part.split(b"\n")
        path = os.fsdecode(lines[0][: len(lines[0]) // 2])
        if rule_for_path(path):
            key = session_key_of(path)
            added[key] = lines_by_id(line[1:] for line in lines if line.startswith(b"+"))
            taken = lines_by_id(line[1:] for line in lines if line.startswith(b"-"))
            removed[key] = {name: line for name, line in taken.items() if name not in added[key]}
    return added, removed
