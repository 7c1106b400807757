"""The journal's records and notes, as results give them."""

from dataclasses import dataclass

from planner.core.backlog.tree import Item, Json
from planner.core.journal.ledger import Ledger
from planner.core.journal.notes import PRIORITIES, Note, read_notes
from planner.services.loading.history import carried_sessions, full_ledger
from planner.services.loading.plan import LoadedSession
from planner.services.results.changes import ItemChange, view_changes
from planner.store.journal import read_records


@dataclass
class Entry:
    id: str
    time: str
    session: str
    op: str
    actor: str
    commit: str | None
    items: list[str]
    changes: list[ItemChange]
    note: str | None
    error: str | None
    step: str | None
    tokens: int | None
    undoes: str | None
    undone: bool


def history_of(loaded: LoadedSession, about: Item | None = None) -> list[Entry]:
    """Oldest first, with each item under the id that it has now."""
    records = [(session.key, record) for session in carried_sessions(loaded) for record in read_records(session)]
    ledger = Ledger([record for _, record in records], loaded.backlog)
    wanted = {loaded.id_of(inner) for inner in about.walk()} if about else None
    entries = (view_record(loaded, ledger, key, record) for key, record in records)
    return [
        entry
        for entry in entries
        if wanted is None or not wanted.isdisjoint([*entry.items, *(change.id for change in entry.changes)])
    ]


def view_record(loaded: LoadedSession, ledger: Ledger, session: str, record: Json) -> Entry:
    def as_now(entry: Json) -> Json:
        item = ledger.memory_for(entry).item
        return entry | {"item": item.id} if item else entry

    return Entry(
        id=record["id"],
        time=record["time"],
        session=session,
        op=record["op"],
        actor=record.get("actor", ""),
        commit=record.get("commit"),
        items=[loaded.prefix + as_now(entry)["item"] for entry in record.get("items", ())],
        changes=view_changes([*map(as_now, record.get("changes", ()))], loaded.prefix),
        note=record.get("note", {}).get("text"),
        error=record.get("error"),
        step=record.get("step"),
        tokens=record.get("tokens"),
        undoes=record.get("undoes"),
        undone=record["id"] in ledger.undone,
    )


def notes_of(loaded: LoadedSession) -> list[Note]:
    """By priority, then newest first."""
    notes = read_notes(full_ledger(loaded))[::-1]
    for found in notes:
        found.items = [loaded.prefix + name for name in found.items]
    return sorted(
        notes,
        key=lambda found: PRIORITIES.index(found.priority) if found.priority in PRIORITIES else len(PRIORITIES),
    )
