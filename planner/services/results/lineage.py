"""Sessions, as `lineage` and the report give them."""

from collections import Counter
from dataclasses import dataclass, field

from planner.core.backlog.progress import Progress, measure
from planner.core.protection import TASKS
from planner.errors import SessionFileError
from planner.services.load.plan import Plan
from planner.store.session import Session
from planner.store.tasks import read_tasks_file


@dataclass
class BugfixView:
    id: str
    label: str  # as commands take it: 003/bugfix/001
    progress: Progress | None = None
    problem: str | None = None


@dataclass
class SessionView:
    id: str
    parents: list[str]
    bugfixes: list[BugfixView]
    current: bool
    created: str | None = None
    progress: Progress | None = None
    changes: dict[str, int] = field(default_factory=dict)  # by kind, where planner made the delta
    lines_added: int = 0
    lines_removed: int = 0
    problem: str | None = None


def view_session(plan: Plan, session: Session) -> SessionView:
    parents = plan.lineage.parents[session.name]
    bugfixes = [BugfixView(inner.name, inner.label(plan.names), *_progress(inner)) for inner in session.bugfixes]
    view = SessionView(session.name, parents, bugfixes, plan.lineage.heads == [session.name])
    view.progress, view.problem = _progress(session)
    try:
        if session.metadata:
            view.created, view.changes = session.metadata.created, dict(session.metadata.changes)
        before = _count_lines(plan.sessions[parents[0]].snapshot if parents else "")
        after = _count_lines(session.snapshot)
        view.lines_added, view.lines_removed = (after - before).total(), (before - after).total()
    except SessionFileError as error:
        view.problem = view.problem or error.message
    return view


def _count_lines(text: str) -> Counter[str]:
    return Counter(filter(None, text.split("\n")))


def _progress(session: Session) -> tuple[Progress | None, str | None]:
    if session.owner and not session.has(TASKS):
        return None, None
    try:
        return measure(read_tasks_file(session).backlog.subtasks()), None
    except SessionFileError as error:
        return None, error.message
