"""The plan is unharmed, and the agent has not put its subtask on hold."""

from planner.core.backlog.order import Handling
from planner.core.backlog.tree import Item
from planner.core.first_few import listing
from planner.core.journal.records import Record
from planner.errors import PlannerError
from planner.runner.attempt import Attempt
from planner.runner.marks import find_item, hold_on
from planner.runner.outcomes import Aborted
from planner.store.local.ticks import latest_tick


def plan_is_unharmed(attempt: Attempt) -> None:
    job, checkout, run = attempt.job, attempt.checkout, attempt.job.run
    cause = f"That happened during {job.task.id}"
    with run.lock:
        job.require_no_damage(checkout.damage(), cause)
        records, hold = _said_during_the_turn(attempt)
        if on_checks := [record for record in records if record.checks]:
            checkout.disown_records(on_checks)
            job.require_no_damage(["The checks of a subtask were changed."], cause)
        checkout.take_in_records(records)
        for other in run.protected.other_plans.touched():
            run.warn_once(f"The plan in {other.prefix or './'} changed during this run. `git diff` shows how.")
        if changed := run.protected.changed_prd(run.project):
            run.stop("prd-changed", f"{listing(changed)} changed during {job.task.id}.")
    if hold:
        raise Aborted(hold)
    if not attempt.has_work:
        _note_claim_of_existing_work(attempt, records)


def _note_claim_of_existing_work(attempt: Attempt, records: list[Record]) -> None:
    for record in records:
        if record.existing and record.items[0].identity == attempt.job.task.identity:
            attempt.existing = record.existing


def _said_during_the_turn(attempt: Attempt) -> tuple[list[Record], Handling | None]:
    """The new records of the subtask's session, and the hold that they put on it."""
    project = attempt.checkout.tree.project
    if latest_tick(project) == attempt.tick:
        return [], None
    try:
        loaded, item = find_item(attempt.job.run.protected.resident(project).current(), attempt.job.task)
    except PlannerError:
        return [], None  # the subtask is newer than this checkout's plan
    records = [record for record in loaded.records if record.tick > attempt.tick]
    # A worktree's plan may still have a hold that a person has lifted since, so only a new one counts.
    if any(_puts_on_hold(record, item) for record in records):
        return records, hold_on(loaded, item)
    return records, None


def _puts_on_hold(record: Record, item: Item) -> bool:
    return any(change.hold and change.item.id == item.id for change in record.handling)
