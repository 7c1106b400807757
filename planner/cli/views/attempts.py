"""The view of a subtask's attempts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from planner.cli.screen import Lines, block, line

if TYPE_CHECKING:
    from planner.services.results.attempts import AttemptView

_LISTED = 10
_STYLES = {"landed": "green", "failed": "red"}


def attempt_lines(attempts: Sequence["AttemptView"]) -> Lines:
    if len(attempts) > _LISTED:
        yield f"  … {len(attempts) - _LISTED:,} earlier ones, which --json has"
    for attempt in attempts[-_LISTED:]:
        yield line(
            "  ", (attempt.outcome.capitalize(), _STYLES.get(attempt.outcome, "yellow")), (_about(attempt), "dim")
        )
        if attempt.why_it_failed:
            yield from block(attempt.why_it_failed, "    ")
        if attempt.last_words:
            yield line(("    Its last words:", "dim"))
            yield from block(attempt.last_words, "      ")
        facts = {"It was denied": ", ".join(attempt.denied), "Log": attempt.log}
        if attempt.kept:
            facts["Kept work"] = f"git show {attempt.kept}"
        yield from (line((f"    {name}: ", "dim"), value) for name, value in facts.items() if value)


def _about(attempt: "AttemptView") -> str:
    said = f", begun {attempt.began[:19]}Z"
    if attempt.agent:
        said += f" by the {attempt.agent}"
    if attempt.host:
        said += f" ({attempt.host})"
    if not attempt.counts:
        said += "; it does not count"
    return said
