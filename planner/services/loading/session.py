"""A session in memory: its backlog and, once they are asked for, its history and its items' identities."""

from functools import cached_property
from typing import TYPE_CHECKING

from planner.core.backlog.status import CLOSED
from planner.core.backlog.tree import Item
from planner.errors import PlannerError, SessionFileError
from planner.store.identities import keep_identities, read_identities
from planner.store.session import Session
from planner.store.tasks import read_tasks_file

if TYPE_CHECKING:
    from planner.core.journal.ledger import Ledger
    from planner.core.journal.records import Record
    from planner.services.loading.plan import Plan


class LoadedSession:
    def __init__(self, plan: "Plan", session: Session, *, remember: bool = True) -> None:
        """Without `remember`, not even a cache is written."""
        self.plan, self.session, self._remember = plan, session, remember
        self.metadata = session.metadata  # refuses a damaged session.json, or a newer format
        self.tasks = read_tasks_file(session, remember=remember)
        self.backlog = self.tasks.backlog
        self.is_current = plan.lineage.heads == [session.key]
        if not self.is_current:
            self.backlog.session_label = session.label(plan.names)
        self.unpublished: list[Record] = []
        self._identities: dict[Item, list[str]] | None = None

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
        from planner.core.journal.records import in_time_order

        on_disk = self.session.journal.records
        return in_time_order(on_disk + self.unpublished) if self.unpublished else on_disk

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

    def identify(self) -> dict[Item, list[str]]:
        """Give each item its identity. Returns those, each followed by any that a merge made one with it."""
        if self._identities is None:
            found = None if self.unpublished else read_identities(self.session, self.tasks.seal)
            if found is None:
                found = self.ledger.identities(self.backlog)
                if self._remember and not self.unpublished:
                    keep_identities(self.session, self.tasks.seal, found)
            self._identities = dict(zip(self.backlog.walk(), found, strict=True))
            for item, identities in self._identities.items():
                item.identity = identities[0]
        return self._identities

    def take_in(self, record: "Record") -> None:
        """Count a record that a transaction has made and will publish, so that its later steps see it."""
        known = self._identities
        self.unpublished.append(record)
        for name in ("own_ledger", "ledger"):
            vars(self).pop(name, None)
        newcomers = [item for item in self.backlog.walk() if item not in (known or ())]
        if known is None or not (newcomers or record.aliases):
            return
        from planner.core.journal.identity import creates_items, identity_from_record

        if record.aliases or not creates_items(record):
            self._identities = None
            return
        for item in newcomers:
            item.identity = identity_from_record(record, item.as_mention())
            known[item] = [item.identity]

    def keep_identities(self) -> None:
        """After a write, for the next command."""
        if self._identities is not None:
            keep_identities(self.session, self.tasks.seal, [self._identities[item] for item in self.backlog.walk()])
