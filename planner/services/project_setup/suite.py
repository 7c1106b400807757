"""A project's tests, as far as its files tell of them."""

import posixpath
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from planner.store.disk import read_quietly


class Suite(NamedTuple):
    """The tests that one command runs."""

    check: str
    report: str = ""  # the JUnit XML that it writes
    setup: str = ""
    leftovers: Sequence[str] = ()  # lines for .gitignore
    advice: Sequence[str] = ()
    has_tests_in_source: bool = False  # so only a report can show that they need the code

    def within(self, folder: str) -> "Suite":
        """The same tests, run from the project's root."""
        if not folder:
            return self
        enter = f'cd "{folder}" && '
        moved = self._replace(check=enter + self.check)
        if self.report:
            moved = moved._replace(report=posixpath.join(folder, self.report))
        if self.setup:
            moved = moved._replace(setup=f"({enter}{self.setup})")
        return moved


class Folder(NamedTuple):
    """A folder that may hold a package. A file that is missing or broken reads as empty."""

    path: Path
    files: Sequence[str]  # all beneath it

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def text(self, name: str) -> str:
        return (read_quietly(self.path / name) or b"").decode("utf-8-sig", errors="replace")

    def toml(self, name: str) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text(name))
        except tomllib.TOMLDecodeError:
            return {}


def table_at(table: Any, *keys: str) -> dict[str, Any]:
    """The table that the keys lead to. It is empty if they lead to anything else."""
    if not isinstance(table, dict):
        return {}
    if not keys:
        return table
    return table_at(table.get(keys[0]), *keys[1:])
