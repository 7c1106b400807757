"""Notes, which ride on the journal's records and so outlive every delta."""

from dataclasses import dataclass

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


def read_notes(ledger: Ledger) -> list[Note]:
    """Oldest first."""
    live = [record for record in ledger.records if record["id"] not in ledger.undone]
    retired = {note_id for record in live for note_id in record.get("retires", ())}
    notes = []
    for record in live:
        if note := record.get("note"):
            memories = map(ledger.memory_for, record.get("items", ()))
            items = [memory.item.id if memory.item else f"{memory.id} (removed)" for memory in memories]
            kind, priority = note.get("kind", "context"), note.get("priority", "normal")
            notes.append(
                Note(
                    record["id"],
                    note["text"],
                    kind,
                    priority,
                    items,
                    record.get("actor", ""),
                    record["time"],
                    record["id"] in retired,
                )
            )
    return notes
