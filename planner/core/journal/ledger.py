"""The one replay of the journal. Whatever is known of the past is read from its result."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from planner.core.backlog.changes import BacklogChange, FieldChange, Mention, Placement, is_roll_up
from planner.core.backlog.ids import ItemRef
from planner.core.backlog.status import CLOSED, COMPLETE, OBSOLETE, PLANNED, read_status
from planner.core.backlog.tree import Backlog, Item
from planner.core.journal.history import ItemHistory
from planner.core.journal.identity import (
    creates_items,
    identity_from_record,
    identity_in_foreign_session,
    identity_in_session,
)
from planner.core.journal.item_directory import ItemDirectory
from planner.core.journal.links import ItemState
from planner.core.journal.proof import DISPROVED, PROVED
from planner.core.journal.records import OUTSIDE, REREAD, START, Alias, Record


class Tally(NamedTuple):
    """How many subtasks there were after a record, and how many of them were Complete."""

    complete: int
    total: int
    time: str


class ReplayedRecord(NamedTuple):
    record: Record
    session: str
    items: list[ItemHistory]  # one for each of the record's `items`
    changed: list[ItemHistory | None]  # and for each of its `changes`

    @property
    def known_changes(self) -> list[tuple[BacklogChange, ItemHistory]]:
        """Each change with its item's history, but for those whose item only an earlier session would know."""
        pairs = zip(self.record.changes, self.changed, strict=True)
        return [(change, history) for change, history in pairs if history]


class Ledger:
    """Replays journals, and gives each item its `ItemHistory`."""

    def __init__(self, journals: Mapping[str, Sequence[Record]], backlog: Backlog) -> None:
        """`journals` are by session key, each in order. The last is the session of `backlog`."""
        self._directory = ItemDirectory()
        self._session = ""
        self._has_journal = False
        self._statuses: Counter[str] = Counter()
        self.histories = self._directory.histories
        self.undone = {record.undoes for records in journals.values() for record in records if record.undoes}
        self.replayed: list[ReplayedRecord] = []
        self.tallies: list[Tally] = []
        self.rollbacks: set[str] = set()  # outside edits that put back an earlier version of the file
        self._outdated_seals: set[str | None] = set()
        self._evidence: dict[str, tuple[Record, list[ItemHistory]]] = {}  # by the record's id
        for session, records in journals.items():
            self._session = session
            self._has_journal = bool(records)
            for record in records:
                self._replay(record)
        self._by_item = self._directory.attach(backlog)

    def append(self, record: Record) -> None:
        """Replays a newer record of the last session. It may not add, remove or rename an item, or undo anything."""
        self._replay(record)

    def of(self, item: Item) -> ItemHistory:
        """An item's history. If the journal has not seen it, that is empty, with the identity that it will get."""
        if history := self._by_item.get(item):
            return history
        derive = identity_in_session if self._has_journal else identity_in_foreign_session
        return ItemHistory(item.id, item.title, [derive(self._session, item.as_mention())])

    def find(self, mention: Mention) -> ItemHistory | None:
        return self._directory.exact(mention)

    def identities(self, backlog: Backlog) -> list[list[str]]:
        """For each item in order: its own identity, then those of the items that a merge made one with it."""
        found = {item: list(self.of(item).identities) for item in backlog.walk()}
        for history in self.histories:
            if history.item and history is not self._by_item[history.item]:
                found[history.item] += history.identities
        return list(found.values())

    def is_in_effect(self, record: Record) -> bool:
        """Whether a record counts. One that was undone and its undo cancel out, but for their changes."""
        return record.id not in self.undone and not record.undoes

    def _replay(self, record: Record) -> None:
        for alias in record.aliases:
            self._join(alias)
        changed = [self._replay_change(change, record) for change in record.changes]
        if record.op == OUTSIDE and record.after in self._outdated_seals:
            self._note_rollback(record, changed)
        elif record.before and self._is_own_change(record):
            self._outdated_seals.add(record.before)
        for state in record.baseline or ():
            self._begin_with(state, record)
        named = [self._resolve(mention) for mention in record.items]
        if self.is_in_effect(record):
            self._replay_details(record, named)
        self.replayed.append(ReplayedRecord(record, self._session, named, changed))
        if record.changes or record.begins_journal:
            total = self._statuses.total() - self._statuses[OBSOLETE]
            self.tallies.append(Tally(self._statuses[COMPLETE], total, record.time))

    def _is_own_change(self, record: Record) -> bool:
        """Whether planner changed the backlog with this record, and that was not undone."""
        if not record.changes or record.is_from_outside:
            return False
        return self.is_in_effect(record)

    def _note_rollback(self, record: Record, changed: list[ItemHistory | None]) -> None:
        """Putting back an earlier version of the file sets back every item that it changes, unless it finishes it."""
        self.rollbacks.add(record.id)
        for change, history in zip(record.changes, changed, strict=True):
            finishes = isinstance(change, FieldChange) and change.new == COMPLETE
            if finishes or is_roll_up(change):
                continue
            if history and history.present:
                history.set_back = record

    def _replay_details(self, record: Record, named: list[ItemHistory]) -> None:
        """Takes in all that a record says besides its changes to the backlog."""
        for state in record.links:
            self._resolve(state.item).link = state.link
        for change in record.handling:
            self._resolve(change.item).note_handling(change, record)
        for check in record.checks:
            self._resolve(check.item).note_check(check)
        if checked := record.checked:
            for history in map(self._resolve, checked.passed):
                history.proof, history.proof_trees = PROVED, checked.trees
                history.passed_by = [*history.passed_by, record]
            for history in map(self._resolve, checked.failed):
                history.proof, history.proof_trees = DISPROVED, checked.trees
        for history in named:
            history.note_details(record)
        if record.tested or record.review:
            self._evidence[record.id] = record, named
        for record_id in record.keeps:
            if record_id in self._evidence:
                earlier, about = self._evidence[record_id]
                for history in about:
                    history.note_evidence(earlier)
        if record.accepts_edits:
            for history in self.histories:
                history.lost = history.set_back = None

    def _resolve(self, mention: Mention) -> ItemHistory:
        """The history that a mention means. An item that no record has named yet gets a new one."""
        history = self._directory.nearest(mention)
        if history is None:
            return self._directory.create(mention, self._identity_of(mention))
        if not self._directory.named(mention):
            self._directory.rename(history, mention)
        self._directory.add_identity(history, mention.identity)
        return history

    def _identity_of(self, mention: Mention) -> str:
        return mention.identity or identity_in_session(self._session, mention)

    def _join(self, alias: Alias) -> None:
        was, now = self._directory.exact(alias.was), self._directory.exact(alias.item)
        if not was:
            return
        if now and now is not was:
            now.merge_in(was)
        else:
            self._directory.rename(was, alias.item)

    def _begin_with(self, state: ItemState, record: Record) -> None:
        mention = state.item
        derive = identity_in_session if record.op == START else identity_in_foreign_session
        identity = mention.identity or derive(self._session, mention)
        history = self._directory.by_identity.get(identity)
        if history is None:
            history = self._carried_on(mention)
            if history is None:
                history = self._directory.create(mention, identity)
            elif _was_drafted_by(record, mention):
                self._directory.add_identity(history, identity)  # another branch drafted it too
        self._introduce(history, mention, record)
        self._place(history, present=True, status=state.status or PLANNED)
        history.link = state.link
        history.set_back = None

    def _carried_on(self, mention: Mention) -> ItemHistory | None:
        """The history that an item of a baseline continues. An older baseline names it only by id and title."""
        history = self._directory.named(mention)
        if history is None or _was_removed_on_purpose(history):
            return None
        if mention.identity and history.introduced_in not in ("", self._session):
            return None
        return history

    def _introduce(self, history: ItemHistory, mention: Mention, record: Record) -> None:
        self._directory.rename(history, mention)
        history.introduced_by, history.introduced_in = record.id, self._session
        history.lost = None

    def _replay_change(self, change: BacklogChange, record: Record) -> ItemHistory | None:
        if isinstance(change, Placement) and not change.is_added:
            history = self._resolve(change.item)
            self._place(history, present=False, status=history.status)
            history.lost = record if record.is_from_outside else None
            history.removed_by, history.removed_as = record, change
            return history
        if isinstance(change, Placement):
            history = self._replay_addition(change, record)
        elif change.field in ("id", "title"):
            history = self._replay_renaming(change)
        elif record.begins_journal and not self._directory.exact(change.item):
            return None  # the session is being read without its parents, which would know the item
        else:
            history = self._resolve(change.item)
            if change.field == "status":
                self._replay_status(history, change, record)
            elif change.field in ("context_scope", "description") and isinstance(change.new, str):
                history.last_text = change.new
        is_drafting = record.begins_journal or record.op == REREAD
        if self.is_in_effect(record) and not is_drafting:
            history.touched = True
        return history

    def _replay_addition(self, change: Placement, record: Record) -> ItemHistory:
        mention = change.item
        text = change.wording[1]
        history = self._directory.exact(mention)
        if creates_items(record):
            identity = identity_from_record(record, mention)
            # An id that is still taken means that another branch added it too.
            if history and (not history.present or history.first_text != text):
                history = None
        else:
            identity = self._identity_of(mention)
        if history is None:
            history = self._directory.create(mention, identity)
        elif creates_items(record):
            self._directory.add_identity(history, identity)
        self._introduce(history, mention, record)
        history.first_text = history.last_text = text
        history.parent = self._directory.at(change.parent)
        history.added_under = history.parent.title if history.parent else ""
        self._place(history, present=True, status=change.node.get("status", PLANNED))
        return history

    def _replay_renaming(self, change: FieldChange) -> ItemHistory:
        before = change.item_before
        history = self._directory.exact(before) or self._directory.exact(change.item)
        if history is None:
            history = self._directory.create(before, self._identity_of(before))
        elif not self._directory.named(before):
            self._directory.rename(history, before)
        self._directory.rename(history, change.item)
        return history

    def _replay_status(self, history: ItemHistory, change: FieldChange, record: Record) -> None:
        before, after = read_status(change.old), read_status(change.new)
        self._place(history, present=history.present, status=change.new)
        history.set_back = None
        if record.is_from_outside and _reopens_finished_work(change):
            history.set_back = record
        if self.is_in_effect(record):
            history.note_status(before, after, record)
            if record.op not in (START, REREAD):  # a hold outlasts its requirement's going and coming back
                history.user_handling = history.user_handling.freed()

    def _place(self, history: ItemHistory, *, present: bool, status: str) -> None:
        if ItemRef(history.id).is_subtask:
            if history.present:
                self._statuses[read_status(history.status)] -= 1
            if present:
                self._statuses[read_status(status)] += 1
        history.present, history.status = present, status


def _reopens_finished_work(change: FieldChange) -> bool:
    if not change.item.is_subtask:
        return False
    return read_status(change.old) == COMPLETE and read_status(change.new) not in CLOSED


def _was_removed_on_purpose(history: ItemHistory) -> bool:
    if history.present or history.lost:
        return False
    return bool(history.introduced_by)


def _was_drafted_by(record: Record, mention: Mention) -> bool:
    return any(ItemRef(phase).contains(ItemRef(mention.id)) for phase in record.drafted)
