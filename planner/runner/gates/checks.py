"""The checks pass on the work as it would land."""

from planner.core.first_few import listing
from planner.core.junit import Report
from planner.runner.attempt import Attempt
from planner.runner.checks import failures_in_words, run_checks
from planner.runner.gates.contents import require_nothing_refused
from planner.runner.outcomes import AttemptFailed
from planner.runner.reports import TestRun, TidyReportReader
from planner.services.proof.recorded_tests import RecordedTests


def checks_pass(attempt: Attempt) -> None:
    job, checkout, run = attempt.job, attempt.checkout, attempt.job.run
    if not job.checks:
        return
    tree = checkout.for_checks(attempt.candidate)
    job.tell("step", "checks")
    before, reports = tree.changes(), TidyReportReader(tree, run.settings.checks)
    with checkout.checking():
        results, attempt.checked = run_checks(
            tree.project, job.checks, run.processes, job.logs, run.check_seconds, reports=reports, item=job.task.id
        )
    run.require_its_branch()
    attempt.candidate = checkout.candidate()
    attempt.checked_in = tree
    attempt.test_run = TestRun(attempt.candidate.commit, reports.report)
    if written := [name for name in attempt.candidate.files if name not in before]:
        job.written_by_checks.update(written)
        advice = "If that is not meant, add them to .gitignore."
        run.warn_once(f"The checks write files that get committed, such as {listing(written, 3)}. {advice}", "written")
    if failures := failures_in_words(results):
        raise AttemptFailed(_broken_in_words(attempt, reports.report) + failures, attempt.checked, results)
    require_nothing_refused(attempt.candidate)
    if not attempt.candidate.files and not attempt.existing:
        raise AttemptFailed("The checks took back all that the agent changed.")


def _broken_in_words(attempt: Attempt, report: Report) -> str:
    """A line for each requirement with a recorded test that fails."""
    run = attempt.job.run
    if not report.outcomes:
        return ""
    with run.lock:
        broken = RecordedTests(run.plan.current().open()).failing_in(report)
    return "".join(f"The work breaks {tests.in_words()}\n" for tests in broken[:5])
