"""The fingerprint of a change to the code. A rebase keeps it, and the inverse change has its halves swapped."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from planner.core.hashes import fingerprint

_REGULAR_FILE = "100"  # how git's modes begin, unless they are of a link, a submodule or no file


class FileChange(NamedTuple):
    """A change to one file, as git gives it. The side on which there is no file is all zeros."""

    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str

    @property
    def edits_content(self) -> bool:
        is_a_file = self.old_mode.startswith(_REGULAR_FILE) and self.new_mode.startswith(_REGULAR_FILE)
        return is_a_file and self.old_blob != self.new_blob

    @property
    def before(self) -> tuple[str, str] | None:
        """The mode and blob that the file had, if it was there."""
        if not self.old_mode.strip("0"):
            return None
        return self.old_mode, self.old_blob

    @property
    def blobs(self) -> str:
        return f"{self.old_blob}..{self.new_blob}"


class Sides(NamedTuple):
    """What a change takes away, and what it brings."""

    removed: str
    added: str


def sides_of_edit(blobs: str, removed: Iterable[bytes], added: Iterable[bytes]) -> Sides:
    """Hashes the lines that a file lost and gained. A binary file is known by its blobs.

    Lines that only moved are left out, and the rest are sorted: which lines a diff calls moved, and where it begins a
    run of new ones, depends on its direction and on the lines around them.
    """
    old, new = Counter(removed), Counter(added)
    lost, gained = (b"\n".join([*sorted(lines.elements()), b""]) for lines in (old - new, new - old))
    if b"\0" in lost + gained:
        return Sides(*blobs.split(".."))
    return Sides(fingerprint(lost), fingerprint(gained))


def fingerprint_of(files: Mapping[str, FileChange], edits: Mapping[str, Sides]) -> str:
    """Hashes a whole change. `edits` has, by their blobs, the sides of the files whose content is edited."""
    sides = [_sides_of_file(path, change, edits) for path, change in files.items()]
    removed = fingerprint("\0".join(sorted(side.removed for side in sides)))
    added = fingerprint("\0".join(sorted(side.added for side in sides)))
    return f"{removed}-{added}"


def inverse_of(change: str) -> str:
    removed, _, added = change.partition("-")
    return f"{added}-{removed}"


def _sides_of_file(path: str, change: FileChange, edits: Mapping[str, Sides]) -> Sides:
    """Describes one file's change. An edit leaves out its path, since a rebase carries it over to a renamed file."""
    if change.old_blob == change.new_blob:
        return Sides(change.old_mode, change.new_mode)
    if not change.edits_content:
        return Sides(f"{path} {change.old_mode} {change.old_blob}", f"{path} {change.new_mode} {change.new_blob}")
    lines = edits[change.blobs]
    if change.old_mode == change.new_mode:
        return lines
    return Sides(f"{change.old_mode} {lines.removed}", f"{change.new_mode} {lines.added}")
