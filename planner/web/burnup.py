"""How many subtasks there were, and how many were complete, through each session of a lineage."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from planner.core.backlog.ids import SUBTASK
from planner.core.backlog.progress import Progress, measure
from planner.core.backlog.status import COMPLETE, OBSOLETE, PLANNED, read_status
from planner.core.backlog.tree import Json
from planner.errors import SessionFileError
from planner.services.loading.plan import LoadedSession
from planner.store.journal import read_records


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
            own = loaded if name == session.name else LoadedSession(plan, plan.sessions[name], remember=False)
        except SessionFileError as error:
            warnings.append(error.message)
            holders[name] = earlier
            continue
        if not own.session.is_foreign:
            carried = _carried(loaded, name)
            earlier = {held: progress for held, progress in earlier.items() if held not in carried}
        base = Count(sum(held.complete for held in earlier.values()), sum(held.total for held in earlier.values()))
        before = next((stretches[parent].counts[-1] for parent in parents if parent in stretches), None)
        stretches[name] = _stretch(own, base, before)
        holders[name] = earlier | {name: measure(own.backlog.subtasks())}
    return list(stretches.values())


def _carried(loaded: LoadedSession, name: str) -> set[str]:
    """The ancestors whose work a delta of planner's holds. One that cannot be read is taken to have passed it on."""
    plan, found = loaded.plan, {name}
    for other in reversed(plan.names):
        try:
            passes_on = other in found and not plan.sessions[other].is_foreign
        except SessionFileError:
            passes_on = True
        if passes_on:
            found.update(plan.lineage.parents[other])
    return found


def _stretch(loaded: LoadedSession, base: Count, before: Count | None) -> SessionCounts:
    session, now = loaded.session, measure(loaded.backlog.subtasks())
    # Another tool's journal begins where planner first wrote to it, which says nothing of the work before.
    counts = [] if session.is_foreign else list(_replay(read_records(session)))
    is_timed = bool(counts)
    counts = counts or [Count(0 if session.is_foreign else now.complete, now.total)]
    # tasks.json has the last word, as it may have been edited outside.
    counts.append(Count(now.complete, now.total, counts[-1].time))
    counts = [Count(base.done + count.done, base.scope + count.scope, count.time) for count in counts]
    date = "" if session.is_foreign else str(session.metadata.get("created", ""))[:10]
    return SessionCounts(session.label(loaded.plan.names), date, counts, is_timed, before)


def _replay(records: list[Json]) -> Iterator[Count]:
    live: set[str] = set()
    done: set[str] = set()
    time = 0.0

    def note(name: str, stored: str | None) -> None:
        status = read_status(stored or OBSOLETE)
        if name.count(".") == SUBTASK:
            (live.discard if status == OBSOLETE else live.add)(name)
            (done.add if status == COMPLETE else done.discard)(name)

    for record in records:
        if "baseline" in record:
            live.clear()
            done.clear()
            for entry in record["baseline"]:
                note(entry["item"], entry.get("status", PLANNED))
        elif not record.get("changes"):
            continue
        for change in () if "baseline" in record else record["changes"]:
            if "added" in change:
                note(change["item"], change["added"].get("status", PLANNED))
            elif "removed" in change:
                note(change["item"], None)
            elif change.get("field") == "status":
                note(change["item"], change["to"])
            elif change.get("field") == "id" and change["from"] in live:
                note(change["to"], COMPLETE if change["from"] in done else PLANNED)
                note(change["from"], None)
        time = max(time, _seconds(record["time"]))
        yield Count(len(done), len(live), time)


def _seconds(time: str) -> float:
    try:
        return datetime.fromisoformat(time).timestamp()
    except ValueError:  # a line that was edited by hand
        return 0
