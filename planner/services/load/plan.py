"""A project's sessions, and opening the one that a command means."""

from contextlib import suppress
from functools import cached_property

from planner.core.backlog.ids import ItemRef
from planner.core.backlog.tree import Item
from planner.core.lineage import Lineage, fork_error, pick, sequence_of, session_name
from planner.core.prd.memo import Memo
from planner.core.protection import BUGFIX, TASKS
from planner.errors import PlannerError, SessionFileError
from planner.services.load.session import LoadedSession
from planner.store.project import Location, Project, find_project
from planner.store.projects import other_plans_hint
from planner.store.session import Session

SessionName = int | str | None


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

    def open(self, session: Session | SessionName = None) -> LoadedSession:
        session = session if isinstance(session, Session) else self.find(session)
        if session.key not in self._loaded:
            self._loaded[session.key] = LoadedSession(self, session, remember=self.remembers)
        return self._loaded[session.key]

    def read(self, session: Session) -> LoadedSession:
        """A view of its own, which leaves no cache behind and which nothing else sees change."""
        return LoadedSession(self, session, remember=False)

    def view(self, session: Session) -> LoadedSession:
        """Like `read`, but shared by all callers, so none may change it."""
        if session.key not in self._views:
            self._views[session.key] = self.read(session)
        return self._views[session.key]

    def open_item(self, typed: str, session: SessionName = None) -> tuple[LoadedSession, Item]:
        reference = ItemRef.parse(typed)
        loaded = self.open(reference.session or session)
        if item := loaded.backlog.get(reference.id):
            return loaded, item
        from planner.services.load.by_requirement import subtask_for_requirement

        return loaded, subtask_for_requirement(loaded, reference.id) or loaded.backlog.find(reference.id)

    def open_scope(self, typed: str | None, session: SessionName = None) -> tuple[LoadedSession, Item | None]:
        """An item and its session or, with no item named, the session alone."""
        return self.open_item(typed, session) if typed else (self.open(session), None)

    @property
    def bugfixes(self) -> list[Session]:
        """Those that have a backlog, oldest first."""
        return [bugfix for session in self.sessions.values() for bugfix in session.bugfixes if bugfix.has(TASKS)]

    def open_bugfixes(self, warnings: list[str]) -> list[LoadedSession]:
        """Those with work left."""
        return [loaded for loaded in self.readable_bugfixes(warnings) if loaded.has_open_work]

    def readable_bugfixes(self, warnings: list[str]) -> list[LoadedSession]:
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
