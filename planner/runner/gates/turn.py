"""The agent's turn came to its end, and there is work to judge."""

from planner.runner.attempt import Attempt
from planner.runner.outcomes import Aborted, AttemptFailed


def turn_has_finished(attempt: Attempt) -> None:
    run, turn, candidate = attempt.job.run, attempt.turn, attempt.candidate
    if turn.trouble:
        raise run.abort("host", f"{run.launcher.name} cannot work just now: {turn.trouble}")
    if turn.unfinished and run.result.stopped == "limit":
        raise Aborted
    faults = list(attempt.mishaps)
    if turn.unfinished:
        faults.append(f"The agent did not finish: {turn.unfinished}.")
    if not (candidate.files.keys() - attempt.job.written_by_checks or candidate.refused or candidate.hidden):
        faults.append("The agent changed no code.")
    if faults and turn.denied:
        faults.append(f"It was denied: {', '.join(turn.denied)}.")
    if faults:
        raise AttemptFailed(f"{' '.join(faults)}\n{turn.last_words}".strip())
