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
from planner.store.facts import ItemFacts, SessionFacts, keep_facts, read_facts
from planner.store.project import Location, Project, find_project
from planner.store.projects import other_plans_hint
from planner.store.session import Session
from planner.store.tasks import read_tasks_file

if TYPE_CHECKING:
    from planner.core.journal.ledger import Ledger
    from planner.core.journal.records import Record

SessionName = int | str | None

# These add no item and link none, so the known facts still hold.
_STATUS_OPS = ("mark", "note", "attempt", "run", "review")


class Plan:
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
        if not self.names:
            was_used = (self.project.worktree_state / "used").exists()
            hint = "Run `planner start`" + (", or `planner restore` if plan/ was deleted." if was_used else ".")
            if not was_used:
                hint = other_plans_hint(self.project) or hint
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
        session = session if isinstance(session, Session) else self.find(session)
        if session.key not in self._loaded:
            self._loaded[session.key] = LoadedSession(self, session, remember=self.remembers)
        return self._loaded[session.key]

    def read(self, session: Session) -> "LoadedSession":
        """A view of its own, which leaves no cache behind and which nothing else sees change."""
        return LoadedSession(self, session, remember=False)

    def view(self, session: Session) -> "LoadedSession":
        """Like `read`, but shared by all callers, so none may change it."""
        if session.key not in self._views:
            self._views[session.key] = self.read(session)
        return self._views[session.key]

    @property
    def bugfixes(self) -> list[Session]:
        """Those that have a backlog, oldest first."""
        return [bugfix for session in self.sessions.values() for bugfix in session.bugfixes if bugfix.has(TASKS)]

    def open_bugfixes(self, warnings: list[str]) -> list["LoadedSession"]:
        """Those with work left."""
        return [loaded for loaded in self.readable_bugfixes(warnings) if loaded.has_open_work]

    def readable_bugfixes(self, warnings: list[str]) -> list["LoadedSession"]:
        """One that cannot be read is a warning, and hides nothing else."""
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


def _parents(session: Session) -> list[str] | None:
    """A damaged file must not hide the rest of a lineage."""
    for read in (session.declared_parents, session.parents_in_text):
        with suppress(SessionFileError):
            return read()
    return None


def _carries_on(session: Session) -> bool:
    try:
        return not session.is_foreign
    except SessionFileError:
        return True  # only planner writes the session.json that is damaged
