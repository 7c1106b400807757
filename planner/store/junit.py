"""The JUnit XML files that the setting `junit` names. Paths are from the repository's root."""

import glob
import os
import posixpath
import stat
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from planner.core.junit import Outcome, name_of_test
from planner.store.project import Project

if TYPE_CHECKING:
    from junitparser import TestCase

    from planner.core.guard.gitignore import Patterns

_MOST_MEGABYTES = 50


class UnreadableReport(Exception):
    """A report cannot be read. The text says why, and follows the file's name in a sentence."""


def report_globs(project: Project) -> list[str]:
    """The setting `junit`, from the repository's root. The settings give it from where the checks run."""
    top, globs = f"{glob.escape(project.top.root.as_posix())}/", []
    for pattern in project.settings.junit:
        globs.append(posixpath.normpath(posixpath.join(glob.escape(project.code.prefix), pattern)).removeprefix(top))
    return globs


class ReportFiles:
    def __init__(self, top: Path, globs: Sequence[str]) -> None:
        self._top, self.globs = top, globs

    @classmethod
    def of(cls, project: Project) -> "ReportFiles":
        return cls(project.top.root, report_globs(project))

    def matches(self, name: str) -> bool:
        if not self.globs:
            return False
        return self._patterns.names_file(name)

    @cached_property
    def _patterns(self) -> "Patterns":
        from planner.core.guard.gitignore import Patterns

        return Patterns([f"/{pattern}" for pattern in self.globs])

    def stamps(self, pattern: str) -> dict[str, tuple[int, ...]]:
        """The files that one of the globs finds, each with what changes whenever it is written."""
        stamps: dict[str, tuple[int, ...]] = {}
        for name in sorted(glob.glob(pattern, root_dir=self._top, recursive=True, include_hidden=True)):
            with suppress(OSError):
                found = (self._top / name).stat()
                if stat.S_ISREG(found.st_mode):
                    stamps[name.replace(os.sep, "/")] = found.st_size, found.st_mtime_ns, found.st_ctime_ns
        return stamps

    def read(self, name: str) -> list[tuple[str, Outcome]]:
        from junitparser import JUnitXml, JUnitXmlError, TestCase

        path = self._top / name
        try:
            if path.stat().st_size > _MOST_MEGABYTES * 10**6:
                raise UnreadableReport(f"is larger than {_MOST_MEGABYTES} MB")
            root = JUnitXml.fromstring(path.read_bytes())
            cases = [*root.iterchildren(TestCase), *(case for suite in root for case in suite)]  # type: ignore[no-untyped-call]
        except OSError as error:
            raise UnreadableReport(f"cannot be read ({error.strerror})") from None
        except (SyntaxError, ValueError, LookupError, RecursionError, JUnitXmlError) as error:
            raise UnreadableReport(f"is not JUnit XML ({error})") from None
        return [(name_of_test(case.classname or "", case.name), _outcome_of(case)) for case in cases if case.name]

    def is_readable(self, name: str) -> bool:
        try:
            self.read(name)
        except UnreadableReport:
            return False
        return True


def _outcome_of(case: "TestCase") -> Outcome:
    if case.is_failure or case.is_error:
        return Outcome.FAILED
    if case.is_skipped:
        return Outcome.SKIPPED
    return Outcome.PASSED
