"""Running checks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from planner.core.draft import first_subtask
from planner.core.journal.proof import Checked
from planner.runner.processes import Processes
from planner.runner.reports import ReportReader
from planner.store.activity import note_activity
from planner.store.code import Code, code_tree, read_code
from planner.store.disk import tail_of
from planner.store.project import Project

_NOT_FOUND = (127, 9009)  # as sh and cmd.exe say that there is no such program
_ERROR_LENGTH = 1800


@dataclass
class CheckResult:
    command: str
    exit: int
    tail: str  # the end of its output
    seconds: float
    timed_out: bool
    log: str  # where all of its output is

    @property
    def was_not_found(self) -> bool:
        """Whether the shell found no such program."""
        if self.command == first_subtask.CHECK:
            return False  # a new project's script is the first agent's to write
        return self.exit in _NOT_FOUND

    def in_words(self, length: int) -> str:
        outcome = "ran out of time" if self.timed_out else f"exited with {self.exit}"
        return f"The check `{self.command}` {outcome}.\n{self.tail[-length:]}".rstrip()


def failures_in_words(results: Sequence[CheckResult]) -> str:
    failed = [result for result in results if result.exit]
    return "\n".join(result.in_words(_ERROR_LENGTH // len(failed)) for result in failed)


def run_checks(
    project: Project,
    commands: Sequence[str],
    processes: Processes,
    logs: Path,
    seconds: float,
    *,
    reports: ReportReader,
    item: str | None = None,
) -> tuple[list[CheckResult], Checked]:
    """Runs the checks, and runs them again if they passed while a check or a person changed a file."""
    before = read_code(project)
    results = run_each(project, commands, processes, logs, seconds, reports=reports, item=item)
    trees = [before.tree, code_tree(project)]
    have_passed = not any(result.exit for result in results)
    if have_passed and _has_a_file_changed(project, before, trees[-1]):
        results = run_each(project, commands, processes, logs, seconds, reports=reports, item=item)
        trees.append(code_tree(project))
    return results, Checked(list(dict.fromkeys(trees)), {result.command: result.exit for result in results})


def _has_a_file_changed(project: Project, before: Code, tree_now: str) -> bool:
    """Whether a file has been changed or deleted. A new one does not count."""
    return tree_now != before.tree and bool(before.files - read_code(project).files)


def run_each(
    project: Project,
    commands: Sequence[str],
    processes: Processes,
    logs: Path,
    seconds: float,
    *,
    reports: ReportReader,
    item: str | None = None,
) -> list[CheckResult]:
    """Runs each in a shell as it was written, whether or not an earlier one failed. `item` is what they judge."""
    results, environment = [], {}
    if item:
        environment["PLANNER_ITEM"] = item
    with reports.round():
        for number, command in enumerate(commands, 1):
            note_activity(f"running {command}")
            log = logs / f"check-{number}.log"
            with reports.watching(command):
                ended = processes.run(command, project.code.root, log, seconds=seconds, environment=environment)
            where = project.disk.display_path(log)
            results.append(CheckResult(command, ended.exit, tail_of(log), ended.seconds, ended.timed_out, where))
    return results
