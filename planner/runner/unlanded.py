"""Recording an attempt that did not land: one that failed, and one that came to no verdict."""

from planner.core.backlog.order import BLOCKED, answer_command
from planner.runner.checkout.base import Checkout
from planner.runner.checks import failures_in_words, run_each
from planner.runner.commits import commit_record
from planner.runner.job import Job
from planner.runner.outcomes import Aborted, AttemptFailed
from planner.runner.reports import TidyReportReader
from planner.store.settings import FALLBACK


def fail(job: Job, checkout: Checkout, failed: AttemptFailed) -> None:
    run = job.run
    job.failures += 1
    is_last = job.failures >= run.limits.attempts
    _require_a_working_set_up(job, checkout, failed, is_last=is_last)
    _require_a_working_host(job, failed, is_last=is_last)
    if is_last:
        _fail_for_good(job, checkout, failed)
    else:
        _fail_and_go_on(job, failed)


def _fail_and_go_on(job: Job, failed: AttemptFailed) -> None:
    run = job.run
    with run.lock:
        job.require_unchanged_subtask()
        run.recorder.fail(job.task, job.take_record(), failed, is_last=False)
    summary = failed.error.partition("\n")[0]
    if job.agents[0] == FALLBACK:
        summary += " The fallback makes the last one."
    job.tell("retry", f"attempt {job.failures} of {run.limits.attempts}: {summary}")


def _fail_for_good(job: Job, checkout: Checkout, failed: AttemptFailed) -> None:
    run = job.run
    summary, newline, details = failed.error.partition("\n")
    with run.lock:
        job.require_unchanged_subtask()
        kept = checkout.put_aside()
        if kept:
            job.note_kept(kept)
            summary += f" Its work is kept on {kept}."
        failed.error = summary + newline + details
        run.recorder.fail(job.task, job.take_record(kept), failed, is_last=True)
        job.conclude(has_failed=True)
    commit_record(run, f"Record that {job.task.id} failed")
    job.tell("failed", f"attempt {job.failures} of {run.limits.attempts}: {summary}")
    run.notify("failed", f"{job.task.id} ({job.task.title}) has failed. {summary}", job.task.id)


def _require_a_working_host(job: Job, failed: AttemptFailed, *, is_last: bool) -> None:
    """Stops the run, and blames no subtask, once two in a row have got only turns that fail and change nothing."""
    if job.agent_has_worked:
        return
    run = job.run
    with run.lock:
        if run.is_host_at_fault:
            raise Aborted  # another agent has found that out
        earlier = run.last_failure_without_work
        if not earlier or not is_last:
            return
        run.last_failure_without_work = None
        run.is_host_at_fault = True
        if run.is_on_its_branch and run.recorder.take_back_failure(earlier.task, earlier.first_tick):
            run.result.failed.remove(earlier.task.id)
    reason = f"Each turn for {earlier.task.id} and {job.task.id} failed and changed nothing, so the agent is at fault."
    way_past = "If it is only these that it cannot do, `planner mark ID failed` lets a run go past each."
    raise run.abort("host", f"{reason} Neither counts as failed. {way_past}\n{failed.error}")


def _require_a_working_set_up(job: Job, checkout: Checkout, failed: AttemptFailed, *, is_last: bool) -> None:
    """Stops the run, and blames no subtask, if a check that failed before any work shows no sign of passing."""
    run = job.run
    suspects = [result.command for result in run.failing_at_start if is_last or result.was_not_found]
    results = [result for result in failed.results if result.command in suspects]
    if suspects and not results:
        project, reports = checkout.tree.project, TidyReportReader(checkout.tree, ())
        results = run_each(
            project, suspects, run.processes, job.logs, run.check_seconds, reports=reports, item=job.task.id
        )
    if is_last:
        still_failing = [result for result in results if result.exit]
    else:
        still_failing = [result for result in results if result.was_not_found]
    if still_failing:
        reason = f"A check failed before any work, and still does after {job.task.id}. Mend it, and run again."
        details = failures_in_words(still_failing)
        if not job.agent_has_worked:
            details += f"\n{failed.error}"  # the agent may be what needs mending
        aborted = run.abort("blocked", f"{reason}\n{details}")
        aborted.uncounted_after = job.first_tick
        raise aborted


def give_back(job: Job, checkout: Checkout, aborted: Aborted) -> None:
    run = job.run
    with run.lock:
        if job.has_verdict:
            return
        if run.is_host_at_fault and not job.agent_has_worked:
            aborted.uncounted_after = job.first_tick
        run.personal_files.put_back_or_warn()
        kept = checkout.put_aside()
        job.note_kept(kept)
        is_on_its_branch = run.is_on_its_branch
        if is_on_its_branch:
            checkout.mend_plan()
        if run.recorder.plan_has_attempt(job.task, is_on_its_branch=is_on_its_branch):
            run.recorder.take_back_marks(job.task)
            run.recorder.take_back_verdicts(job.task)
            run.recorder.give_back(job.task, job.take_record(kept), aborted)
        else:
            run.recorder.free(job.task)
        run.file.drop(job.task.agent)
    outcome = f"it {aborted.outcome}"
    if kept:
        outcome += f"; its work is kept on {kept}"
    if not aborted.hold:
        job.tell("stopped", outcome)
        return
    run.last_failure_without_work = None
    run.result.held.append(job.task.id)
    commit_record(run, f"Put {job.task.id} on hold")
    job.tell("held", outcome)
    if aborted.hold.hold == BLOCKED:
        question = f"{job.task.id} ({job.task.title}) {aborted.outcome}"
        run.notify("question", f"{question}\nAnswer with: {answer_command(job.task.id)}", job.task.id)
