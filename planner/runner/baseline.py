"""Running the settings' checks in the project's folder while no agent's work is in it."""

from planner.core.first_few import listing
from planner.runner.checks import CheckResult, run_each
from planner.runner.personal_files import possibly_personal
from planner.runner.reports import TestRun, TidyReportReader
from planner.runner.results import RunEvent
from planner.runner.state import RunState
from planner.store.local.outputs import new_output_folder


def take_baseline(run: RunState, agent: str, *, has_work: bool) -> None:
    """Notes how the project's folder stands before the first agent starts."""
    run.personal_files.note_files()
    run.hidden_in_root.account_for_all()
    if run.settings.checks and has_work:
        run.tell(RunEvent("step", "checks", agent, title="Before any work"))
        run.failing_at_start = check_root(run)
        run.personal_files.let_go_of_changed_files()
    if run.failing_at_start:
        commands = listing([f"`{result.command}`" for result in run.failing_at_start])
        run.warn(f"Before any work, {commands} fails. That is normal in a new project, and the first agent is told.")


def check_root(run: RunState) -> list[CheckResult]:
    """Runs the checks in the project's folder, and leaves that as it was. Returns those that failed."""
    logs = new_output_folder(run.project, "baseline")
    head, reports = run.root.head, TidyReportReader(run.root, run.settings.checks)
    with run.hidden_in_root.accounting_for_writes():
        results = run_each(run.project, run.settings.checks, run.processes, logs, run.check_seconds, reports=reports)
    run.do_checks_pass_in_root = not any(result.exit for result in results)
    if run.do_checks_pass_in_root:
        run.last_test_run = TestRun(head, reports.report)
    with run.lock:
        run.require_its_branch()
        if written := list(run.root.changes()):
            run.check_outputs.update(written)
            _take_out(run, written)
    return [result for result in results if result.exit]


def _take_out(run: RunState, written: list[str]) -> None:
    said = (
        f"The checks write {listing(written, 3)}, which git would commit. If that is not meant, add it to .gitignore."
    )
    if not possibly_personal(run.root, written):
        run.root.write_files("HEAD", written)
    elif kept := run.kept_work.put_aside(run.root, run.root.head, "checks"):
        said += f" What they wrote with no work there has been taken out, and is kept on {kept}."
    run.warn_once(said, "written")
