"""`log`: who changed what, and when."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from planner.errors import PlannerError, SessionFileError, UsageError
from planner.services.digest.run import Digest, digest_of
from planner.services.load.item_lookup import open_scope
from planner.services.load.plan import LoadedSession, Plan, SessionName
from planner.services.results.history import Entry, history_of
from planner.store.clock import timestamp
from planner.store.local.run_report import read_report
from planner.store.project import Location

_AGE = re.compile(r"([0-9.]+) ?([smhdw])[a-z]*(?: ago)?")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@dataclass
class Log:
    entries: list[Entry]  # newest first
    total: int
    warnings: list[str] = field(default_factory=list)
    run: Digest | None = None


def log(
    project: Location | None = None,
    *,
    item: str | None = None,
    actor: str | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: int = 0,
    session: SessionName = None,
    run: bool = False,
) -> Log:
    """The history, newest first, of a session, those it carries on and their bugfixes. A `limit` of 0 means all.

    With `run`, it gives the digest of the last run in place of that.
    """
    plan = Plan.at(project)
    if run and any((item, actor, since, until, session)):
        raise UsageError("--run gives the whole of the last run, and takes no filter.", "Leave one of them out.")
    if run:
        return Log([], 0, run=_last_run(plan))
    loaded, about = open_scope(plan, item, session)
    sources = [loaded] if about else _with_bugfixes(loaded)
    entries = [entry for source in sources for entry in history_of(source, about)]
    positions = {entry.record.id: entry.record.position for source in sources for entry in source.ledger.replayed}
    if since:
        earliest = _moment(since)
        entries = [entry for entry in entries if entry.time >= earliest]
    if until:
        latest = _moment(until, end_of_day=True)
        entries = [entry for entry in entries if entry.time <= latest]
    if actor is not None:
        entries = [entry for entry in entries if entry.actor == actor]
    entries.sort(key=lambda entry: positions[entry.id], reverse=True)
    return Log(entries[: limit or None], len(entries), loaded.journal_warnings())


def _last_run(plan: Plan) -> Digest:
    plan.require_sessions()
    report = read_report(plan.project)
    if not report:
        hint = "`planner run` starts one, and `planner log` has what was done elsewhere."
        raise PlannerError("no-run", "This checkout has no record of a run.", hint)
    return digest_of(plan, report)


def _with_bugfixes(loaded: LoadedSession) -> list[LoadedSession]:
    sources = [loaded]
    for bugfix in (inner for session in loaded.carried_sessions for inner in session.bugfixes):
        try:
            sources.append(loaded.plan.open(bugfix))
        except SessionFileError:
            continue
    return sources


def _moment(typed: str, *, end_of_day: bool = False) -> str:
    """The timestamp for a date, a time or an age. A time with no zone is in UTC."""
    try:
        if ago := _AGE.fullmatch(typed.strip().lower().replace("mo", "?")):  # months must not pass for minutes
            return timestamp(datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: float(ago[1])}))
        moment = datetime.fromisoformat(typed.strip())
        if end_of_day and len(typed.strip()) <= len("2026-01-31"):
            moment += timedelta(days=1, microseconds=-1)
        return timestamp(moment.replace(tzinfo=moment.tzinfo or UTC))
    except (ValueError, OverflowError):
        hint = "Give 2026-01-31, 2026-01-31T14:00 (UTC), or an age such as 90m, 2h or 3d."
        raise UsageError(f"'{typed}' is not a time.", hint) from None
