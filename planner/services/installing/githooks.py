"""What planner adds to a git repository: the commit guard, and the merge driver. Both cover every plan in it."""

import os
import re
import shlex
import sys
from pathlib import Path

from planner.core.protection import ANY_SESSION, DELTA_FROM, DELTA_PRD, HISTORY, METADATA, SNAPSHOT, TASKS
from planner.services.installing.edits import Edit, block_edit
from planner.store import disk
from planner.store.disk import read_quietly
from planner.store.git import Git
from planner.store.project import Project

HOOKS = ("pre-commit", "pre-merge-commit")
GUARD_MARK = b"planner guard --staged"
_CHAINED = ".before-planner"
_LEGACY = ".legacy"  # the pre-commit tool gives a hook that it finds this suffix, and goes on calling it
_SHELL_SCRIPT = re.compile(rb"#![^\n]*\b(?:ba|da|z)?sh\b[^\n]*\n")
_GUARD = """\
planner_python=$(git config planner.python || true)
if [ -x "$planner_python" ]; then
  planner_said=$("$planner_python" -P -m planner guard --staged -C .) || { echo "$planner_said" >&2; exit 1; }
elif command -v planner >/dev/null; then
  planner_said=$(planner guard --staged -C .) || { echo "$planner_said" >&2; exit 1; }
fi"""
_SHARED_GUARD = 'if p=$(git config --local planner.python); then "$p" -P -m planner guard --staged -C . || exit 1; fi'
_BLOCK = re.compile(r"^# (planner(?: .*/)?): begin\r?$", re.M)  # planner 0.1 wrote one for each project
_CHAIN = f'#!/bin/sh\nhook="${{0%{_LEGACY}}}{_CHAINED}"\nif [ -x "$hook" ]; then exec "$hook" "$@"; fi\n'
_EARLIER_CHAIN = f'#!/bin/sh\nif [ -x "$0{_CHAINED}" ]; then exec "$0{_CHAINED}" "$@"; fi\n'
_MERGED = (TASKS, METADATA, DELTA_PRD, DELTA_FROM, HISTORY)
_ATTRIBUTES = (
    "".join(f"{ANY_SESSION}/**/{name} merge=planner\n" for name in _MERGED) + f"{ANY_SESSION}/**/{SNAPSHOT} -text"
)
# If planner cannot run, git's own merge leaves markers, where a bare failure would leave one side and hide the other.
_DRIVER = (
    "{python} -P -m planner merge-driver %O %A %B %P; case $? in 0) ;; 3) exit 1 ;; *) git merge-file %A %O %B ;; esac"
)


class Hooks:
    """The hook files of a repository, wherever git or a hook manager keeps them."""

    def __init__(self, top: Project) -> None:
        self._top, git = top, Git(top)
        self.folder = Path(git.line("rev-parse", "--path-format=absolute", "--git-path", "hooks"))
        self.is_shared = _is_shared(top, self.folder)
        # husky writes `_` afresh at each `npm install`, and runs the scripts beside it through `sh`.
        self.is_husky = self.folder.name == "_" and (
            self.folder.parent.name == ".husky" or (self.folder / "h").exists()
        )
        self.paths = [self._path(name) for name in HOOKS]

    def _path(self, name: str) -> Path:
        legacy = self.folder / (name + _LEGACY)
        if self.is_husky:
            return self.folder.parent / name
        return legacy if GUARD_MARK in (read_quietly(legacy) or b"") else self.folder / name

    @property
    def _own(self) -> list[Path]:
        return [] if self.is_shared else self.paths

    def edits(self) -> list[Edit]:
        return [_hook_edit(path, "" if self.is_husky else _CHAIN) for path in self._own]

    def unguarded(self) -> list[Path]:
        return [
            path
            for path in self.paths
            if GUARD_MARK not in (read_quietly(path) or b"") or not (self.is_husky or os.access(path, os.X_OK))
        ]

    def advice(self) -> list[str]:
        if not self.is_shared or not self.unguarded():
            return []
        return [
            f"Other repositories share the hooks in {self.folder}, so planner wrote nothing there, and commits are not "
            f"guarded. Add this line to its {' and '.join(HOOKS)}; it acts only where planner is installed: "
            + _SHARED_GUARD
        ]

    def move_foreign(self) -> None:
        """A hook that is a link, is not run, or is in another language keeps its bytes: it is renamed, and called."""
        for path in self._own:
            if not self.is_husky and os.path.lexists(path) and not self._can_take_the_guard(path):
                with self._top.disk.failing("move", path):
                    disk.rename(path, path.with_suffix(_CHAINED))

    def _can_take_the_guard(self, hook: Path) -> bool:
        return (
            not hook.is_symlink() and os.access(hook, os.X_OK) and bool(_SHELL_SCRIPT.match(self._top.disk.read(hook)))
        )

    def return_foreign(self) -> None:
        for path in self._own:
            if not os.path.lexists(path) and os.path.lexists(path.with_suffix(_CHAINED)):
                with self._top.disk.failing("move", path):
                    disk.rename(path.with_suffix(_CHAINED), path)

    def make_executable(self) -> None:
        for path in () if self.is_husky else self._own:
            with self._top.disk.failing("write", path):
                path.chmod(path.stat().st_mode | 0o100)


def _is_shared(top: Project, folder: Path) -> bool:
    """It is outside the repository, or the user's own git settings name it for all of them."""
    common = top.repository.common if top.repository else top.root
    homes = [top.root, common.parent if common.name == ".git" else common]
    setting = os.fsdecode(Git(top).ask("config", "--show-scope", "--type=path", "core.hooksPath") or b"")
    scope, _, named = setting.strip().partition("\t")
    is_for_all = scope in ("global", "system") and os.path.isabs(named)
    return is_for_all or not any(folder.resolve().is_relative_to(home) for home in homes)


def _hook_edit(path: Path, when_new: str) -> Edit:
    """The guard goes at the top of a shell hook, since the rest of it may end in `exit`."""

    def remove(text: str) -> str:
        for name in _BLOCK.findall(text):
            text = block_edit(path, "", name=name).remove(text)
        return "" if text in (_CHAIN, _EARLIER_CHAIN) else text

    def add(text: str) -> str:
        theirs, block = remove(text) or when_new, block_edit(path, _GUARD).add("")
        first, _, rest = theirs.partition("\n")
        return f"{first}\n{block}{rest}" if first.startswith("#!") else block + theirs

    return Edit(path, add, remove)


def attributes_edit(project: Project) -> Edit:
    return block_edit(project.root / ".gitattributes", _ATTRIBUTES)


def configure(top: Project) -> None:
    python = Path(sys.executable).as_posix()
    driver = _DRIVER.format(python=shlex.quote(python).replace("%", "%%"))
    Git(top).require("config", "--local", "planner.python", python)
    Git(top).require("config", "--local", "merge.planner.driver", driver)


def unconfigure(top: Project) -> None:
    for section in ("planner", "merge.planner"):
        Git(top).ask("config", "--local", "--remove-section", section)
