"""A requirement's id, such as FR-1, in the place of an item's."""

from planner.core.backlog.status import OBSOLETE
from planner.core.backlog.tree import Item
from planner.core.delta.links import LinkIndex
from planner.core.prd.lookup import labelled
from planner.core.prd.targets import requirements_in
from planner.errors import PlannerError, SessionFileError
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession


def subtask_for_requirement(loaded: LoadedSession, typed: str) -> Item | None:
    """Find the one subtask that builds a requirement. None if the PRD has no such requirement."""
    links = SessionLinks(loaded)
    try:
        targets = labelled(links.document, typed)
    except SessionFileError:
        return None
    if not targets:
        return None
    linked = LinkIndex(links.works()).covering(requirements_in(targets))
    linked_items = [work.item for work in linked if work.item]
    items = [item for item in linked_items if item.status != OBSOLETE] or linked_items
    if not items:
        raise PlannerError(
            "no-work",
            f"{typed} has no subtask.",
            f'`planner trace --sections` says why. `planner add "TITLE" --link {typed}` adds one.',
        )
    if len(items) > 1:
        choices = "".join(f"\n  {loaded.id_of(item)} ({item.status}) {item.title}" for item in items)
        raise PlannerError("ambiguous-id", f"{typed} has {len(items)} subtasks:{choices}", "Name one by its id.")
    return items[0]
