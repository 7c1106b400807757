"""Reading and writing files so that a failure is a clear error and never half a file."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from planner.core.protection import rule_for
from planner.core.text import without_colours
from planner.errors import SessionFileError

_RENAME_TRIES = 6
_LONGEST_SECRET = 16384  # one that the cut would halve is still read whole, and so is found
_NO_PERMISSION = (
    "permission-denied",
    "Give yourself access to it and its folder, close any program that holds it, and try again.",
)
_NO_SPACE = ("disk-full", "Free some space, and try again.")
_CAUSES = {
    errno.EACCES: _NO_PERMISSION,
    errno.EPERM: _NO_PERMISSION,
    errno.EROFS: ("read-only", "Work on a copy that can be written. For Codex's sandbox, run `planner install codex`."),
    errno.ENOSPC: _NO_SPACE,
    errno.EDQUOT: _NO_SPACE,
    errno.EFBIG: _NO_SPACE,
    errno.ENOENT: ("missing-file", "Check the path."),
    errno.EISDIR: ("not-a-file", "Name a file, not a folder."),
    errno.EEXIST: ("not-a-folder", "Move the file that is in the way."),
    errno.ENOTDIR: ("not-a-folder", "Move the file that is in the way."),
}


def file_error(error: OSError, display_path: str, operation: str) -> SessionFileError:
    code, hint = _CAUSES.get(error.errno or 0, ("disk-error", "Check the disk, and try again."))
    return SessionFileError(
        code,
        f"Cannot {operation} {display_path}: {error.strerror or error}.",
        hint,
        path=display_path,
        operation=operation,
    )


def write_durably(path: Path, data: bytes, mode: str = "wb") -> None:
    with open(path, mode) as file:
        file.write(data)
        file.flush()
        _sync(file.fileno())


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # some network disks lack it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync_folder(folder: Path) -> None:
    """Sync a folder, if that can be done. It follows the commit point, and Windows and some network disks cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def rename(source: Path, target: Path) -> None:
    """Rename a file or a folder.

    Windows refuses while a reader or a virus scanner has the target open, so try for a moment.
    """
    for attempt in range(_RENAME_TRIES):
        try:
            return os.replace(source, target)
        except PermissionError:
            if attempt == _RENAME_TRIES - 1:
                raise
            time.sleep(0.02 * 2**attempt)
    return None


def replace_file(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Write through a symlink, keeping the file's mode."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        if durable:
            write_durably(staged, data)
        else:
            staged.write_bytes(data)
        keep_mode(path, staged)
        rename(staged, path)
    except OSError:
        with suppress(OSError):
            staged.unlink()
        raise
    if durable:
        sync_folder(path.parent)


def keep_mode(original: Path, staged: Path) -> None:
    with suppress(FileNotFoundError):
        staged.chmod(original.stat().st_mode & 0o777)


class Disk:
    """The files under one project. It refuses to delete a protected file or to rewrite one that never changes."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def display_path(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    @contextmanager
    def failing(self, operation: str, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise file_error(error, self.display_path(path), operation) from error

    def read(self, path: Path, limit: int | None = None) -> bytes:
        with self.failing("read", path):
            if limit and path.stat().st_size > limit:
                message = f"{self.display_path(path)} is over the limit of {limit >> 20} MB."
                raise SessionFileError("file-too-large", message, "Make it smaller.", path=self.display_path(path))
            return path.read_bytes()

    def read_if_there(self, path: Path) -> bytes | None:
        with self.failing("read", path):
            try:
                return path.read_bytes()
            except (FileNotFoundError, NotADirectoryError):
                return None

    def write(self, path: Path, data: bytes) -> None:
        rule = rule_for(Path(self.display_path(path)).parts)
        never_changes = rule is not None and rule.never_changes
        if never_changes and path.exists():
            raise self._refusal(path, "rewrite")
        with self.failing("write", path):
            replace_file(path, data)

    def delete(self, path: Path) -> None:
        if rule_for(Path(self.display_path(path)).parts):
            raise self._refusal(path, "delete")
        with self.failing("delete", path):
            if path.is_dir() and not path.is_symlink():
                import shutil

                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    def _refusal(self, path: Path, operation: str) -> SessionFileError:
        display_path = self.display_path(path)
        hint = "To change the plan, edit the PRD and run `planner start`."
        return SessionFileError(
            "protected",
            f"planner will not {operation} {display_path}: it is protected.",
            hint,
            path=display_path,
            operation=operation,
        )


def file_signature(path: Path | str) -> str:
    """A text that changes whenever the file is written."""
    try:
        found = os.stat(path)
    except OSError:
        return "absent"
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ino}"


def read_quietly(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None


def text_or_empty(path: Path) -> str:
    """A file's text, whatever its bytes. It is empty if the file cannot be read."""
    return (read_quietly(path) or b"").decode(errors="replace")


def walk_files(root: Path, enters: Callable[[Path], bool]) -> Iterator[Path]:
    """Yield the files under a folder, and look only in the folders for which `enters` is true."""
    for parent, folders, files in os.walk(root):
        yield from (Path(parent, name) for name in files)
        folders[:] = [name for name in folders if enters(Path(parent, name))]


def names_in_folder(folder: Path) -> list[str]:
    """The names in a folder. There are none if it cannot be listed."""
    with suppress(OSError):
        return os.listdir(folder)
    return []


def tail_of(path: Path, characters: int = 2000) -> str:
    """The end of a program's output, without the environment's secrets."""
    from planner.store.secrets import masked

    with suppress(OSError), open(path, "rb") as file:
        start = file.seek(max(file.seek(0, os.SEEK_END) - 4 * characters - _LONGEST_SECRET, 0))
        text = masked(without_colours(file.read().decode(errors="replace")).replace("\r\n", "\n")).rstrip()
        is_cut = start > 0 or len(text) > characters
        return f"…{text[-characters:]}" if is_cut else text
    return ""
