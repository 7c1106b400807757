"""`bugfix`: a sub-session for a bug report."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from planner.core.backlog.file import render_new
from planner.core.delta.links import linked_to
from planner.core.draft.bugs import bugfix_backlog, find_bugs
from planner.core.draft.citations import labels_cited
from planner.core.hashing import hash_text
from planner.core.journal.links import PrdLink
from planner.core.journal.records import START, Record
from planner.core.lineage import sequence_of, session_name
from planner.core.prd.includes import MAX_PRD_BYTES
from planner.core.prd.labels import labels_stated
from planner.core.prd.parse import parse
from planner.core.protection import BUG_REPORT
from planner.errors import SessionFileError
from planner.services.caller import Caller
from planner.services.inputs import read_input
from planner.services.loading.links import SessionLinks
from planner.services.loading.session import LoadedSession
from planner.services.results.items import ItemView, view_item
from planner.services.sessions.files import NewSession
from planner.services.transaction import transaction
from planner.store.prd import Prd
from planner.store.project import Location
from planner.store.session import Session


@dataclass
class Bugfix:
    action: Literal["created", "resumed"]
    session: str  # as commands take it: 003/bugfix/001
    path: str
    bugs: list[ItemView]


def bugfix(
    report: Location | bytes, project: Location | None = None, *, agent: str | None = None, role: str | None = None
) -> Bugfix:
    """Open a sub-session of the current one, with a task for each bug in a file or in these bytes, the worst first.

    The same report resumes one that is still open.
    """
    with transaction(project, Caller(agent, role), "shape", "judge") as change:
        text, name = read_input(change.project, report, MAX_PRD_BYTES)
        owner = change.plan.current
        same = [loaded for loaded in change.plan.open_bugfixes([]) if loaded.session.hash == hash_text(text)]
        if same:
            return _result("resumed", same[0])
        number = sequence_of(owner.bugfixes[-1].name) + 1 if owner.bugfixes else 1
        session = Session(change.project, session_name(number, hash_text(text)), owner)
        new = _new_bugfix(session, text, name, _requirement_ids(change.plan.open()))
        change.write_now(lambda: new.publish(change.actor))
        return _result("created", change.plan.open(session))


def _result(action: Literal["created", "resumed"], loaded: LoadedSession) -> Bugfix:
    bugs = [view_item(loaded, item) for item in loaded.backlog.subtasks()]
    return Bugfix(action, loaded.label, loaded.session.display_path(), bugs)


def _requirement_ids(loaded: LoadedSession) -> set[str]:
    try:
        document = SessionLinks(loaded).document
    except SessionFileError:
        return set()
    return set(labels_stated(document))


def _new_bugfix(session: Session, text: str, display_path: str, known: Collection[str]) -> NewSession:
    document = parse(text)
    bugs = find_bugs(document) if document.units or document.roots else []
    if not bugs:
        hint = "Give each bug a heading or a list item of its own."
        raise SessionFileError("no-bugs", f"{display_path} reports no bug.", hint, path=display_path)
    backlog = bugfix_backlog(document, bugs)
    return NewSession(
        session=session,
        prd=Prd(BUG_REPORT, text, session.hash, []),
        backlog=backlog,
        tasks=render_new(backlog),
        links={
            item.id: linked_to([bug], PrdLink(cites=labels_cited(bug.text, known)))
            for item, bug in zip(backlog.subtasks(), bugs, strict=True)
        },
        record=Record(START, drafted=["P1"]),
        other_files={BUG_REPORT: text.encode()},
    )
