"""`reset`: put work back to Planned."""

from planner.core.backlog.marking import leaves_to_mark, set_statuses
from planner.core.backlog.status import OBSOLETE, PLANNED
from planner.services.caller import Caller
from planner.services.loading.plan import SessionName
from planner.services.results.statuses import Marked, status_changes
from planner.services.transaction import locked_plan, open_to_change, save
from planner.store.project import Location


def reset(
    id: str | None = None,
    project: Location | None = None,
    *,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
) -> Marked:
    """After a checkpoint, make an item Planned, or every item, and clear its errors and token counts. Notes stay."""
    caller = Caller(agent, role)
    with locked_plan(project, caller, "repair") as plan:
        loaded, items = open_to_change(plan, id, session)
        leaves = (
            leaves_to_mark(items, PLANNED)
            if items
            else [item for item in loaded.backlog.subtasks() if item.status != OBSOLETE]
        )
        set_statuses(loaded.backlog, leaves, PLANNED)
        named = dict.fromkeys(
            [*leaves, *(inner for item in items or loaded.backlog.phases for inner in item.walk() if inner.children)]
        )
        save(loaded, "reset", caller, {"items": [item.mention() for item in named]}, bulk=True)
    return Marked(loaded.session.key, status_changes(loaded), [])
