"""An item's history, in words."""

from collections.abc import Iterator
from typing import NamedTuple

from planner.core.backlog.changes import Mention
from planner.core.backlog.nodes import shorten
from planner.core.journal.records import ATTEMPT, OUTSIDE, RUN, START, Record
from planner.services.load.plan import LoadedSession
from planner.services.results.changes import ItemChange
from planner.services.results.history import history_of

_LONGEST_VALUE = 80
_OPS = {ATTEMPT: "an attempt began", START: "a new session", OUTSIDE: "an edit outside planner"}


class Event(NamedTuple):
    time: str
    actor: str
    said: str
    remark: str | None  # an error


def _change_in_words(change: ItemChange) -> str:
    if change.field is None:
        return change.kind
    if change.field in ("context_scope", "description"):
        return "its scope was rewritten"
    values = f"{shorten(str(change.old), _LONGEST_VALUE)} → {shorten(str(change.new), _LONGEST_VALUE)}"
    return values if change.field == "status" else f"{change.field} {values}"


def events_of(loaded: LoadedSession) -> dict[str, list[Event]]:
    """For each id, newest first."""
    events: dict[str, list[Event]] = {}
    for entry, replayed in zip(reversed(history_of(loaded)), reversed(loaded.ledger.replayed), strict=True):
        record = replayed.record
        said: dict[str, list[str]] = {name: _remarks(record) for name in entry.items}
        for change in entry.changes:
            said.setdefault(change.id, []).append(_change_in_words(change))
        for mention, words in _other_changes(record):
            history = loaded.ledger.find(mention)
            said.setdefault(loaded.backlog.full_id(history.id if history else mention.id), []).append(words)
        for name, parts in said.items():
            words = _OPS.get(entry.op, entry.op)
            if parts:
                words += f": {'; '.join(parts)}"
            if entry.undone:
                words += " (undone)"
            error = entry.error if name in entry.items else None
            events.setdefault(name, []).append(Event(entry.time, entry.actor, words, error))
    return events


def _remarks(record: Record) -> list[str]:
    said = []
    if record.op == RUN and record.error:
        said.append("the attempt failed")
    if record.step:
        said.append(f"step {record.step}")
    if record.note and record.op != "note":
        said.append("with a note")
    return said


def _other_changes(record: Record) -> Iterator[tuple[Mention, str]]:
    for change in record.handling:
        if change.priority:
            yield change.item, f"priority {change.priority}"
        if change.manual is not None:
            yield change.item, "kept for a person" if change.manual else "open to agents again"
        if change.hold is not None:
            yield change.item, f"put on hold as {change.hold}" if change.hold else "no longer on hold"
    for check in record.checks:
        yield check.item, f"check {'removed' if check.is_removed else 'added'}: {check.command}"
    if record.checked:
        yield from ((item, "its checks passed") for item in record.checked.passed)
        yield from ((item, "its checks failed") for item in record.checked.failed)
