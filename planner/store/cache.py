"""Results that are slow to work out again. Any of them may be deleted at any time, and none may change an answer.

There is one rule: an entry counts only under its key, which is the hash of planner's version and of all its inputs.
"""

from contextlib import suppress
from pathlib import Path

from planner.core.hashes import fingerprint
from planner.core.version import VERSION
from planner.store.project import Project

MOST_BYTES = 128 * 2**20
_SMALLEST_FILE = 4096  # what even an empty one takes up


class CacheEntry:
    """One file. A newer entry of the same name takes its place."""

    def __init__(self, project: Project, name: str, *inputs: str | bytes) -> None:
        self._project, self._path = project, cache_folder(project) / name
        self._key = fingerprint(" ".join([VERSION, name, *map(fingerprint, inputs)]))

    def read(self) -> bytes | None:
        """The content. None if it is missing, damaged or under another key."""
        with suppress(OSError), open(self._path, "rb") as file:
            header = file.readline(100)
            if header.startswith(self._key.encode()):  # so that a stale entry is not read to its end
                content = file.read()
                if header == self._header(content):
                    return content
        return None

    def write(self, content: bytes = b"") -> None:
        if not self._project.has_local_state:
            return
        with suppress(OSError):
            if not self._path.exists():
                self._make_room()
            self._path.write_bytes(self._header(content) + content)

    def _header(self, content: bytes) -> bytes:
        return f"{self._key} {fingerprint(content)}\n".encode()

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
