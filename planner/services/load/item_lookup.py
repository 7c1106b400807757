"""Finding the item that a person named, and opening its session."""

from planner.core.backlog.ids import ItemRef
from planner.core.backlog.tree import Item
from planner.services.load.plan import LoadedSession, Plan, SessionName


def open_item(plan: Plan, typed: str, session: SessionName = None) -> tuple[LoadedSession, Item]:
    """Find an item by its id, or by the id of the requirement that it builds."""
    reference = ItemRef.parse(typed)
    loaded = plan.open(reference.session or session)
    if item := loaded.backlog.get(reference.id):
        return loaded, item
    from planner.services.load.by_requirement import subtask_for_requirement  # this reads the PRD, which is slow

    return loaded, subtask_for_requirement(loaded, reference.id) or loaded.backlog.find(reference.id)


def open_scope(plan: Plan, typed: str | None, session: SessionName = None) -> tuple[LoadedSession, Item | None]:
    """Find an item and its session or, with no item named, the session alone."""
    if typed:
        return open_item(plan, typed, session)
    return plan.open(session), None
