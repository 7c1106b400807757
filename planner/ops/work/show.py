"""`show`: one item, with the PRD text that it answers to."""

from planner.services.loading.plan import Plan, SessionName
from planner.services.results.details import Shown, view_details
from planner.store.project import Location


def show(id: str, project: Location | None = None, *, session: SessionName = None) -> Shown:
    """An item, its notes and times, its text in the PRD, and what has changed in that text."""
    loaded, item = Plan.at(project).open_item(id, session)
    return view_details(loaded, item)
