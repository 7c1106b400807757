"""The page of each session and bugfix: its work as it stood when the next session began, and its PRD."""

from contextlib import suppress
from dataclasses import dataclass

from planner.errors import SessionFileError
from planner.services.load.plan import Plan
from planner.services.results.item_views import Branch, view_branch
from planner.store.session import Session
from planner.web.graphs import LineageGraph, LineageNode
from planner.web.page_index import PageIndex


@dataclass
class SessionPage:
    stop: LineageNode
    children: list[LineageNode]  # later sessions, and its bugfixes
    tree: list[Branch]
    is_carried_on: bool  # its items' pages are in a later session, where their statuses may differ
    text: str  # its PRD or, for a bugfix, the report


def session_pages(lineage: LineageGraph, index: PageIndex, plan: Plan) -> list[SessionPage]:
    children: dict[LineageNode, list[LineageNode]] = {}
    for stop in reversed(lineage.stops):
        for parent in stop.parents:
            children.setdefault(parent, []).append(stop)
    pages = []
    for stop in lineage.stops:
        page = SessionPage(stop, children.get(stop, []), [], is_carried_on=False, text="")
        if loaded := index.sessions.get(stop.key):
            page.tree = [view_branch(loaded, phase) for phase in loaded.backlog.phases]
            page.is_carried_on = any(index.page_of(phase.id) != phase.id for phase in page.tree)
        with suppress(SessionFileError):
            page.text = (loaded.session if loaded else Session.from_key(plan.project, stop.key)).snapshot
        pages.append(page)
    return pages
