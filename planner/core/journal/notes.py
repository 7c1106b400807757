"""Notes, which ride on the journal's records and so outlive every delta."""

from dataclasses import dataclass

from planner.core.backlog.tree import Backlog
from planner.core.journal.history import ItemHistory
from planner.core.journal.ledger import Ledger

KINDS = ("decision", "context", "checkpoint")
PRIORITIES = ("critical", "high", "normal")


@dataclass
class Note:
    id: str
    text: str
    kind: str
    priority: str
    items: list[str]
    actor: str
    time: str
    retired: bool


def read_notes(ledger: Ledger, backlog: Backlog) -> list[Note]:
    """The notes that were not undone, oldest first, with each item under the id that it has now."""
    entries = [entry for entry in ledger.replayed if entry.record.id not in ledger.undone]
    retired = {note_id for entry in entries for note_id in entry.record.retires}
    return [
        Note(
            id=record.id,
            text=record.note.text,
            kind=record.note.kind,
            priority=record.note.priority,
            items=[_current_name(history, backlog) for history in items],
            actor=record.actor,
            time=record.time,
            retired=record.id in retired,
        )
        for record, _, items, _ in entries
        if record.note
    ]


def _current_name(history: ItemHistory, backlog: Backlog) -> str:
    if history.item:
        return backlog.full_id(history.item.id)
    return f"{backlog.full_id(history.id)} (removed)"
