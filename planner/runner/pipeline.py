"""A subtask's attempts, up to its verdict. Each goes: checkout, agent, candidate, gates, land."""

from functools import partial

from planner.core.first_few import listing
from planner.runner.agent import Turn, take_turn, write_brief
from planner.runner.attempt import Attempt
from planner.runner.checkout.base import Checkout
from planner.runner.gates import GATES
from planner.runner.host_trouble import first_ready
from planner.runner.job import Job
from planner.runner.land import land
from planner.runner.outcomes import Aborted, AttemptFailed, TryAgain
from planner.runner.personal_files import loss_in_words
from planner.runner.processes import Stopped
from planner.runner.stashes import half_applied_stashes, take_out_stashes
from planner.runner.unlanded import fail, give_back
from planner.store.git_stashes import forget_conflicts
from planner.store.local.outputs import new_output_folder
from planner.store.local.ticks import latest_tick


def work_on(job: Job, checkout: Checkout) -> None:
    try:
        _attempt_until_verdict(job, checkout)
    except Aborted as aborted:
        give_back(job, checkout, aborted)
    except BaseException as error:
        give_back(job, checkout, Aborted())
        if not isinstance(error, Stopped):
            raise
    finally:
        checkout.close()


def _attempt_until_verdict(job: Job, checkout: Checkout) -> None:
    remark = ""
    while True:
        try:
            with checkout.attempt():
                _attempt(job, checkout, remark)
        except TryAgain as again:
            remark, job.interruption = again.for_the_agent, again.interruption
            job.tell("retry", again.reason)
        except AttemptFailed as failed:
            remark = ""
            fail(job, checkout, failed)
        if job.has_verdict:
            return
        if job.run.has_stopped():
            raise Aborted
        job.logs = new_output_folder(job.run.project, job.task.id)


def _attempt(job: Job, checkout: Checkout, remark: str) -> None:
    run = job.run
    agent = first_ready(run, job.agents, partial(job.tell, "step"))
    checkout.prepare()
    with run.lock:
        job.begin_turn(agent)
        has_earlier_work = job.failures > 0 and bool(checkout.tree.changes())
        brief = write_brief(job, remark, keeps_work=has_earlier_work)
        run.personal_files.note_stashes()
        if run.personal_files.stashes:
            forget_conflicts(checkout.tree.git)  # so that any found after the turn are the agent's
        tick = latest_tick(checkout.tree.project)
        stashes_taken = len(run.personal_files.taken_stashes)
    turn = take_turn(job, checkout.tree.project, brief)
    attempt = _make_candidate(job, checkout, turn, tick, stashes_taken)
    for gate in GATES:
        gate(attempt)
    land(attempt)


def _make_candidate(job: Job, checkout: Checkout, turn: Turn, tick: int, stashes_taken: int) -> Attempt:
    """Separates the agent's own changes from what it did to a person's things."""
    run, git_mistakes = job.run, []
    with run.lock:
        if lost := run.personal_files.put_back():
            raise run.abort("blocked", loss_in_words(lost))
        stashes = run.personal_files.taken_stashes[stashes_taken:] + half_applied_stashes(job, checkout.tree)
    undone = checkout.undo_git_commands()
    run.require_its_branch()
    if undone and undone.obstacle:
        raise run.abort("blocked", undone.obstacle)
    if undone and undone.conflict:
        git_mistakes.append(
            f"The agent moved HEAD, and its work conflicts with the commits in between. See {undone.conflict}."
        )
    if mixed := take_out_stashes(job, checkout.tree, stashes):
        git_mistakes.append(
            f"A person's stash was popped, applied or dropped. It changes {listing(mixed, 5)}, so all changes there "
            "were taken back. Make the subtask's own changes again, and leave the stash alone."
        )
    return Attempt(job, checkout, tick, turn, checkout.candidate(), git_mistakes)
