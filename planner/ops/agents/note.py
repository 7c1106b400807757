"""`note`: what the next agent must know."""

from collections.abc import Sequence
from dataclasses import dataclass

from planner.core.journal.notes import KINDS, PRIORITIES, Note
from planner.errors import PlannerError, UsageError
from planner.services.caller import Caller
from planner.services.loading.plan import LoadedSession, Plan, SessionName
from planner.services.results.history import notes_of
from planner.services.transaction import locked_plan, open_to_change, save
from planner.store.project import Location


@dataclass
class Notes:
    action: str  # added, retired or listed
    notes: list[Note]


def note(
    text: str | None = None,
    project: Location | None = None,
    *,
    kind: str = "context",
    priority: str = "normal",
    item: str | None = None,
    retire: Sequence[str] = (),
    all: bool = False,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
) -> Notes:
    """Add a note, retire some by id, or with neither list them. A note outlives every delta until it is retired."""
    if kind not in KINDS or priority not in PRIORITIES:
        raise UsageError(
            "That is not a kind and priority of note.",
            f"Kinds: {', '.join(KINDS)}. Priorities: {', '.join(PRIORITIES)}.",
        )
    if text is None and not retire:
        plan = Plan.at(project)
        loaded, about = plan.open_item(item, session) if item else (plan.open(session), None)
        wanted = {loaded.id_of(inner) for inner in about.walk()} if about else set()
        return Notes(
            "listed",
            [
                found
                for found in notes_of(loaded)
                if (all or not found.retired) and (not about or wanted.intersection(found.items))
            ],
        )
    if text is not None and not text.strip():
        raise UsageError("The note is empty.", "Say what the next agent must know.")
    caller = Caller(agent, role)
    with locked_plan(project, caller) as plan:
        loaded, items = open_to_change(plan, item, session)
        retired = [_find(loaded, typed) for typed in ([retire] if isinstance(retire, str) else retire)]
        details = {
            "note": text and {"text": text, "kind": kind, "priority": priority},
            "retires": retired,
            "items": [about.mention() for about in items],
        }
        record = save(loaded, "note", caller, {key: value for key, value in details.items() if value})
    return Notes(
        "added" if text else "retired", [found for found in notes_of(loaded) if found.id in (record["id"], *retired)]
    )


def _find(loaded: LoadedSession, typed: str) -> str:
    found = [other.id for other in notes_of(loaded) if typed and other.id.startswith(typed)]
    if len(found) != 1:
        raise PlannerError(
            "unknown-note", f"'{typed}' names {len(found)} notes.", "`planner note --list` gives their ids."
        )
    return found[0]
