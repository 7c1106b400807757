"""The last run, as the overview tells it, and what its agents are doing now."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from markupsafe import escape

from planner.errors import PlannerError
from planner.services.digest import in_words
from planner.services.digest.run import Digest, digest_of, state_of
from planner.services.load.plan import LoadedSession
from planner.services.results.proof import Proofs
from planner.store.local.run_file import Assignment, at_work
from planner.store.local.run_report import read_report
from planner.store.project import Project
from planner.store.secrets import masked

_ACTIVITY = re.compile(r'(<div class="doing" data-agent="([^"]*)">)[^<]*')


@dataclass
class LastRun:
    digest: Digest
    state: str  # in words, after "The run"
    details: str
    tally: str
    landed: list[str]  # what was shown of each of the digest's
    labels: list[str]  # for each of its needs
    duration: str
    next_step: str  # words with a command in backticks; empty if there is nothing to add to its needs


def last_run(
    loaded: LoadedSession, proofs_of: Callable[[LoadedSession], Proofs], warnings: list[str]
) -> LastRun | None:
    """None if this clone has had no run, or if the page is of an earlier session."""
    report = read_report(loaded.plan.project)
    if not report or not loaded.is_current:
        return None
    try:
        digest = digest_of(loaded.plan, report, proofs_of)
    except PlannerError as error:
        warnings.append(f"{error.message} {error.hint}")
        return None
    return LastRun(
        digest=digest,
        state=in_words.state_in_words(digest),
        details=in_words.details_of_the_stop(digest),
        tally=in_words.tally_in_words(digest),
        landed=[in_words.landed_in_words(landed) for landed in digest.landed],
        labels=[in_words.NEED_LABELS[need.kind] for need in digest.needs],
        duration=in_words.duration_in_words(digest.seconds),
        next_step=_next_step(digest),
    )


def _next_step(digest: Digest) -> str:
    command = in_words.command_after(digest)
    if command == in_words.RUN_AGAIN:
        return command
    if digest.needs or digest.state in ("running", "waiting"):
        return ""
    return f"`{command}`"


def run_state(project: Project) -> str:
    """It can change with no file changing: a run can die, and a wait can end."""
    report = read_report(project)
    return state_of(report) if report else ""


def agents_at_work(project: Project) -> list[Assignment]:
    return [] if run_state(project) == "died" else at_work(project)


def with_activity(html: str, agents: list[Assignment]) -> str:
    """Brings what the agents are doing up to date. That changes each second, which is too often to draw the page."""
    doing = {str(escape(task.agent)): str(escape(masked(task.doing))) for task in agents}
    if not doing:
        return html
    return _ACTIVITY.sub(lambda slot: slot[1] + doing.get(slot[2], ""), html)
