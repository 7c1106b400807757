"""Results that are slow to work out again. Any of them may be deleted at any time."""

from contextlib import suppress
from pathlib import Path

from planner.core.hashing import fingerprint
from planner.store.project import Project


def read_cache(project: Project, name: str, stamp: str) -> bytes | None:
    """`stamp` stands for everything that the result depends on."""
    with suppress(OSError):
        opening, _, content = _path(project, name).read_bytes().partition(b"\n")
        if opening == _opening(stamp, content):
            return content
    return None


def write_cache(project: Project, name: str, stamp: str, content: bytes = b"") -> None:
    """Outside git, a read leaves no folder behind."""
    if project.repository or project.local.is_dir():
        with suppress(OSError):
            _path(project, name).parent.mkdir(parents=True, exist_ok=True)
            _path(project, name).write_bytes(_opening(stamp, content) + b"\n" + content)


def _opening(stamp: str, content: bytes) -> bytes:
    """It covers the content too, so a file that is damaged or half written is only a miss."""
    return (fingerprint(stamp) + fingerprint(content)).encode()


def _path(project: Project, name: str) -> Path:
    return project.worktree_state / "cache" / name
