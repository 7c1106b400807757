"""`note`: what the next agent must know."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from planner.core.backlog.tree import Item
from planner.core.journal.notes import KINDS, PRIORITIES, Note
from planner.core.journal.records import NoteText, Record
from planner.errors import PlannerError, UsageError
from planner.services.arguments import as_list
from planner.services.caller import Caller
from planner.services.load.item_lookup import open_scope
from planner.services.load.plan import LoadedSession, Plan, SessionName
from planner.services.results.history import notes_of
from planner.services.transaction import transaction
from planner.store.project import Location


@dataclass
class Notes:
    action: str  # added, retired or listed
    notes: list[Note]
    warnings: list[str] = field(default_factory=list)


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
        hint = f"Kinds: {', '.join(KINDS)}. Priorities: {', '.join(PRIORITIES)}."
        raise UsageError("That is not a kind and priority of note.", hint)
    if text is None and not retire:
        loaded, about = open_scope(Plan.at(project), item, session)
        return Notes("listed", _listed(loaded, about, with_retired=all), loaded.journal_warnings())
    if text is not None and not text.strip():
        raise UsageError("The note is empty.", "Say what the next agent must know.")
    with transaction(project, Caller(agent, role)) as change:
        loaded, items = change.open_items(as_list(item), session)
        retires = [_find(loaded, typed) for typed in as_list(retire)]
        record = Record("note", retires=retires, items=[about.as_mention() for about in items])
        if text:
            record = record._replace(note=NoteText(text, kind, priority))
        record = change.save(loaded, record)
    touched = [found for found in notes_of(loaded) if found.id in (record.id, *record.retires)]
    return Notes("added" if text else "retired", touched)


def _listed(loaded: LoadedSession, about: Item | None, *, with_retired: bool) -> list[Note]:
    notes = [found for found in notes_of(loaded) if with_retired or not found.retired]
    if about is None:
        return notes
    wanted = {loaded.id_of(inner) for inner in about.walk()}
    return [found for found in notes if wanted.intersection(found.items)]


def _find(loaded: LoadedSession, typed: str) -> str:
    found = [other.id for other in notes_of(loaded) if typed and other.id.startswith(typed)]
    if len(found) != 1:
        raise PlannerError(
            "unknown-note", f"'{typed}' names {len(found)} notes.", "`planner note --list` gives their ids."
        )
    return found[0]
