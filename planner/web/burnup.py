"""How many subtasks there were, and how many were complete, through each session of a lineage."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from planner.core.backlog.progress import Progress, measure
from planner.errors import SessionFileError
from planner.services.load.plan import LoadedSession
from planner.store.session import Session


class Count(NamedTuple):
    done: int
    scope: int
    time: float = 0


@dataclass
class SessionCounts:
    """One session's part of the chart."""

    label: str
    date: str
    counts: list[Count]
    is_timed: bool  # without a journal, only the two ends are known
    before: Count | None  # where its first parent ended

    @property
    def scope_change(self) -> int | None:
        return self.counts[0].scope - self.before.scope if self.before else None


def burn_up(loaded: LoadedSession, warnings: list[str]) -> list[SessionCounts]:
    """The session and its ancestors, oldest first. Bugfixes are no part of the PRD's scope, and are left out."""
    plan, session = loaded.plan, loaded.session
    if session.owner:
        return [_stretch(loaded, Count(0, 0), None)]
    stretches: dict[str, SessionCounts] = {}
    # For each session, the backlogs that together hold all the work up to it.
    holders: dict[str, dict[str, Progress]] = {}
    for name in [*plan.lineage.ancestors(session.name), session.name]:
        parents = plan.lineage.parents[name]
        earlier = {held: progress for parent in parents for held, progress in holders[parent].items()}
        try:
            own = loaded if name == session.name else plan.view(plan.sessions[name])
        except SessionFileError as error:
            warnings.append(error.message)
            holders[name] = earlier
            continue
        if not own.session.is_foreign:
            carried = {session.name for session in own.carried_sessions}
            earlier = {held: progress for held, progress in earlier.items() if held not in carried}
        base = Count(sum(held.complete for held in earlier.values()), sum(held.total for held in earlier.values()))
        parents_ends = [stretches[parent].counts[-1] for parent in parents if parent in stretches]
        stretches[name] = _stretch(own, base, parents_ends[0] if parents_ends else None)
        holders[name] = earlier | {name: measure(own.backlog.subtasks())}
    return list(stretches.values())


def _stretch(loaded: LoadedSession, base: Count, before: Count | None) -> SessionCounts:
    session, now = loaded.session, measure(loaded.backlog.subtasks())
    if session.is_foreign:
        # Its journal begins where planner first wrote to it, which says nothing of the work before.
        counts, is_timed, date = [Count(0, now.total)], False, ""
    else:
        recorded = _recorded_counts(loaded)
        counts, is_timed, date = recorded or [Count(now.complete, now.total)], bool(recorded), _date_of(session)
    # tasks.json has the last word, as it may have been edited outside.
    counts.append(Count(now.complete, now.total, counts[-1].time))
    counts = [Count(base.done + count.done, base.scope + count.scope, count.time) for count in counts]
    return SessionCounts(session.label(loaded.plan.names), date, counts, is_timed, before)


def _date_of(session: Session) -> str:
    if session.metadata and session.metadata.created:
        return session.metadata.created[:10]
    return ""


def _recorded_counts(loaded: LoadedSession) -> list[Count]:
    return [
        Count(tally.complete, tally.total, datetime.fromisoformat(tally.time).timestamp())
        for tally in loaded.own_ledger.tallies
    ]
