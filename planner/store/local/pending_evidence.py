"""What `verify` and `review` must remember from one call to the next. If it is lost, less evidence is recorded."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from planner.core.junit import Outcome, Report
from planner.store.disk import read_quietly, text_or_empty
from planner.store.project import Project, folder_name

_REPORTS_KEPT = 30


class KeptReport(NamedTuple):
    report: Report
    test_files: Sequence[str]  # git's hashes of their contents


class EvidenceFiles:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._reports, self._asked = (project.worktree_state / name for name in ("reports", "asked"))

    def keep_report(self, trees: Iterable[str], kept: KeptReport) -> None:
        text = json.dumps({"outcomes": kept.report.outcomes, "test_files": kept.test_files})
        for tree in trees:
            self._write(self._reports / folder_name(tree), text)
        with suppress(OSError):
            for old in sorted(self._reports.iterdir(), key=lambda path: path.stat().st_mtime_ns)[:-_REPORTS_KEPT]:
                old.unlink()

    def report_on(self, tree: str) -> KeptReport | None:
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            stored = json.loads(read_quietly(self._reports / folder_name(tree)) or b"")
            cases = [(test, Outcome(outcome)) for test, outcome in stored["outcomes"].items()]
            return KeptReport(Report(cases), stored["test_files"])
        return None

    def note_prompt(self, identity: str, source: str) -> None:
        """Remember a review's prompt. `source` stands for the code that a review's prompt showed."""
        self._write(self._asked / folder_name(identity), source)

    def source_in_prompt(self, identity: str) -> str:
        return text_or_empty(self._asked / folder_name(identity))

    def _write(self, path: Path, text: str) -> None:
        if self._project.has_local_state:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
