"""The agent's turn came to its end, and there is work to judge."""

from functools import partial

from planner.runner.attempt import Attempt
from planner.runner.host_trouble import first_ready, note_turn
from planner.runner.outcomes import Aborted, AttemptFailed, Interruption, TryAgain

_CARRY_ON = "A limit or an outage cut off the last turn. Any work that it did is still here, so go on from that."


def turn_has_finished(attempt: Attempt) -> None:
    job, run, turn = attempt.job, attempt.job.run, attempt.turn
    _require_no_trouble(attempt)
    if turn.unfinished and run.result.stopped == "limit":
        raise Aborted
    if attempt.has_work or not turn.unfinished:
        job.agent_has_worked = True
    faults, denied = list(attempt.git_mistakes), ", ".join(turn.reply.denied)
    if turn.unfinished:
        faults.append(f"The agent did not finish: {turn.unfinished}.")
    if not attempt.has_work and not attempt.existing:
        faults.append("The agent changed no code.")
    if faults and denied:
        faults.append(f"It was denied: {denied}.")
    if faults:
        raise AttemptFailed(f"{' '.join(faults)}\n{turn.last_words}".strip())
    if denied:
        run.warn_once(f"The agent for {job.task.id} was denied {denied}, and went on without.", f"denied {denied}")


def _require_no_trouble(attempt: Attempt) -> None:
    job, reply = attempt.job, attempt.turn.reply
    note_turn(job.run, job.turn.agent, reply.trouble)
    if not reply.trouble:
        return
    agent = first_ready(job.run, job.agents, partial(job.tell, "step"))
    reason = "it goes on after the wait"
    if agent != job.turn.agent:
        reason = f"the {agent} takes over, as the {job.turn.agent} cannot work just now"
    raise TryAgain(reason, "\n".join([_CARRY_ON, *attempt.git_mistakes]), Interruption(job.turn.agent, reply))
