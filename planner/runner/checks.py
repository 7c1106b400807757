"""Running checks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from planner.core.journal.proof import Checked
from planner.runner.processes import Processes, tail_of
from planner.store.activity import note_activity
from planner.store.code import code_tree
from planner.store.project import Project


@dataclass
class CheckResult:
    command: str
    exit: int
    tail: str  # the end of its output
    seconds: float
    timed_out: bool
    log: str  # where all of its output is

    def in_words(self, length: int) -> str:
        outcome = "ran out of time" if self.timed_out else f"exited with {self.exit}"
        return f"The check `{self.command}` {outcome}.\n{self.tail[-length:]}".rstrip()


def run_checks(
    project: Project, commands: Sequence[str], processes: Processes, logs: Path, seconds: float
) -> tuple[list[CheckResult], Checked]:
    """Each runs in a shell as it was written, whether or not an earlier one failed."""
    before, results = code_tree(project), []
    for number, command in enumerate(commands, 1):
        note_activity(f"running {command}")
        log = logs / f"check-{number}.log"
        ended = processes.run(command, project.code.root, log, seconds=seconds)
        results.append(
            CheckResult(
                command, ended.exit, tail_of(log), ended.seconds, ended.timed_out, project.disk.display_path(log)
            )
        )
    trees = list(dict.fromkeys([before, code_tree(project)]))
    return results, Checked(trees, {result.command: result.exit for result in results})
