"""Going on through trouble with a host: with another agent, or after a wait."""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from planner.core.journal.evidence import Review
from planner.hosts.replies import Trouble
from planner.runner.outcomes import Aborted
from planner.runner.processes import Stopped
from planner.runner.results import RunEvent
from planner.runner.retry_schedule import Outage
from planner.runner.review import ReviewerTrouble
from planner.runner.state import RunState
from planner.store.clock import local_time, timestamp
from planner.store.secrets import masked
from planner.store.settings import FALLBACK, REVIEWER

_LOOK_SECONDS = 0.2
_FURTHEST_RESET = 400 * 86400  # a later one is a misreading


def note_turn(run: RunState, agent: str, trouble: Trouble | None) -> None:
    """Stops the run if the agent's trouble will not pass, unless it can do without that agent."""
    now = time.time()
    with run.lock:
        if not trouble:
            run.outages.note_good_turn(agent, now)
            return
        trouble = trouble._replace(reason=" ".join(masked(trouble.reason).split()))
        if trouble.resets_at is not None and not now < trouble.resets_at < now + _FURTHEST_RESET:
            trouble = trouble._replace(resets_at=None)
        run.outages.note_trouble(agent, trouble, now)
    if trouble.is_temporary:
        return
    if agent != FALLBACK:
        raise run.abort("host", _cannot_work(run, agent, trouble))
    run.warn_once(f"{_cannot_work(run, agent, trouble)} The run goes on without it.", FALLBACK)


def first_ready(run: RunState, agents: Sequence[str], tell: Callable[[str], None] = lambda text: None) -> str:
    """The first of these agents that can work. If none can, it waits as `--wait` allows, or else stops the run."""
    while True:
        with run.lock:
            if ready := run.outages.first_ready(agents, time.time()):
                return ready
            outage = run.outages.shortest(agents)
            is_news = outage.wait is None
            if run.has_stopped():
                raise Aborted
            if not run.outages.book_wait(outage, time.time()):
                raise _give_up(run, outage)
            until = outage.until
            said = f"{_cannot_work(run, outage.agent, outage.trouble)} It is tried again at {local_time(until)}."
            run.save_report()
        tell("waiting")
        if is_news:
            run.tell(RunEvent("waiting", said))
            run.notify("waiting", said)
        _sleep_until(run, until)


def review_through_outages(run: RunState, ask: Callable[[], Review], tell: Callable[[str], None]) -> Review:
    """Asks for a review until the reviewer's host can give one. `tell` hears of each step."""
    while True:
        first_ready(run, [REVIEWER], tell)
        tell("review")
        try:
            review = ask()
        except ReviewerTrouble as error:
            note_turn(run, REVIEWER, error.trouble)
        else:
            note_turn(run, REVIEWER, None)
            return review


def _sleep_until(run: RunState, moment: float) -> None:
    """Sleeps by the wall clock, which goes on while a laptop is suspended."""
    while time.time() < moment:
        if run.processes.stop.wait(_LOOK_SECONDS):
            raise Stopped
        if run.has_stopped():
            raise Aborted


def _give_up(run: RunState, outage: Outage) -> Aborted:
    said = [_cannot_work(run, outage.agent, outage.trouble)]
    if resets_at := outage.trouble.resets_at:
        run.result.resets_at = timestamp(datetime.fromtimestamp(resets_at, UTC))
        said.append(f"Its limit resets at {local_time(resets_at)}.")
    if run.limits.wait:
        said.append("That lasts longer than --wait allows.")
    else:
        said.append("With --wait TIME, a run waits for that.")
    return run.abort("host", " ".join(said))


def _cannot_work(run: RunState, agent: str, trouble: Trouble) -> str:
    return f"{run.name_of(agent)} cannot work just now: {trouble.reason.rstrip('.')}."
