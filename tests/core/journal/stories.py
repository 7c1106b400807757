"""A journal written step by step in memory, as commands would write it."""

import copy
from itertools import count

from planner.core.backlog.changes import inverse
from planner.core.backlog.tree import Backlog
from planner.core.journal.apply import apply_changes
from planner.core.journal.difference import since_journal
from planner.core.journal.ledger import Ledger
from planner.core.journal.notes import read_notes
from planner.core.journal.records import NoteText, Record, baseline_of, in_causal_order
from tests.core.backlog.outlines import TASK, leaf, named, outline

_CLOCK = count()


class Story:
    """With `uids=False` it names items only by id and title, as 0.1.0 did."""

    def __init__(self, text="a b", *, uids=True, op="start"):
        self.backlog, self.uids, self.journals = outline(text), uids, {}
        self.begin("001", op)

    @property
    def records(self):
        return list(self.journals.values())[-1]

    @property
    def ledger(self):
        """Replayed afresh, against a backlog that knows no identities."""
        return Ledger(self.journals, self.backlog)

    def begin(self, session, op="start", **keys):
        self.journals[session] = []
        return self.save(op, baseline=baseline_of(self.backlog, {}), **keys)

    def save(self, op, **keys):
        tick = f"{next(_CLOCK):06}"
        record = Record(op, f"r{tick}", tick, **{"changes": self.backlog.unsaved} | keys)
        self.records.append(record)
        self.backlog.unsaved = []
        if self.uids:
            ledger = self.ledger
            for item in self.backlog.walk():
                item.identity = ledger.of(item).identity
        return record

    def set(self, title, field, value, op="mark", **keys):
        item = named(self.backlog, title)
        if field == "id":
            self.backlog.renumber(item, value)
        else:
            self.backlog.set(item, field, value)
        return self.save(op, items=[item.as_mention()] if keys else [], **keys)

    def add(self, title, text=None, op="add", to=TASK):
        parent = self.backlog.items[to]
        self.backlog.add(parent, leaf(self.backlog.next_id(parent), title, text))
        return self.save(op)

    def remove(self, title, op="outside"):
        self.backlog.remove(named(self.backlog, title))
        return self.save(op)

    def undo(self, record):
        assert apply_changes(self.backlog, inverse(record.changes)) == []
        return self.save("undo", undoes=record.id)

    def note(self, title, text="Noted"):
        return self.save("note", note=NoteText(text), items=[named(self.backlog, title).as_mention()])

    def by_hand(self, text):
        """Replace the backlog with this outline, and tell the journal nothing."""
        self.backlog = outline(text)

    def catch_up(self):
        return self.save("outside", changes=since_journal(self.ledger, self.backlog, None))

    def branch(self):
        other = copy.copy(self)
        other.backlog = Backlog(copy.deepcopy(self.backlog.document))
        other.journals = {session: list(records) for session, records in self.journals.items()}
        for item, own in zip(self.backlog.walk(), other.backlog.walk(), strict=True):
            own.identity = item.identity
        return other

    def merge(self, other, text):
        """Unite the journals, as git does. The outline is the merged backlog."""
        for session, records in other.journals.items():
            self.journals[session] = in_causal_order(self.journals.get(session, []) + records)
        self.by_hand(text)

    def history(self, title):
        return self.ledger.of(named(self.backlog, title))

    def identity(self, title):
        return self.history(title).identity

    def identities(self, title):
        found = dict(zip(self.backlog.walk(), self.ledger.identities(self.backlog), strict=True))
        return found[named(self.backlog, title)]

    def notes(self):
        return {note.text: note.items for note in read_notes(self.ledger, self.backlog)}
