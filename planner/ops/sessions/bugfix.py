"""`bugfix`: a sub-session for a bug report."""

from dataclasses import dataclass
from typing import Literal

from planner.core.draft.bugs import bug_text
from planner.core.draft.citations import labels_cited
from planner.core.draft.raw_reports import with_a_heading_for_each_bug
from planner.core.hashes import hash_text
from planner.core.prd.includes import MAX_PRD_BYTES
from planner.core.prd.requirement_ids import labels_stated
from planner.errors import SessionFileError
from planner.services.caller import Caller
from planner.services.inputs import read_input
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession
from planner.services.results.item_views import ItemView, view_item
from planner.services.sessions.bugfixes import open_bugfix
from planner.services.transaction import transaction
from planner.store.project import Location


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
        given, name = read_input(change.project, report, MAX_PRD_BYTES)
        text = with_a_heading_for_each_bug(given)
        hashes = (hash_text(text), hash_text(given))
        same = [loaded for loaded in change.plan.open_bugfixes([]) if loaded.session.hash in hashes]
        if same:
            return _result("resumed", same[0])
        known = _requirement_ids(change.plan.open())
        opened = open_bugfix(change, text, name, lambda bug: labels_cited(bug_text(bug), known), as_given=given)
        return _result("created", opened)


def _result(action: Literal["created", "resumed"], loaded: LoadedSession) -> Bugfix:
    bugs = [view_item(loaded, item) for item in loaded.backlog.subtasks()]
    return Bugfix(action, loaded.label, loaded.session.display_path(), bugs)


def _requirement_ids(loaded: LoadedSession) -> set[str]:
    try:
        document = SessionLinks(loaded).document
    except SessionFileError:
        return set()
    return set(labels_stated(document))
