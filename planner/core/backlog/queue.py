"""Which work can be done now, and why the rest cannot."""

from collections.abc import Mapping
from typing import NamedTuple

from planner.core.backlog.dependencies import Dependencies
from planner.core.backlog.order import USUAL_HANDLING, Handling
from planner.core.backlog.status import CLOSED, FAILED, IMPLEMENTING, IN_PROGRESS, OBSOLETE, STATUSES
from planner.core.backlog.tree import Backlog, Item


class Queue(NamedTuple):
    ready: list[Item]  # work in progress first, then by phase, priority and the plan's order
    waiting: dict[Item, list[Item]]
    stuck: list[Item]  # Failed, or in a status that planner does not know
    unplanned: list[Item]
    on_hold: list[Item]


def build_queue(backlog: Backlog, scope: Item | None = None, handling: Mapping[Item, Handling] | None = None) -> Queue:
    dependencies, handling = Dependencies(backlog), handling or {}
    queue = Queue([], {}, [], [], [])
    for item in (scope or backlog).walk():
        if item.children:
            continue
        status = item.status
        if not item.is_subtask:
            if status != OBSOLETE:
                queue.unplanned.append(item)
        elif status == FAILED or status not in STATUSES:
            queue.stuck.append(item)
        elif item in handling and handling[item].hold:
            queue.on_hold.append(item)
        elif status == IMPLEMENTING:  # if it has blockers, somebody chose to go ahead of them
            queue.ready.append(item)
        elif status not in CLOSED:
            if blockers := dependencies.blockers(item):
                queue.waiting[item] = blockers
            else:
                queue.ready.append(item)
    keys = _inherited_keys(queue, dependencies, handling, backlog)
    places = _places(backlog, handling)
    queue.ready.sort(
        key=lambda item: (item.status not in IN_PROGRESS, keys.get(item, USUAL_HANDLING.key), places.get(item, 0))
    )
    return queue


def _followed(item: Item, backlog: Backlog, handling: Mapping[Item, Handling]) -> Item:
    """The work whose place a follow-up takes, unless a user gave it a priority of its own."""
    own = handling.get(item, USUAL_HANDLING)
    if own.follows and not own.priority:
        return backlog.items.get(own.follows, item)
    return item


def _places(backlog: Backlog, handling: Mapping[Item, Handling]) -> dict[Item, int]:
    """Each item's place in the plan's order. It is empty if no follow-up changes that order."""
    if not any(own.follows for own in handling.values()):
        return {}
    positions = {item: position for position, item in enumerate(backlog.walk())}
    return {item: positions[_followed(item, backlog, handling)] for item in positions}


def _inherited_keys(
    queue: Queue, dependencies: Dependencies, handling: Mapping[Item, Handling], backlog: Backlog
) -> dict[Item, tuple[int, ...]]:
    """Work that other work waits for is as urgent as that. The most urgent is visited first, so each item only once."""
    keys: dict[Item, tuple[int, ...]] = {}
    if not handling:
        return keys
    own = {
        item: handling.get(_followed(item, backlog, handling), USUAL_HANDLING).key
        for item in (*queue.ready, *queue.waiting)
    }
    for first in sorted(own, key=own.__getitem__):
        pending = [first]
        while pending:
            item = pending.pop()
            if item not in keys:
                keys[item] = own[first]
                pending += dependencies.blockers(item) + item.children
    return keys
