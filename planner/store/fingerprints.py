"""Reading the fingerprints of changes from git. None of the user's settings for diffs has any effect on them."""

import json
import re
from collections.abc import Collection, Iterable

from planner.core.hashes import fingerprint
from planner.core.trace.fingerprints import FileChange, Sides, fingerprint_of, sides_of_edit
from planner.errors import PlannerError
from planner.store.cache import CacheEntry
from planner.store.git import Git
from planner.store.git_commits import Commit, changes_between
from planner.store.not_code import EXCLUDE_SESSIONS, not_code
from planner.store.session import Session

_PATCH = "-r", "-p", "-U0", "--text", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color"
_EDITS_OF_CODE = "--diff-filter=M", "--no-commit-id", "--", ".", EXCLUDE_SESSIONS
_BLOBS = re.compile(rb"^index ([0-9a-f]+\.\.[0-9a-f]+)", re.M)


def fingerprint_between(session: Session, old: str, new: str) -> str:
    """The fingerprint of the change from one tree to another."""
    git = Git(session.project.code)
    files = _without(changes_between(git, old, new), not_code(session))
    return fingerprint_of(files, _read_edits(git, [old, new], [], _edited_blobs(files)))


class Fingerprints:
    """The fingerprints of commits. The lines of each edit are read once, and their hashes are cached."""

    def __init__(self, session: Session, *, remember: bool) -> None:
        self._project, self._remember = session.project, remember
        self._not_code = not_code(session)
        # Each edit in it is named by the hashes of its two blobs, which are all its inputs.
        self._entry = CacheEntry(self._project, f"edits-{fingerprint((session.owner or session).key)}")
        kept = json.loads(self._entry.read() or b"{}")
        self._edits = {blobs: Sides(*sides) for blobs, sides in kept.items()}

    def files(self, commit: Commit) -> dict[str, FileChange]:
        """What a commit did to each file of the code."""
        return _without(commit.changes, self._not_code)

    def read(self, commits: Iterable[Commit]) -> None:
        """Asks git, in one call, for all that is not yet known of these commits."""
        unknown = {commit.id: _edited_blobs(self.files(commit)).difference(self._edits) for commit in commits}
        names = [name for name, blobs in unknown.items() if blobs]
        if not names:
            return
        self._edits |= _read_edits(Git(self._project.code), ["--stdin"], names, set().union(*unknown.values()))
        if self._remember:
            self._entry.write(json.dumps(self._edits).encode())

    def of(self, commit: Commit, only: Collection[str] | None = None) -> str:
        """The fingerprint of a commit that has been read, or of what it did to some of its files."""
        files = self.files(commit)
        if only is not None:
            files = {path: files[path] for path in only}
        return fingerprint_of(files, self._edits)


def _without(files: dict[str, FileChange], paths: set[str]) -> dict[str, FileChange]:
    return {path: change for path, change in files.items() if path not in paths}


def _edited_blobs(files: dict[str, FileChange]) -> set[str]:
    return {change.blobs for change in files.values() if change.edits_content}


def _read_edits(git: Git, arguments: list[str], commits: list[str], wanted: set[str]) -> dict[str, Sides]:
    """Read the lines that edits changed. A file's patch is known by its blobs, so no path has to be unquoted."""
    if not wanted:
        return {}
    stdin = "".join(f"{name}\n" for name in commits).encode()
    edits = {}
    for patch in git.require("diff-tree", *_PATCH, *arguments, *_EDITS_OF_CODE, stdin=stdin).split(b"\ndiff --git "):
        header, _, hunks = patch.partition(b"\n@@")
        if found := _BLOBS.search(header):
            edits[found[1].decode()] = sides_of_edit(found[1].decode(), *_changed_lines(hunks))
    if not wanted <= edits.keys():
        raise PlannerError("git-failed", "`git diff-tree` left out a file that was changed.", "Run `git fsck`.")
    return {blobs: edits[blobs] for blobs in wanted}


def _changed_lines(hunks: bytes) -> tuple[list[bytes], list[bytes]]:
    """The lines removed, and those added. One that lacks its line end has git's remark on that joined to it."""
    lines = hunks.replace(b"\n\\", b"\\").split(b"\n")[1:]
    return [line[1:] for line in lines if line[:1] == b"-"], [line[1:] for line in lines if line[:1] == b"+"]
