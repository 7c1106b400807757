"""`bugfix`: a sub-session for a bug report."""

from dataclasses import dataclass
from typing import Literal

from planner.core.delta.links import fine_link
from planner.core.draft.bugs import bugfix_backlog, find_bugs
from planner.core.hashing import hash_text
from planner.core.lineage import sequence_of, session_name
from planner.core.prd.includes import MAX_PRD_BYTES
from planner.core.prd.parse import parse
from planner.core.protection import BUG_REPORT
from planner.errors import SessionFileError
from planner.services.caller import Caller
from planner.services.publishing import publish
from planner.services.results.items import ItemView, view_item
from planner.services.sessions.files import session_files
from planner.services.transaction import locked_plan
from planner.store.prd import Prd
from planner.store.project import Location
from planner.store.session import Session
from planner.store.tasks import render_new
from planner.store.text import decode_lines


@dataclass
class Bugfix:
    action: Literal["created", "resumed"]
    session: str  # as commands take it: 003/bugfix/001
    path: str
    bugs: list[ItemView]


def bugfix(
    report: Location, project: Location | None = None, *, agent: str | None = None, role: str | None = None
) -> Bugfix:
    """Open a sub-session of the current one, with a task for each bug.

    The same report resumes one that is still open.
    """
    caller = Caller(agent, role)
    with locked_plan(project, caller, "shape", "judge") as plan:
        disk, path, owner = plan.project.disk, plan.project.locate(report), plan.current
        text = decode_lines(disk.read(path, MAX_PRD_BYTES), disk.display_path(path))
        earlier = owner.bugfixes()
        same = [loaded.session for loaded in plan.open_bugfixes([]) if loaded.session.hash == hash_text(text)]
        number = sequence_of(earlier[-1].name) + 1 if earlier else 1
        session = same[0] if same else Session(plan.project, session_name(number, hash_text(text)), owner)
        if not same:
            publish(session, _files(session, Prd(BUG_REPORT, text, session.hash, []), disk.display_path(path), caller))
        loaded = plan.open(session)
    bugs = [view_item(loaded, item) for item in loaded.backlog.subtasks()]
    return Bugfix("resumed" if same else "created", loaded.prefix[:-1], session.display_path(), bugs)


def _files(session: Session, report: Prd, display_path: str, caller: Caller) -> dict[str, bytes]:
    document = parse(report.text)
    bugs = find_bugs(document) if document.units or document.roots else []
    if not bugs:
        hint = "Give each bug a heading or a list item of its own."
        raise SessionFileError("no-bugs", f"{display_path} reports no bug.", hint, path=display_path)
    backlog = bugfix_backlog(document, bugs)
    links = {item.id: fine_link([bug]) for item, bug in zip(backlog.subtasks(), bugs, strict=True) if not bug.whole}
    files = session_files(
        session, report, backlog, render_new(backlog), links, details={"drafted": ["P1"]}, actor=caller.name
    )
    return files | {BUG_REPORT: report.text.encode()}
