"""Running the settings' checks with some of an attempt's work taken away, in the place where its checks decided."""

import posixpath
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from planner.core.first_few import listing
from planner.core.junit import Report
from planner.runner.attempt import Attempt
from planner.runner.checks import run_each
from planner.runner.job import Job
from planner.runner.personal_files import possibly_personal
from planner.runner.reports import TidyReportReader
from planner.store.local.outputs import new_output_folder
from planner.store.working_tree import WorkingTree, signature


class ChecksOutcome(NamedTuple):
    have_passed: bool
    report: Report


def check_without(attempt: Attempt, names: Collection[str], step: str) -> ChecksOutcome:
    """Runs the checks with the work's changes to these files taken away, and puts them back. `step` names that."""
    job, run, tree = attempt.job, attempt.job.run, attempt.checked_in
    assert tree
    job.tell("step", step)
    reports, logs = TidyReportReader(tree, run.settings.checks), job.logs / step.replace(" ", "-")
    with attempt.checkout.checking(), _taken_away(attempt, tree, names):
        results = run_each(
            tree.project, run.settings.checks, run.processes, logs, run.check_seconds, reports=reports, item=job.task.id
        )
    run.require_its_branch()
    if reports.written:
        for name in reports.written.intersection(tree.ignored()):  # they would tell of code that is not there
            tree.project.disk.delete(tree.top / name)
    return ChecksOutcome(not any(result.exit for result in results), reports.report)


@contextmanager
def _taken_away(attempt: Attempt, tree: WorkingTree, names: Collection[str]) -> Iterator[None]:
    job, work = attempt.job, attempt.candidate
    whole = tree.snapshot(tree.changes())
    written: list[str] = []
    # Without its .gitignore, all that the work has installed or built would look like changes.
    names = [name for name in names if posixpath.basename(name) != ".gitignore"]
    job.update(pending=work.commit)
    try:
        tree.write_files(work.base, names)
        before = {name: signature(tree.top / name) for name in tree.changes()}
        try:
            yield
        finally:
            written = _written_since(tree, before)
            _move_out(job, tree, written)
    finally:
        tree.write_files(whole, {*work.files, *written})
        job.update(pending=None)


def _written_since(tree: WorkingTree, before: dict[str, str | None]) -> list[str]:
    return sorted(name for name in {*before, *tree.changes()} if signature(tree.top / name) != before.get(name, ""))


def _move_out(job: Job, tree: WorkingTree, written: list[str]) -> None:
    """Saves what is not plainly the checks' own, since a person may have saved a file just then."""
    run = job.run
    present = [name for name in written if signature(tree.top / name)]
    if unknown := possibly_personal(tree, present, job.written_by_checks | run.check_outputs):
        folder = new_output_folder(run.project, f"{job.task.id}-left-out")
        tree.move_out(unknown, folder)
        run.warn(
            f"{listing(unknown, 3)} was written while the checks ran without the work on {job.task.id}, "
            f"and is now in {run.project.disk.display_path(folder)}."
        )
