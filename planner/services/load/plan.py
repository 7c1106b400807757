"""A plan in memory: its sessions, and the backlog and history of each one that has been opened."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from planner.core.backlog.changes import changes_to
from planner.core.backlog.order import USUAL_HANDLING, Handling
from planner.core.backlog.status import CLOSED, PLANNED
from planner.core.backlog.tree import Item
from planner.core.lineage import Lineage, fork_error, pick, sequence_of, session_name
from planner.core.prd.memo import Memo
from planner.core.protection import BUGFIX, HISTORY, TASKS
from planner.errors import PlannerError, SessionFileError
from planner.store.all_projects import other_plans_hint
from planner.store.journal_cache import ItemFacts, SessionFacts, keep_facts, read_facts
from planner.store.project import Location, Project, find_project
from planner.store.session import Session
from planner.store.tasks import read_tasks_file

if TYPE_CHECKING:
    from planner.core.journal.ledger import Ledger
    from planner.core.journal.links import ItemState
    from planner.core.journal.records import Record

SessionName = int | str | None

# These add no item and link none, so the known facts still hold.
_STATUS_OPS = ("mark", "note", "attempt", "run", "review")


class Plan:
    """A project's sessions. Each is read from disk when it is first opened."""

    def __init__(self, project: Project, *, remember: bool = True) -> None:
        self.project, self.remembers = project, remember
        self.names = project.session_names()
        self.sessions = {name: Session(project, name) for name in self.names}
        self.worked_out: Memo = {}  # what follows from earlier sessions, which never change
        self._loaded: dict[str, LoadedSession] = {}
        self._views: dict[str, LoadedSession] = {}

    @classmethod
    def at(cls, location: Location | None) -> "Plan":
        return cls(find_project(location))

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage({name: _parents(session) for name, session in self.sessions.items()})

    def require_sessions(self) -> None:
        if self.names:
            return
        if (self.project.worktree_state / "used").exists():
            hint = "Run `planner start`, or `planner restore` if plan/ was deleted."
        else:
            hint = other_plans_hint(self.project) or "Run `planner start`."
        raise PlannerError("no-session", f"There is no plan in {self.project.root}.", hint)

    @property
    def current(self) -> Session:
        self.require_sessions()
        if len(self.lineage.heads) > 1:
            raise fork_error(self.lineage.heads)
        return self.sessions[self.lineage.heads[0]]

    def find(self, typed: SessionName) -> Session:
        """The session that `3`, `003_14b9dc2a33c7` or `003/bugfix/001` names; by default, the current one."""
        if typed is None:
            return self.current
        self.require_sessions()
        own, _, bugfix = str(typed).replace("\\", "/").partition(f"/{BUGFIX}/")
        session = self.sessions[pick(self.names, own)]
        if not bugfix:
            return session
        bugfixes = {inner.name: inner for inner in session.bugfixes}
        return bugfixes[pick(list(bugfixes), bugfix)]

    def open(self, session: Session | SessionName = None) -> "LoadedSession":
        """Load a session, by default the current one. All callers share it, and see each other's changes."""
        if not isinstance(session, Session):
            session = self.find(session)
        if session.key not in self._loaded:
            self._loaded[session.key] = LoadedSession(self, session, remember=self.remembers)
        return self._loaded[session.key]

    def read(self, session: Session) -> "LoadedSession":
        """Load a session afresh. That leaves no cache behind, and nothing else sees this copy change."""
        return LoadedSession(self, session, remember=False)

    def view(self, session: Session) -> "LoadedSession":
        """Like `read`, but shared by all callers, so none may change it."""
        if session.key not in self._views:
            self._views[session.key] = self.read(session)
        return self._views[session.key]

    @property
    def bugfixes(self) -> list[Session]:
        """The bugfix sessions that have a backlog, oldest first."""
        return [bugfix for session in self.sessions.values() for bugfix in session.bugfixes if bugfix.has(TASKS)]

    def open_bugfixes(self, warnings: list[str]) -> list["LoadedSession"]:
        """Load the bugfixes that have work left."""
        return [loaded for loaded in self.readable_bugfixes(warnings) if loaded.has_open_work]

    def readable_bugfixes(self, warnings: list[str]) -> list["LoadedSession"]:
        """Load all the bugfixes. One that cannot be read adds a warning, and hides nothing else."""
        found = []
        for bugfix in self.bugfixes:
            try:
                found.append(self.open(bugfix))
            except SessionFileError as error:
                warnings.append(error.message)
        return found

    def carried_sessions(self, session: Session) -> list[Session]:
        """The session, after the earlier ones whose items it carries on. Another tool's session starts afresh."""
        found = {session.key}
        for name in reversed(self.names):
            if name in found and _carries_on(self.sessions[name]):
                found.update(self.lineage.parents[name])
        return [self.sessions[name] for name in self.names if name in found and name != session.key] + [session]

    def next_session(self, prd_hash: str) -> Session:
        sequence = sequence_of(self.names[-1]) + 1 if self.names else 1
        return Session(self.project, session_name(sequence, prd_hash))


class LoadedSession:
    """A session's backlog and, once they are asked for, its history and its items' identities."""

    def __init__(self, plan: Plan, session: Session, *, remember: bool = True) -> None:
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
        """The session's short name: `003`, or `003/bugfix/001`."""
        return self.session.label(self.plan.names)

    @property
    def main(self) -> "LoadedSession":
        """The session whose PRD this work answers to: the current one for a bugfix, and otherwise this one."""
        if self.session.owner:
            return self.plan.open()
        return self

    def with_main(self) -> list["LoadedSession"]:
        """This session, after the current one if this is a bugfix."""
        return list(dict.fromkeys([self.main, self]))

    def with_bugfixes(self) -> list["LoadedSession"]:
        """This session, and then each of the plan's bugfixes that can be read."""
        return [self, *self.plan.readable_bugfixes([])]

    def id_of(self, item: Item) -> str:
        """The id as it is printed, which every command takes."""
        return self.backlog.full_id(item.id)

    @property
    def has_check_results(self) -> bool:
        """Whether its history has any. Finding that out decodes nothing."""
        return any(session.journal.has_check_results() for session in self.carried_sessions)

    @property
    def has_open_work(self) -> bool:
        return any(item.status not in CLOSED for item in self.backlog.subtasks())

    def require_writable(self) -> None:
        if self.is_current or self._is_writable_bugfix():
            return
        message = f"Session {self.label} is read-only: {self.plan.current.name} has followed it."
        raise PlannerError(
            "read-only-session", message, "Name the item without a session to change it in the current one."
        )

    def _is_writable_bugfix(self) -> bool:
        owner = self.session.owner
        if not owner:
            return False
        return self.has_open_work or self.plan.lineage.heads == [owner.name]

    @property
    def records(self) -> list["Record"]:
        from planner.core.journal.records import in_causal_order

        on_disk = self.session.journal.records
        if not self.unpublished:
            return on_disk
        return in_causal_order(on_disk + self.unpublished)

    @property
    def baseline(self) -> list["ItemState"]:
        """The items that the session began with."""
        states: list[ItemState] = []
        for record in self.records:
            states += record.baseline or ()
        return states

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
        if not earlier:
            return self.own_ledger
        return Ledger(earlier | {self.session.key: self.records}, self.backlog)

    def journal_warnings(self) -> list[str]:
        """Warn of damaged lines in the journals, for a result that was read from the ledger and so lacks them."""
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
            found = self._read_facts()
            self._facts = dict(zip(self.backlog.walk(), found.items, strict=True))
            self._vanished = found.vanished
            for item, facts in self._facts.items():
                item.identity = facts.identities[0]
        return self._facts

    def _read_facts(self) -> SessionFacts:
        """The cache holds them only for the journal as it is on disk."""
        if self.unpublished:
            return self._facts_from_journal()
        facts = read_facts(self.session, self.tasks.seal)
        if facts is None:
            facts = self._facts_from_journal()
            if self.remembers:
                keep_facts(self.session, self.tasks.seal, facts)
        return facts

    def _facts_from_journal(self) -> SessionFacts:
        identities = zip(self.backlog.walk(), self.ledger.identities(self.backlog), strict=True)
        items = [ItemFacts(own, self.ledger.of(item).handling) for item, own in identities]
        introduced = [history for history in self.ledger.histories if history.introduced_in == self.session.key]
        absent = [history for history in introduced if not history.item]
        return SessionFacts(items, [history.id for history in absent if history.present or history.lost])

    @property
    def vanished(self) -> Sequence[str]:
        """The ids of the items that the journal has and tasks.json lacks, unless that was accepted."""
        if self.unpublished or self.session.has(HISTORY):
            self.identify()
        return self._vanished

    def handling(self) -> dict[Item, Handling]:
        """The priority, hold and the like of each subtask that has any."""
        if not self.unpublished and not self.session.has(HISTORY):
            return {}
        found = {item: facts.handling for item, facts in self.identify().items() if facts.handling != USUAL_HANDLING}
        manual = {item.id for item, handling in found.items() if handling.is_manual}
        for item, handling in found.items():
            if handling.follows in manual:
                handling = handling._replace(is_manual=True)
            if item.status != PLANNED:  # another tool can free held work too, by giving it a status
                handling = handling.freed()
            found[item] = handling
        return found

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
        if record.handling or not only_sets_statuses:
            self._facts = None
        if self._facts is None:
            return
        for change in changes_to("status", record.changes):
            item = self.backlog.items[change.item.id]
            self._facts[item] = self._facts[item]._replace(handling=self._facts[item].handling.freed())

    def note_published(self) -> None:
        """Come into line with a write, and keep the facts so that the next quick command is quick."""
        facts = SessionFacts(list(self.identify().values()), self._vanished)
        self.session.journal.note_appended(self.unpublished)
        self.unpublished = []
        keep_facts(self.session, self.tasks.seal, facts)


def _catches_up(record: "Record") -> bool:
    """Whether it brings the journal up to a tasks.json that planner did not write."""
    return record.is_from_outside or record.begins_journal


def _parents(session: Session) -> list[str] | None:
    """The parents that a session names. A damaged file must not hide the rest of a lineage."""
    for read in (session.declared_parents, session.parents_in_text):
        with suppress(SessionFileError):
            return read()
    return None


def _carries_on(session: Session) -> bool:
    try:
        return not session.is_foreign
    except SessionFileError:
        return True  # only planner writes the session.json that is damaged
