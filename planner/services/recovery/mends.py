"""One file to put right."""

from dataclasses import dataclass

from planner.core.journal.records import Record
from planner.store.session import Session


@dataclass
class FileRepair:
    path: str
    problem: str
    source: str | None = None
    data: bytes | None = None  # None if no sound copy was found
    session: Session | None = None
    record: Record | None = None  # for a tasks.json that the journal does not explain yet


def problem_with(data: bytes | None) -> str:
    if data is None:
        return "missing"
    if not data.strip():
        return "empty"
    return "conflicted" if b"\n<<<<<<< " in b"\n" + data else "damaged"
