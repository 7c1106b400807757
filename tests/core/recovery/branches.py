"""One session on one branch, in memory: its tasks.json, its journal, and a copy of the file after each record."""

import copy
import json
from itertools import count

from planner.core.backlog.changes import inverse
from planner.core.backlog.file import TasksFile
from planner.core.backlog.nodes import parent_node
from planner.core.journal.apply import apply_changes
from planner.core.journal.ledger import Ledger
from planner.core.journal.lines import encode_records
from planner.core.journal.records import Record, baseline_of, in_causal_order
from planner.core.recovery.sources import Copy
from planner.core.recovery.versions import Versions, reread
from tests.core.backlog.outlines import drawn, leaf, named, outline

KEY = "001_0123456789ab"
_CLOCK = count(1)


def record(op, **keys):
    """A record that is later than every one before it."""
    tick = next(_CLOCK)
    return Record(op, id=f"{op}{tick}", time="2026-01-01T00:00:00Z", tick=tick)._replace(**keys)


def lines(records):
    return {own.id: encode_records([own]).strip() for own in records}


def ids(records):
    return [own.id for own in records]


def file_of(backlog, indent=2):
    return TasksFile(json.dumps(backlog.document, indent=indent).encode(), "tasks.json")


class Branch:
    """`Branch("a b | c")` begins with that outline. Each edit changes the backlog, and `save` records them."""

    def __init__(self, text="a b", **needs):
        self.tasks, self.records, self.copies = file_of(outline(text, **needs)), [], []
        self.save("start", baseline=baseline_of(self.backlog, {}))

    @property
    def backlog(self):
        return self.tasks.backlog

    def fork(self):
        other = copy.copy(self)
        other.tasks, other.records, other.copies = reread(self.tasks), list(self.records), list(self.copies)
        other._identify()
        return other

    def with_records_of(self, other):
        return in_causal_order(self.records + other.records)

    def set(self, title, /, **fields):
        item = named(self.backlog, title)
        for field, value in fields.items():
            if field == "id":
                self.backlog.renumber(item, value)
            else:
                self.backlog.set(item, field, value)
        return self

    def needs(self, title, needed):
        return self.set(title, dependencies=[named(self.backlog, name).id for name in needed.split()])

    def add(self, title, to="T1", text=None, position=None, **fields):
        parent = named(self.backlog, to)
        self.backlog.add(parent, leaf(self.backlog.next_id(parent), title, text) | fields, position)
        return self

    def add_task(self, title):
        parent = named(self.backlog, "M")
        self.backlog.add(parent, parent_node(2, title, "", []) | {"id": self.backlog.next_id(parent)})
        return self

    def remove(self, titles):
        for title in titles.split():
            self.backlog.remove(named(self.backlog, title))
        return self

    def save(self, op="edit", **keys):
        self.backlog.roll_up(self.backlog.subtasks())
        before = self.tasks.seal
        changes = copy.deepcopy(self.tasks.store_changes())
        return self._append(record(op, before=before, after=self.tasks.seal, changes=changes, **keys))

    def mark(self, title, status="Complete"):
        return self.set(title, status=status).save("mark")

    def undo(self, undone):
        assert apply_changes(self.backlog, inverse(undone.changes)) == []
        return self.save("undo", undoes=undone.id)

    def by_hand(self, indent=2):
        """Writes the edits to the file, and tells the journal nothing."""
        self.backlog.roll_up(self.backlog.subtasks())
        self.tasks = file_of(self.backlog, indent)
        return self

    def roll_back(self, to):
        """Puts back the file as it was after a record."""
        self.tasks = TasksFile(self.copy_after(to).read(), "tasks.json")
        return self

    def catch_up(self):
        """Records the edits as made by hand, as planner's next write would."""
        edit = Versions(KEY, self.records, lambda key: [self.copies]).outside_edit(self.by_hand().tasks)
        return self._append(record(edit.op, before=edit.before, after=edit.after, changes=edit.changes))

    def copy_after(self, own):
        return next(saved for saved in self.copies if saved.source == own.id)

    def _append(self, new):
        self.records.append(new)
        data = self.tasks.data
        self.copies.append(Copy(new.id, frozenset(ids(self.records)), lambda: data))
        self._identify()
        return new

    def _identify(self):
        ledger = Ledger({KEY: self.records}, self.backlog)
        for item in self.backlog.walk():
            item.identity = ledger.of(item).identity


def shown(backlog):
    """The outline of a backlog, which must be valid and have its parents' statuses stored."""
    assert len(backlog.items) == len(list(backlog.walk()))
    assert all(item.status == item.stored_status for item in backlog.walk() if item.subtasks())
    assert all(item.id.rpartition(".")[0] == item.parent.id for item in backlog.walk() if item.parent)
    return drawn(backlog)


def needed_by(backlog, title):
    return " ".join(backlog.items[name].title for name in named(backlog, title).dependencies)


def numbers(backlog):
    """`a1 b3` for a with the id S1, and then b with S3."""
    return " ".join(f"{item.title}{item.id[-1]}" for item in backlog.subtasks())
