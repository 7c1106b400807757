"""A session in memory: its backlog and, once they are asked for, its history and its items' identities."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from planner.core.backlog.changes import changes_to
from planner.core.backlog.order import USUAL_HANDLING, Handling
from planner.core.backlog.status import CLOSED, PLANNED
from planner.core.backlog.tree import Item
from planner.core.protection import HISTORY
from planner.errors import PlannerError, SessionFileError
from planner.store.facts import ItemFacts, SessionFacts, keep_facts, read_facts
from planner.store.session import Session
from planner.store.tasks import read_tasks_file

if TYPE_CHECKING:
    from planner.core.journal.ledger import Ledger
    from planner.core.journal.records import Record
    from planner.services.load.plan import Plan

_STATUS_OPS = (
    "mark",
    "note",
    "attempt",
    "run",
    "review",
)  # they add no item and link none, so the known facts still hold


class LoadedSession:
    def __init__(self, plan: "Plan", session: Session, *, remember: bool = True) -> None:
        """Without `remember`, not even a cache is written."""
        self.plan, self.session, self.remembers = plan, session, remember
        self.metadata = session.metadata  # refuses a damaged session.json, or a newer format
        self.tasks = read_tasks_file(session, remember=remember)
        self.backlog = self.tasks.backlog
        self.is_current = plan.lineage.heads == [session.key]
        if not self.is_current:
            self.backlog.session_label = session.label(plan.names)
        self.unpublished: list[Record] = []
        self._facts: dict[Item, ItemFacts] | None = None
        self._vanished: Sequence[str] = ()

    @property
    def label(self) -> str:
        """`003`, or `003/bugfix/001`."""
        return self.session.label(self.plan.names)

    def id_of(self, item: Item) -> str:
        """The id as it is printed, which every command takes."""
        return self.backlog.full_id(item.id)

    @property
    def has_open_work(self) -> bool:
        return any(item.status not in CLOSED for item in self.backlog.subtasks())

    def require_writable(self) -> None:
        owner = self.session.owner
        if self.is_current or (owner and (self.has_open_work or self.plan.lineage.heads == [owner.name])):
            return
        message = f"Session {self.label} is read-only: {self.plan.current.name} has followed it."
        raise PlannerError(
            "read-only-session", message, "Name the item without a session to change it in the current one."
        )

    @property
    def records(self) -> list["Record"]:
        from planner.core.journal.records import in_causal_order

        on_disk = self.session.journal.records
        return in_causal_order(on_disk + self.unpublished) if self.unpublished else on_disk

    @cached_property
    def carried_sessions(self) -> list[Session]:
        return self.plan.carried_sessions(self.session)

    @cached_property
    def own_ledger(self) -> "Ledger":
        """The replay of this session's journal alone, which is enough for its links."""
        from planner.core.journal.ledger import Ledger

        return Ledger({self.session.key: self.records}, self.backlog)

    @cached_property
    def ledger(self) -> "Ledger":
        """The replay of this session's journal, after those of the sessions that it carries on."""
        from planner.core.journal.ledger import Ledger

        earlier = {session.key: session.journal.records for session in self.carried_sessions[:-1]}
        return Ledger(earlier | {self.session.key: self.records}, self.backlog) if earlier else self.own_ledger

    def journal_warnings(self) -> list[str]:
        """For a result that was read from the ledger, and so lacks what a damaged line held."""
        warnings = []
        for session in self.carried_sessions:
            try:
                session.journal.require_readable()
            except SessionFileError as error:
                warnings.append(f"{error.message} {error.hint}")
        return warnings

    def identify(self) -> dict[Item, ItemFacts]:
        """Give each item its identity, and return what else the journal says that a quick command needs."""
        if self._facts is None:
            found = None if self.unpublished else read_facts(self.session, self.tasks.seal)
            if found is None:
                identities = zip(self.backlog.walk(), self.ledger.identities(self.backlog), strict=True)
                items = [ItemFacts(own, self.ledger.of(item).handling) for item, own in identities]
                found = SessionFacts(items, self._find_vanished())
                if self.remembers and not self.unpublished:
                    keep_facts(self.session, self.tasks.seal, found)
            self._facts = dict(zip(self.backlog.walk(), found.items, strict=True))
            self._vanished = found.vanished
            for item, facts in self._facts.items():
                item.identity = facts.identities[0]
        return self._facts

    def _find_vanished(self) -> list[str]:
        own = (history for history in self.ledger.histories if history.introduced_in == self.session.key)
        return [history.id for history in own if not history.item and (history.present or history.lost)]

    @property
    def vanished(self) -> Sequence[str]:
        """The ids of the items that the journal has and tasks.json lacks, unless that was accepted."""
        if self.unpublished or self.session.has(HISTORY):
            self.identify()
        return self._vanished

    def handling(self) -> dict[Item, Handling]:
        """For the subtasks of which anything was said. Another tool can free held work too, by giving it a status."""
        if not self.unpublished and not self.session.has(HISTORY):
            return {}
        said = {item: facts.handling for item, facts in self.identify().items() if facts.handling != USUAL_HANDLING}
        manual = {item.id for item, handling in said.items() if handling.is_manual}
        for item, handling in said.items():
            if handling.follows in manual:
                said[item] = handling._replace(is_manual=True)
        return {item: handling if item.status == PLANNED else handling.freed() for item, handling in said.items()}

    def take_in(self, record: "Record") -> None:
        """Count a record that a transaction has made and will publish, so that its later steps see it."""
        self.unpublished.append(record)
        only_sets_statuses = record.op in _STATUS_OPS and not any(map(_catches_up, self.unpublished))
        loaded_ledgers = {name: vars(self)[name] for name in ("own_ledger", "ledger") if name in vars(self)}
        if only_sets_statuses:
            for ledger in set(loaded_ledgers.values()):
                ledger.append(record)
        else:
            for name in loaded_ledgers:
                delattr(self, name)
        if self._facts is None or record.handling or not only_sets_statuses:
            self._facts = None
            return
        for change in changes_to("status", record.changes):
            item = self.backlog.items[change.item.id]
            self._facts[item] = self._facts[item]._replace(handling=self._facts[item].handling.freed())

    def note_published(self) -> None:
        """Brings it in line with a write, and keeps its facts so that the next quick command is quick."""
        facts = SessionFacts(list(self.identify().values()), self._vanished)
        self.session.journal.note_appended(self.unpublished)
        self.unpublished = []
        keep_facts(self.session, self.tasks.seal, facts)


def _catches_up(record: "Record") -> bool:
    """Whether it brings the journal up to a tasks.json that planner did not write."""
    return record.is_from_outside or record.begins_journal
