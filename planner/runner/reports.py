"""Reading the JUnit XML that checks write, as each of them ends."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from planner.core.junit import Outcome, Report
from planner.store.junit import ReportFiles, UnreadableReport
from planner.store.working_tree import WorkingTree


class TestRun(NamedTuple):
    """How the tests went on the code of one commit."""

    commit: str
    report: Report


class ReportReader:
    """Reads after the settings' `checks` only, since a subtask's own may write the same file with a few tests in it."""

    def __init__(self, files: ReportFiles, checks: Sequence[str]) -> None:
        self._files, self._checks = files, checks
        self.written: set[str] = set()
        self._cases: list[tuple[str, Outcome]] = []
        self._unreadable: dict[str, str] = {}
        self._missing = list(files.globs)

    @property
    def report(self) -> Report:
        """How the tests went in the last round."""
        return Report(self._cases, self._missing, self._unreadable)

    @contextmanager
    def round(self) -> Iterator[None]:
        """Encloses one run of all the checks."""
        self._cases = []
        self._unreadable = {}
        self._missing = list(self._files.globs)
        yield

    @contextmanager
    def watching(self, command: str) -> Iterator[None]:
        before = {glob: self._files.stamps(glob) for glob in self._files.globs}
        yield
        for glob, stamps in before.items():
            written = [name for name, stamp in self._files.stamps(glob).items() if stamp != stamps.get(name)]
            self.written.update(written)
            if written and command in self._checks:
                self._read(glob, written)

    def _read(self, glob: str, names: list[str]) -> None:
        self._missing = [other for other in self._missing if other != glob]
        for name in names:
            try:
                self._cases += self._files.read(name)
            except UnreadableReport as error:
                self._unreadable[name] = str(error)


class TidyReportReader(ReportReader):
    """Leaves no report for git to see, as a run must."""

    def __init__(self, tree: WorkingTree, checks: Sequence[str]) -> None:
        super().__init__(tree.reports, checks)
        self._tree = tree

    @contextmanager
    def round(self) -> Iterator[None]:
        try:
            with super().round():
                yield
        finally:
            self._tree.clear_reports(self.written)
