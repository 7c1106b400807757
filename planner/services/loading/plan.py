"""A project's sessions, and opening the one that a command means."""

from contextlib import suppress
from functools import cached_property
from typing import Any

from planner.core.backlog.ids import ItemRef
from planner.core.backlog.status import CLOSED
from planner.core.backlog.tree import Backlog, Item
from planner.core.lineage import Lineage, fork_error, pick
from planner.core.protection import BUGFIX, TASKS
from planner.errors import PlannerError, SessionFileError
from planner.store.project import Location, Project, find_project
from planner.store.session import Session
from planner.store.tasks import read_tasks_file

SessionName = int | str | None


class LoadedSession:
    """A session with its backlog loaded."""

    def __init__(self, plan: "Plan", session: Session, *, remember: bool = True) -> None:
        self.plan, self.session = plan, session
        session.metadata  # noqa: B018  (refuses a damaged session.json, or a newer format)
        self.tasks = read_tasks_file(session, remember=remember)
        self.backlog: Backlog = self.tasks.backlog
        self.is_current = plan.lineage.heads == [session.key]
        self.prefix = "" if self.is_current else f"{session.label(plan.names)}/"

    def id_of(self, item: Item) -> str:
        """The id as it is printed, which every command takes."""
        return self.prefix + item.id

    @property
    def has_open_work(self) -> bool:
        return any(item.status not in CLOSED for item in self.backlog.subtasks())

    def require_writable(self) -> None:
        owner = self.session.owner
        if self.is_current or (owner and (self.has_open_work or self.plan.lineage.heads == [owner.name])):
            return
        raise PlannerError(
            "read-only-session",
            f"Session {self.prefix[:-1]} is read-only: {self.plan.current.name} has followed it.",
            "Name the item without a session to change it in the current one.",
        )


class Plan:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.names = project.session_names()
        self.sessions = {name: Session(project, name) for name in self.names}
        self.worked_out: dict[object, Any] = {}  # parsed snapshots and their matchings, which commands ask for again
        self._loaded: dict[str, LoadedSession] = {}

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
        bugfixes = {inner.name: inner for inner in session.bugfixes()}
        return bugfixes[pick(list(bugfixes), bugfix)]

    def open(self, session: Session | SessionName = None) -> LoadedSession:
        session = session if isinstance(session, Session) else self.find(session)
        if session.key not in self._loaded:
            self._loaded[session.key] = LoadedSession(self, session)
        return self._loaded[session.key]

    def open_item(self, typed: str, session: SessionName = None) -> tuple[LoadedSession, Item]:
        reference = ItemRef.parse(typed)
        loaded = self.open(reference.session or session)
        return loaded, loaded.backlog.find(reference.id)

    def open_bugfixes(self, warnings: list[str]) -> list[LoadedSession]:
        """Those with work left, oldest first. One that cannot be read is a warning, and hides nothing else."""
        found = []
        for bugfix in (inner for session in self.sessions.values() for inner in session.bugfixes() if inner.has(TASKS)):
            try:
                found += [loaded] if (loaded := self.open(bugfix)).has_open_work else []
            except SessionFileError as error:
                warnings.append(error.message)
        return found


def _parents(session: Session) -> list[str] | None:
    """A damaged file must not hide the rest of a lineage."""
    for read in (session.declared_parents, session.parents_in_text):
        with suppress(SessionFileError):
            return read()
    return None
