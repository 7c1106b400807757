"""A reviewer, if the run has one, agrees that the work meets its requirements."""

from functools import partial

from planner.core.backlog.order import BLOCKED, Handling
from planner.core.changed_tests import changed_tests
from planner.core.first_few import listing
from planner.core.journal.evidence import Review
from planner.errors import PlannerError
from planner.runner.attempt import Attempt
from planner.runner.host_trouble import review_through_outages
from planner.runner.marks import find_item
from planner.runner.outcomes import Aborted, AttemptFailed
from planner.runner.review import Reviewer
from planner.services.review.changes import diff_between
from planner.services.review.questions import Change, about_subtask

_ERROR_LENGTH = 2400
_UNANSWERED_IN_A_ROW = 2


def reviewer_agrees(attempt: Attempt) -> None:
    run = attempt.job.run
    if run.reviewer:
        attempt.review = _review(attempt, run.reviewer)
        _require_no_objection(attempt, attempt.review)
    if attempt.is_only_claimed and run.settings.require_proof:
        paths = listing(attempt.existing, 5)
        reason = f"It is said to exist already, in {paths}, which only a run with --review can confirm"
        raise Aborted(Handling(hold=BLOCKED, hold_reason=reason))


def _review(attempt: Attempt, reviewer: Reviewer) -> Review:
    job, run, candidate = attempt.job, attempt.job.run, attempt.candidate
    attempt.checkout.leave_queue()
    change = Change(
        diff=diff_between(run.project, candidate.base, candidate.commit),
        files=list(attempt.files_in_code),
        changed_tests=changed_tests(attempt.files_in_code, job.checks),
        lost_tests=attempt.tested.lost if attempt.tested else (),
        existing=attempt.existing,
        lacks_a_test=bool(attempt.lacks_a_test),
    )
    with run.lock:
        job.require_unchanged_subtask()
        question = about_subtask(*find_item(run.plan.current(), job.task), change)
    ask = partial(reviewer.judge, question, candidate.commit, job.spend, candidate.base, partial(job.tell, "activity"))
    try:
        review = review_through_outages(run, ask, partial(job.tell, "step"))
    except PlannerError as error:
        if run.result.stopped == "limit":
            raise Aborted from None
        reason = f"{' '.join(error.message.split())} {error.hint}"
        run.reviews_unanswered += 1
        if run.reviews_unanswered >= _UNANSWERED_IN_A_ROW:  # or the whole night's work would be built and put on hold
            run.stop("host", f"{_UNANSWERED_IN_A_ROW} subtasks in a row got no review. {reason}")
        raise Aborted(Handling(hold=BLOCKED, hold_reason=reason)) from None
    run.reviews_unanswered = 0
    return review


def _require_no_objection(attempt: Attempt, review: Review) -> None:
    unmet = [verdict for verdict in review.verdicts if verdict.met is False]
    said = []
    if unmet:
        said.append(f"A reviewer found {listing([verdict.requirement for verdict in unmet], 8)} not met.")
    for verdict in unmet:
        line = f"{verdict.requirement}: {verdict.reason[: _ERROR_LENGTH // len(unmet)]}"
        if verdict.evidence:
            line += f" See {listing(verdict.evidence, 5)}."
        said.append(line)
    if attempt.lacks_a_test and not review.needs_no_test:
        said.append(attempt.lacks_a_test)
    if said:
        raise AttemptFailed("\n".join(said), review=review)
