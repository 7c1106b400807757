"""`lineage`: the sessions as a graph."""

from dataclasses import dataclass

from planner.services.load.plan import Plan
from planner.services.results.lineage import SessionView, view_session
from planner.store.project import Location


@dataclass
class Sessions:
    sessions: list[SessionView]
    heads: list[str]


def lineage(project: Location | None = None) -> Sessions:
    """Every session, oldest first. A damaged one is listed with its problem."""
    plan = Plan.at(project)
    return Sessions([view_session(plan, session) for session in plan.sessions.values()], plan.lineage.heads)
