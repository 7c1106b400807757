"""`status`: where the plan stands."""

from planner.services.caller import Caller
from planner.services.load.plan import Plan, SessionName
from planner.services.status import Status, status_of
from planner.store.project import Location


def status(
    project: Location | None = None,
    *,
    session: SessionName = None,
    prd: Location | None = None,
    agent: str | None = None,
    automated: bool = False,
) -> Status:
    """Progress by count and points, the tree, whether the PRD has moved on, and what is next for `agent`."""
    return status_of(Plan.at(project).open(session), Caller(agent, automated=automated), prd)
