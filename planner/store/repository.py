"""Where git keeps things. Starting git would cost a quick command a third of its time, so the usual layout is read."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_OTHER_REF_STORE = "ref: refs/heads/.invalid"  # what git writes to HEAD when refs are not files, as with reftable


class Repository(NamedTuple):
    root: Path
    own: Path  # this worktree's git directory
    common: Path  # the one that all worktrees share
    environment: Mapping[str, str] = {}  # what git needs to find it, if there is no .git

    @property
    def worktree(self) -> str:
        return "" if self.own == self.common else self.own.name

    @property
    def plain_branch(self) -> str | None:
        """The branch that HEAD's file names. None if it names none, or if only git can tell."""
        head = _line(self.own / "HEAD")
        if head == _OTHER_REF_STORE or not head.startswith("ref: "):
            return None
        ref = head.removeprefix("ref: ")
        is_alias = _line(self.common / ref).startswith("ref: ")
        return None if is_alias else ref

    @property
    def commit(self) -> str | None:
        head = _line(self.own / "HEAD")
        if head == _OTHER_REF_STORE:
            return _ask(self.root, self.environment, "--verify", "--quiet", "HEAD") or None
        if not head.startswith("ref: "):
            return head or None
        ref = head.removeprefix("ref: ")
        if loose := _line(self.common / ref):
            return loose
        before, found, _ = (_line(self.common / "packed-refs") + "\n").partition(f" {ref}\n")
        return before.rpartition("\n")[2] if found else None


def _line(path: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(path.read_bytes()).strip()
    return ""


def find_repository(start: Path) -> Repository | None:
    found = nearest_dot_git(start)
    named = os.environ.get("GIT_DIR")
    if not named:
        return found
    if found and found.own.resolve() == Path(named).resolve():
        return found
    return _from_environment(start) or found


def nearest_dot_git(start: Path) -> Repository | None:
    for folder in (start, *start.parents):
        own = folder / ".git"
        if pointer := _line(own).removeprefix("gitdir: "):
            own = (folder / pointer).resolve()
        if os.path.isfile(own / "HEAD"):
            return Repository(folder, own, (own / _line(own / "commondir")).resolve())
    return None


def _from_environment(start: Path) -> Repository | None:
    """The repository that GIT_DIR names, if `start` is in its work tree."""
    named = {name: os.environ[name] for name in ("GIT_DIR", "GIT_WORK_TREE") if name in os.environ}
    answer = _ask(Path.cwd(), named, "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
    if not answer:
        return None
    root, own, common = (Path(line).resolve() for line in answer.splitlines())
    if not start.is_relative_to(root):
        return None
    return Repository(root, own, common, {"GIT_DIR": str(own), "GIT_WORK_TREE": str(root)})


def _ask(folder: Path, environment: Mapping[str, str], *arguments: str) -> str:
    from planner.store.git_process import run_git

    done = run_git(folder, "rev-parse", *arguments, place=environment)
    return "" if done.returncode else os.fsdecode(done.stdout).strip()
