"""Setting statuses."""

from planner.core.backlog.dependencies import Dependencies
from planner.core.backlog.status import CLOSED, COMPLETE, IMPLEMENTING, OBSOLETE
from planner.core.backlog.tree import Backlog, Item
from planner.errors import PlannerError


def leaves_to_mark(backlog: Backlog, items: list[Item], status: str) -> list[Item]:
    """The subtasks that marking these items means.

    Through a parent, no dropped work is revived or finished work dropped.
    """
    leaves: list[Item] = []
    for item in items:
        inside = [leaf for leaf in item.walk() if not leaf.children]
        if status == OBSOLETE:
            leaves += [leaf for leaf in inside if leaf is item or leaf.status != COMPLETE]
        elif status == COMPLETE and not item.subtasks():
            raise PlannerError(
                "empty-parent",
                f"{backlog.full_id(item.id)} has no subtasks, so it cannot be Complete.",
                f"Plan its work first, or drop it with `planner mark {backlog.full_id(item.id)} obsolete`.",
            )
        else:
            live = [leaf for leaf in inside if leaf.status != OBSOLETE]
            if not live:
                live = inside  # marking work that was dropped as a whole revives all of it
            leaves += [leaf for leaf in live if leaf.is_subtask or leaf is item]
    return list(dict.fromkeys(leaves))


def set_statuses(backlog: Backlog, leaves: list[Item], status: str, *, force: bool = False) -> list[Item]:
    """Mark the leaves and their parents. Returns the subtasks that this unblocks."""
    before = Dependencies(backlog)
    if not force and status in (IMPLEMENTING, COMPLETE):
        _refuse_if_blocked(backlog, leaves, status)
    waiting = []
    if status in CLOSED:  # no other status frees anything
        waiting = [item for item in backlog.subtasks() if before.blockers(item) and item.status not in CLOSED]
    for leaf in leaves:
        if leaf.stored_status != status:
            backlog.set(leaf, "status", status)
    backlog.roll_up(leaves)
    after = Dependencies(backlog)
    return [item for item in waiting if item.status not in CLOSED and not after.blockers(item)]


def _refuse_if_blocked(backlog: Backlog, leaves: list[Item], status: str) -> None:
    dependencies = Dependencies(backlog)
    finishing = set(leaves) if status == COMPLETE else set()
    for leaf in leaves:
        blockers = [blocker for blocker in dependencies.blockers(leaf) if _stays_open(blocker, finishing)]
        if blockers and leaf.status != status:
            names = ", ".join(backlog.full_id(blocker.id) for blocker in blockers)
            hint = "Finish that first, or pass --force to go ahead of it."
            raise PlannerError("blocked", f"{backlog.full_id(leaf.id)} waits for {names}.", hint)


def _stays_open(blocker: Item, finishing: set[Item]) -> bool:
    others = (leaf for leaf in blocker.walk() if not leaf.children and leaf not in finishing)
    return any(leaf.status not in CLOSED for leaf in others)
