"""Where git keeps things, read without starting git, which would cost a quick command a third of its time."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Repository(NamedTuple):
    root: Path
    own: Path  # this worktree's git directory
    common: Path  # the one that all worktrees share

    @property
    def worktree(self) -> str:
        return "" if self.own == self.common else self.own.name

    @property
    def branch(self) -> str:
        head = _line(self.own / "HEAD")
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else "HEAD"

    @property
    def commit(self) -> str | None:
        head = _line(self.own / "HEAD")
        if not head.startswith("ref: "):
            return head or None
        if loose := _line(self.common / head[5:]):
            return loose
        before, found, _ = (_line(self.common / "packed-refs") + "\n").partition(f" {head[5:]}\n")
        return before.rpartition("\n")[2] if found else None


def _line(path: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(path.read_bytes()).strip()
    return ""


def find_repository(start: Path) -> Repository | None:
    for folder in (start, *start.parents):
        own = folder / ".git"
        if pointer := _line(own).removeprefix("gitdir: "):
            own = (folder / pointer).resolve()
        if os.path.isfile(own / "HEAD"):
            return Repository(folder, own, (own / _line(own / "commondir")).resolve())
    return None
