"""Making work that passed the gates one commit on the project's branch. Landings go one at a time."""

from planner.core.changed_tests import changed_tests
from planner.core.file_kinds import is_manifest
from planner.core.first_few import listing
from planner.core.journal.evidence import CHECKS, REVIEW, TESTS, evidence_in_words
from planner.core.journal.records import Record
from planner.core.protection import PLAN
from planner.runner.attempt import Attempt
from planner.runner.commits import commit_work, was_mended, was_rewritten
from planner.runner.gates.checks import checks_pass
from planner.runner.gates.contents import hidden_in_words
from planner.runner.gates.tests import others_keep_their_tests
from planner.runner.outcomes import AttemptFailed
from planner.runner.processes import Stopped
from planner.store.code import code_tree


def land(attempt: Attempt) -> None:
    job, run = attempt.job, attempt.job.run
    if attempt.review:
        _check_again_if_changed(attempt)
    files = attempt.checkout.bring_in(attempt.candidate)
    head = run.root.head  # a person may have committed during the checks
    is_rewritten = _commit(attempt, files)
    if is_rewritten:
        _check_and_commit_again(attempt, head)
    with run.lock:
        job.conclude(has_failed=False)
        run.recorder.tell_remote()
    _report(attempt)


def _check_and_commit_again(attempt: Attempt, head: str) -> None:
    """Proves the work as a hook, such as a formatter, has left it. What is proved must be what is committed."""
    _take_back(attempt, head)
    checks_pass(attempt)
    is_rewritten = _commit(attempt, attempt.checkout.bring_in(attempt.candidate))
    if is_rewritten and attempt.is_proved:
        # A hook that changes every commit, as by a time stamp, would make each look amended.
        _take_back(attempt, head)
        _commit(attempt, attempt.checkout.bring_in(attempt.candidate), has_fingerprint=False)


def _check_again_if_changed(attempt: Attempt) -> None:
    """Runs the checks again if other work landed during the review, or a file was saved."""
    if attempt.checked:
        tree = attempt.checkout.for_checks(attempt.candidate)
        attempt.candidate = attempt.checkout.candidate()
        if code_tree(tree.project) != attempt.checked.trees[-1]:
            checks_pass(attempt)
            others_keep_their_tests(attempt)


def _take_back(attempt: Attempt, head: str) -> None:
    job, run = attempt.job, attempt.job.run
    with run.lock:
        run.root.git.require("reset", "-q", head)
        run.recorder.reopen(job.task)
    attempt.candidate = attempt.checkout.candidate()


def _commit(attempt: Attempt, files: list[str], *, has_fingerprint: bool = True) -> bool:
    """Records the subtask as Complete, and commits that with its files. Returns whether a hook rewrote them."""
    job, run = attempt.job, attempt.job.run
    job.tell("step", "committing")
    with run.lock:
        if run.processes.stop.is_set():
            raise Stopped
        run.require_its_branch()
        job.require_no_damage(attempt.checkout.damage(), f"The checks of {job.task.id} did that")
        job.require_unchanged_subtask()
        work = None
        if has_fingerprint and attempt.is_proved:
            work = _as_it_will_land(attempt, files)
        run.recorder.finish(job.task, _evidence(attempt), work)
        files = [*files, *run.root.changes_in([PLAN])]
        staged = run.root.stage_only(files)
        refusal = commit_work(run, job.task)
        if refusal and was_mended(run.root, staged):  # as the fixers of the pre-commit tool do
            run.root.stage_only(files)
            refusal = commit_work(run, job.task)
        if not refusal:
            return was_rewritten(run.root, staged)
        run.recorder.reopen(job.task)
    if refusal.is_for_the_files:
        raise AttemptFailed(f"Git refused the commit.\n{refusal.said}")
    raise run.abort("blocked", f"Git could not commit {job.task.id}. Mend that, and run again.\n{refusal.said}")


def _as_it_will_land(attempt: Attempt, files: list[str]) -> str:
    """A tree or commit of HEAD with the work."""
    root = attempt.job.run.root
    if attempt.candidate.base == root.head:
        return attempt.candidate.commit
    return root.snapshot(files)


def _evidence(attempt: Attempt) -> Record:
    checked = attempt.checked if attempt.is_proved else None
    record = attempt.job.take_record()
    return record._replace(checked=checked, tested=attempt.tested, review=attempt.review, existing=attempt.existing)


def _report(attempt: Attempt) -> None:
    job, run, files = attempt.job, attempt.job.run, attempt.candidate.files
    run.last_test_run = attempt.test_run
    if run.failing_at_start or any(map(is_manifest, files)):
        run.failing_at_start = []
        run.do_checks_pass_in_root = None
    if attempt.candidate.hidden:
        run.warn(f"{job.task.id} is not proved, since no commit holds {hidden_in_words(attempt.candidate)}.")
    if tests := changed_tests(attempt.files_in_code, job.checks):
        run.warn(f"{job.task.id} changed tests that were there before: {listing(tests, 8)}.")
    if attempt.existing:
        run.result.existing.append(job.task.id)
    if attempt.review:
        unclear = [verdict for verdict in attempt.review.verdicts if verdict.is_own and verdict.met is None]
        run.result.unclear += [verdict.requirement for verdict in unclear]
    if not attempt.is_proved:
        run.result.unchecked.append(job.task.id)
    job.tell("done", _outcome_in_words(attempt))


def _outcome_in_words(attempt: Attempt) -> str:
    said, kinds = [], []
    if attempt.existing:
        said.append(f"said to exist in {listing(attempt.existing, 3)}")
    if attempt.is_proved:
        kinds.append(CHECKS)
        if attempt.tested and attempt.tested.need_the_code:
            kinds.append(TESTS)
    else:
        said.append("unchecked")
    if attempt.is_confirmed:
        kinds.append(REVIEW)
    if kinds:
        said.append(evidence_in_words(kinds))
    if attempt.review and not attempt.is_confirmed:
        said.append("the reviewer could not tell")
    return "; ".join(said)
