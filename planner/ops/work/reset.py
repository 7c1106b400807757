"""`reset`: put work back to Planned."""

from planner.core.backlog.marks import leaves_to_mark, set_statuses
from planner.core.backlog.status import OBSOLETE, PLANNED
from planner.core.journal.records import Record
from planner.services.arguments import as_list
from planner.services.caller import Caller
from planner.services.load.plan import SessionName
from planner.services.results.statuses import Marked, status_changes
from planner.services.transaction import transaction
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
    with transaction(project, Caller(agent, role), "repair") as change:
        loaded, items = change.open_items(as_list(id), session)
        backlog = loaded.backlog
        if items:
            leaves = leaves_to_mark(backlog, items, PLANNED)
        else:
            items = backlog.phases
            leaves = [item for item in backlog.subtasks() if item.status != OBSOLETE]
        set_statuses(backlog, leaves, PLANNED)
        parents = [inner for item in items for inner in item.walk() if inner.children]
        record = change.save(loaded, Record("reset", items=[item.as_mention() for item in leaves + parents]), bulk=True)
        return Marked(loaded.session.key, status_changes(record.changes, backlog), [])
