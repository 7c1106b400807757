"""The journal's records and notes, as results give them."""

from dataclasses import dataclass

from planner.core.backlog.changes import Mention
from planner.core.backlog.tree import Item
from planner.core.journal.history import ItemHistory
from planner.core.journal.ledger import ReplayedRecord
from planner.core.journal.notes import PRIORITIES, Note, read_notes
from planner.services.load.plan import LoadedSession
from planner.services.results.changes import ItemChange, view_change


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
    replayed = loaded.ledger.replayed
    if about:
        wanted = set(about.walk())
        replayed = [entry for entry in replayed if _concerns(entry, wanted)]
    return [_view_record(loaded, entry) for entry in replayed]


def recent_history(loaded: LoadedSession, count: int) -> list[Entry]:
    """Newest first."""
    return [_view_record(loaded, entry) for entry in reversed(loaded.ledger.replayed[-count:])]


def _concerns(entry: ReplayedRecord, items: set[Item]) -> bool:
    return any(history and history.item in items for history in (*entry.items, *entry.changed))


def _view_record(loaded: LoadedSession, entry: ReplayedRecord) -> Entry:
    def id_now(mention: Mention, history: ItemHistory | None) -> str:
        if history and history.item:
            return loaded.id_of(history.item)
        return loaded.backlog.full_id(mention.id)

    record = entry.record
    return Entry(
        id=record.id,
        time=record.time,
        session=entry.session,
        op=record.op,
        actor=record.actor,
        commit=record.commit,
        items=[id_now(mention, history) for mention, history in zip(record.items, entry.items, strict=True)],
        changes=[
            view_change(change, id_now(change.item, history))
            for change, history in zip(record.changes, entry.changed, strict=True)
        ],
        note=record.note.text if record.note else None,
        error=record.error,
        step=record.step,
        tokens=record.tokens,
        undoes=record.undoes,
        undone=record.id in loaded.ledger.undone,
    )


def notes_of(loaded: LoadedSession) -> list[Note]:
    """By priority, then newest first."""
    ranks = {priority: rank for rank, priority in enumerate(PRIORITIES)}
    newest_first = reversed(read_notes(loaded.ledger, loaded.backlog))
    return sorted(newest_first, key=lambda note: ranks.get(note.priority, len(ranks)))
