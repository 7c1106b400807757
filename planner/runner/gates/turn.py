"""The agent's turn came to its end, and there is work to judge."""

from planner.runner.attempt import Attempt
from planner.runner.outcomes import Aborted, AttemptFailed


def turn_has_finished(attempt: Attempt) -> None:
    run, turn = attempt.job.run, attempt.turn
    if turn.trouble:
        raise run.abort("host", f"{run.launcher.name} cannot work just now: {turn.trouble}")
    if turn.unfinished and run.result.stopped == "limit":
        raise Aborted
    faults = list(attempt.mishaps)
    if turn.unfinished:
        faults.append(f"The agent did not finish: {turn.unfinished}.")
    if not attempt.has_work and not attempt.existing:
        faults.append("The agent changed no code.")
    if faults and turn.denied:
        faults.append(f"It was denied: {', '.join(turn.denied)}.")
    if faults:
        raise AttemptFailed(f"{' '.join(faults)}\n{turn.last_words}".strip())
