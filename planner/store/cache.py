"""Results that are slow to work out again. Any of them may be deleted at any time, and none may change an answer.

There is one rule: an entry counts only under its key, which is the hash of planner's version and of all its inputs.
"""

import os
from contextlib import suppress
from pathlib import Path

from planner.core.hashing import fingerprint
from planner.core.version import VERSION
from planner.store.project import Project

MOST_BYTES = 128 * 2**20
_SMALLEST_FILE = 4096  # what even an empty one takes up


class CacheEntry:
    """One file. A newer entry of the same name takes its place."""

    def __init__(self, project: Project, name: str, *inputs: str | bytes) -> None:
        self._project, self._path = project, cache_folder(project) / name
        self._key = fingerprint(" ".join([VERSION, *map(fingerprint, inputs)]))

    def read(self) -> bytes | None:
        parts = self.read_parts()
        return parts[0] if parts else None

    def read_parts(self) -> list[bytes]:
        """What was written, and each addition since. There are none if any is damaged or under another key."""
        parts = []
        with suppress(OSError, ValueError), open(self._path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            while header := file.readline(100):
                content = file.read(min(int(header.partition(b" ")[0]), size))
                if header != self._header(content):
                    return []
                parts.append(content)
            return parts
        return []

    def write(self, content: bytes = b"") -> None:
        self._put("wb", content)

    def add(self, content: bytes) -> None:
        self._put("ab", content)

    def _put(self, mode: str, content: bytes) -> None:
        if not self._project.repository and not self._project.local.is_dir():
            return  # outside git, a read leaves no folder behind
        with suppress(OSError):
            if not self._path.exists():
                self._make_room()
            with open(self._path, mode) as file:
                file.write(self._header(content) + content)

    def _header(self, content: bytes) -> bytes:
        return f"{len(content)} {self._key} {fingerprint(content)}\n".encode()

    def _make_room(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        if not self._project.has_trimmed_cache:
            self._project.has_trimmed_cache = True
            _delete_oldest(self._path.parent)


def cache_folder(project: Project) -> Path:
    return project.worktree_state / "cache"


def _delete_oldest(folder: Path) -> None:
    files = {path: path.stat() for path in folder.iterdir()}
    room = MOST_BYTES
    for path in sorted(files, key=lambda path: files[path].st_mtime_ns, reverse=True):
        room -= max(files[path].st_size, _SMALLEST_FILE)
        if room < 0:
            path.unlink()
