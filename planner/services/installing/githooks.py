"""What planner adds to a git repository: the commit guard, and the merge driver."""

import os
import re
import shlex
import sys
from pathlib import Path

from planner.services.installing.edits import Edit, block_edit
from planner.store import disk
from planner.store.git import Git
from planner.store.project import Project

HOOKS = ("pre-commit", "pre-merge-commit")
_CHAINED = ".before-planner"
_SHELL_SCRIPT = re.compile(rb"#![^\n]*\b(?:ba|da|z)?sh\b[^\n]*\n")
_GUARD = """\
planner_python=$(git config planner.python)
if [ -x "$planner_python" ]; then
  planner_said=$("$planner_python" -P -m planner guard --staged {place}) || {{ echo "$planner_said" >&2; exit 1; }}
elif command -v planner >/dev/null; then
  planner_said=$(planner guard --staged {place}) || {{ echo "$planner_said" >&2; exit 1; }}
fi"""
_CHAIN = f'#!/bin/sh\nif [ -x "$0{_CHAINED}" ]; then exec "$0{_CHAINED}" "$@"; fi\n'
ATTRIBUTES = """\
plan/**/tasks.json merge=planner
plan/**/session.json merge=planner
plan/**/delta_prd.md merge=planner
plan/**/delta_from.txt merge=planner
plan/**/history.jsonl merge=planner
plan/**/prd_snapshot.md -text"""
# If planner cannot run, git's own merge leaves markers, where a bare failure would leave one side and hide the other.
_DRIVER = (
    "{python} -P -m planner merge-driver %O %A %B %P; case $? in 0) ;; 3) exit 1 ;; *) git merge-file %A %O %B ;; esac"
)


def hook_paths(project: Project) -> list[Path]:
    folder = os.fsdecode(Git(project).require("rev-parse", "--path-format=absolute", "--git-path", "hooks")).strip()
    return [Path(folder, name) for name in HOOKS]


def git_edits(project: Project) -> list[Edit]:
    """The guard goes at the top of a shell hook, since the rest of it may end in `exit`."""
    place = f"-C {shlex.quote(project.prefix or '.')}"
    name = f"planner {project.prefix}".strip()

    def hook_edit(path: Path) -> Edit:
        block = block_edit(path, _GUARD.format(place=place), name=name)

        def add(text: str) -> str:
            first, _, rest = block.remove(text or _CHAIN).partition("\n")
            return f"{first}\n{block.add('')}{rest}"

        def remove(text: str) -> str:
            remaining = block.remove(text)
            return "" if remaining == _CHAIN else remaining

        return Edit(path, add, remove)

    return [*map(hook_edit, hook_paths(project)), block_edit(project.root / ".gitattributes", ATTRIBUTES)]


def move_foreign_hooks(project: Project) -> None:
    """A hook that is a link, is not run, or is in another language keeps its bytes: it is renamed, and called."""
    for path in hook_paths(project):
        if os.path.lexists(path) and not _can_take_the_guard(project, path):
            with project.disk.failing("move", path):
                disk.rename(path, path.with_name(path.name + _CHAINED))


def _can_take_the_guard(project: Project, hook: Path) -> bool:
    return not hook.is_symlink() and os.access(hook, os.X_OK) and bool(_SHELL_SCRIPT.match(project.disk.read(hook)))


def return_foreign_hooks(project: Project) -> None:
    for path in hook_paths(project):
        chained = path.with_name(path.name + _CHAINED)
        if not os.path.lexists(path) and os.path.lexists(chained):
            with project.disk.failing("move", path):
                disk.rename(chained, path)


def configure(project: Project) -> None:
    git = Git(project)
    python = Path(sys.executable).as_posix()
    driver = _DRIVER.format(python=shlex.quote(python).replace("%", "%%"))
    git.require("config", "--local", "planner.python", python)
    git.require("config", "--local", "merge.planner.driver", driver)
    for path in hook_paths(project):
        with project.disk.failing("write", path):
            path.chmod(path.stat().st_mode | 0o100)


def unconfigure(project: Project) -> None:
    """Unless another project in the repository still has its guard."""
    if not any(b"planner guard" in (project.disk.read_if_there(path) or b"") for path in hook_paths(project)):
        for section in ("planner", "merge.planner"):
            Git(project).ask("config", "--local", "--remove-section", section)
