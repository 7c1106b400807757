"""A digest in words, which are the same in a terminal and on the page."""

from datetime import timedelta
from typing import TYPE_CHECKING

from planner.core.journal.evidence import evidence_in_words
from planner.core.journal.proof import PROVED

if TYPE_CHECKING:
    from planner.services.digest.run import Digest, Landed

NEED_LABELS = {
    "prd-changed": "Changed",
    "question": "Question",
    "held": "On hold",
    "failed": "Failed",
    "broken": "Broken",
    "unmet": "Not met",
    "unclear": "For a person to judge",
    "unchecked": "Unchecked",
    "existing": "Said to exist already",
    "proposed": "Proposed by an agent",
    "manual": "For a person to do",
}
RUN_AGAIN = "the same `planner run` again, to carry on"


def state_in_words(digest: "Digest") -> str:
    """The end of a sentence that begins with "The run"."""
    reason = digest.reason.partition("\n")[0]
    return {
        "running": f"is at work. {reason}".rstrip(),
        "waiting": f"is waiting for a host: {reason}",
        "died": "was killed, or its machine went down. The next run clears up after it.",
        "stopped": f"stopped ({digest.stopped}): {reason}",
    }[digest.state]


def details_of_the_stop(digest: "Digest") -> str:
    """What follows the first line of the reason, such as a check's output."""
    return digest.reason.partition("\n")[2]


def tally_in_words(digest: "Digest") -> str:
    return f"{len(digest.landed):,} landed, {len(digest.needs):,} for a person, {len(digest.left):,} left for agents"


def landed_in_words(landed: "Landed") -> str:
    said = []
    if landed.state != PROVED:
        said.append("not proved")
    if landed.evidence:
        said.append(evidence_in_words(landed.evidence))
    if landed.tests:
        noun = "test" if len(landed.tests) == 1 else "tests"
        said.append(f"it brought {len(landed.tests):,} {noun}")
    if landed.agent == "fallback":
        said.append("made by the fallback")
    if landed.commit:
        said.append(f"commit {landed.commit[:10]}")
    return "; ".join(said)


def duration_in_words(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def command_after(digest: "Digest") -> str:
    if digest.state in ("running", "waiting"):
        return "planner board"
    if digest.needs:
        has_run_out_of_work = digest.stopped in ("done", "blocked")
        if has_run_out_of_work or digest.needs[0].kind == "prd-changed":
            return digest.needs[0].command
    if digest.state == "died" or digest.left or digest.needs:
        return RUN_AGAIN
    return "planner trace"
