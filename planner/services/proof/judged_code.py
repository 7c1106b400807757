"""Checking that what an agent cites as evidence is in the code that it judged."""

import os
import posixpath
import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from planner.store.disk import read_quietly, walk_files
from planner.store.git import Git
from planner.store.not_code import is_output
from planner.store.prd import prd_files
from planner.store.project import Project

_LINES = re.compile(r"(?::L?|#L)([0-9]{1,18})(?:[:C][0-9]+)?(?: ?[-\u2013] ?L?([0-9]{1,18})(?:[:C][0-9]+)?)?$")
_STATE_FOLDERS = (".git", ".planner")


class _Reading(NamedTuple):
    """One way to take a reference apart."""

    path: str
    lines: tuple[int, ...] = ()  # none, one, or the first and the last


class JudgedCode:
    """The code at a commit. With no commit, the working files that git would commit; outside git, those on disk.

    Git lists the files once, and is asked for a file only if a line of it is cited.
    """

    def __init__(self, project: Project, commit: str | None) -> None:
        self._project, self._commit = project, commit
        self._root = project.code.root
        self._git = Git(project.code)
        self._line_counts: dict[str, int] = {}

    def fault_in(self, reference: str) -> str | None:
        """Why "path", "path:line" or "path:first-last" is no evidence, as a sentence. None if it is evidence."""
        cited = reference.strip().strip("`").strip()
        if not cited:
            return "An empty text names no file."
        readings = _readings_of(cited)
        for reading in readings:
            path = self._from_root(reading.path)
            if not _leads_outside(path) and self._holds(path):
                return self._fault_in_lines(path, reading.lines)
        return self._why_absent(self._from_root(readings[-1].path))

    def _from_root(self, typed: str) -> str:
        path = Path(typed)
        if path.is_absolute() and path.is_relative_to(self._root):
            typed = path.relative_to(self._root).as_posix()
        return posixpath.normpath(typed)

    def _holds(self, path: str) -> bool:
        return path in self._files or path in self._folders

    def _why_absent(self, path: str) -> str:
        if _leads_outside(path):
            return f"{path} is outside the code. Give a path from its root."
        if path == ".":
            return "The code's root shows nothing. Name a file in it."
        if not self._is_code(path):
            return f"{path} is part of the plan or the PRD, and not of the code."
        return f"{path} is not in the code that was judged."

    def _fault_in_lines(self, path: str, lines: tuple[int, ...]) -> str | None:
        if not lines:
            return None
        if path not in self._files:
            return f"{path} is a folder, so it has no line {lines[0]}."
        if min(lines) == 0:
            return f"{path} has no line 0: lines count from 1."
        if lines[0] > lines[-1]:
            return f"{path}:{lines[0]}-{lines[-1]} ends before it begins."
        count = self._line_count(path)
        if lines[-1] > count:
            return f"{path} has no line {lines[-1]}: it ends at line {count}."
        return None

    def _line_count(self, path: str) -> int:
        if path not in self._line_counts:
            self._line_counts[path] = len((self._content(path) or b"").splitlines())
        return self._line_counts[path]

    def _content(self, path: str) -> bytes | None:
        if self._commit:
            return self._git.file(self._commit, path)
        file = self._root / path
        if file.is_symlink():  # git holds only where it points, which may be outside the code
            return os.fsencode(os.readlink(file))
        if not file.is_file():
            return None
        return read_quietly(file)

    @cached_property
    def _files(self) -> set[str]:
        return set(filter(self._is_code, self._list_files()))

    @cached_property
    def _folders(self) -> set[str]:
        folders: set[str] = set()
        for name in self._files:
            folder = posixpath.dirname(name)
            while folder and folder not in folders:
                folders.add(folder)
                folder = posixpath.dirname(folder)
        return folders

    def _list_files(self) -> list[str]:
        if self._commit:
            return self._git.files_at(self._commit, ".")
        if not self._project.repository:
            return _files_on_disk(self._root)
        listed = self._git.tracked_or_new()
        return [name.rstrip("/") for name in listed if os.path.lexists(f"{self._root}/{name}")]

    def _is_code(self, path: str) -> bool:
        return not is_output(path) and not f"{path}/".startswith(self._plan_and_prd)

    @cached_property
    def _plan_and_prd(self) -> tuple[str, ...]:
        """The paths of the plan and the PRD from the code's root, each with a final slash."""
        paths = [self._project.plan, *map(self._project.path_of, prd_files(self._project))]
        return tuple(f"{path.relative_to(self._root).as_posix()}/" for path in paths if path.is_relative_to(self._root))


def _readings_of(cited: str) -> list[_Reading]:
    """The ways to read a reference, the most literal first, since a file's name may hold a colon or a backslash."""
    readings = []
    for text in dict.fromkeys([cited, cited.replace("`", "").replace("\\", "/")]):
        readings.append(_Reading(text))
        before_test_name = text.partition("::")[0]
        if before_test_name != text:
            readings.append(_Reading(before_test_name))
        readings += _readings_with_lines(before_test_name)
    return readings


def _readings_with_lines(text: str) -> list[_Reading]:
    """Both readings of `a:1:2`: line 2 of the file `a:1`, and then line 1 of `a`."""
    readings = []
    for mark in reversed(list(re.finditer("[:#]", text))):
        if found := _LINES.match(text, mark.start()):
            lines = tuple(int(number) for number in found.groups() if number)
            readings.append(_Reading(text[: mark.start()], lines))
    return readings


def _leads_outside(path: str) -> bool:
    return f"{path}/".startswith(("/", "../"))


def _files_on_disk(root: Path) -> list[str]:
    files = walk_files(root, lambda folder: folder.name not in _STATE_FOLDERS)
    return [path.relative_to(root).as_posix() for path in files]
