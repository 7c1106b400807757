"""Patterns as git reads them in a .gitignore."""

import re
from itertools import takewhile

from planner.core.guard.actions import UNKNOWN


class _Line:
    def __init__(self, text: str) -> None:
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # slow to import, and seldom needed

        self._folders_only = text.rstrip().endswith("/")
        if self._folders_only:
            text = text.rstrip().removesuffix("/")
        self._pattern = GitIgnoreSpecPattern(text)
        self.is_negated = not self._pattern.include
        self._fixed_start: list[str] = []
        if "/" in text:
            names = text.lstrip("/").split("/")
            self._fixed_start = list(takewhile(lambda name: not re.search(r"[*?\[\\]", name), names))

    def names(self, path: str, *, is_folder: bool) -> bool:
        """Whether it matches the path itself. pathspec marks with a group a match of a folder above it."""
        if self._folders_only and not is_folder:
            return False
        found = self._pattern.match_file(path)
        return found is not None and found.match.lastgroup is None

    def may_reach_into(self, folder: str) -> bool:
        return all(fixed == name for fixed, name in zip(self._fixed_start, folder.split("/"), strict=False))


class Patterns:
    """The lines of one .gitignore.

    Paths are relative to the folder that the patterns belong to. A malformed pattern matches nothing.
    """

    def __init__(self, lines: list[str]) -> None:
        self._lines: list[_Line] = []
        for text in lines:
            try:
                self._lines.append(_Line(text))
            except (ValueError, re.error):
                continue

    def matches(self, path: str, *, is_folder: bool = False) -> bool:
        """Whether git would ignore a path. As in git, `!` cannot take a path back out of a folder that is matched."""
        if ".git" in path.split("/"):
            return False
        parent = path.rpartition("/")[0]
        if parent and self.matches(parent, is_folder=True):
            return True
        for line in reversed(self._lines):
            if line.names(path, is_folder=is_folder):
                return not line.is_negated
        return False

    def names_file(self, path: str) -> bool:
        """Whether a pattern matches the file itself, as a glob would, and not only a folder above it."""
        return any(line.names(path, is_folder=False) for line in self._lines)

    def may_match_inside(self, folder: str) -> bool:
        """Whether a search must look inside a folder."""
        if ".git" in folder.split("/"):
            return False
        return any(line.may_reach_into(folder) for line in self._lines if not line.is_negated)


def ignored_by(text: str, paths: list[str]) -> list[str]:
    """The files that these lines of a .gitignore would hide."""
    patterns = Patterns([line for line in text.split("\n") if line and UNKNOWN not in line])
    return [path for path in paths if patterns.matches(path)]
