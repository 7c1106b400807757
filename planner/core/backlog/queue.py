"""Which work can be done now, and why the rest cannot."""

from typing import NamedTuple

from planner.core.backlog.dependencies import Dependencies
from planner.core.backlog.status import CLOSED, FAILED, IMPLEMENTING, IN_PROGRESS, OBSOLETE, STATUSES
from planner.core.backlog.tree import Backlog, Item


class Queue(NamedTuple):
    ready: list[Item]  # work in progress first, then in the plan's order
    waiting: dict[Item, list[Item]]
    stuck: list[Item]  # Failed, or in a status that planner does not know
    unplanned: list[Item]


def build_queue(backlog: Backlog, scope: Item | None = None) -> Queue:
    dependencies = Dependencies(backlog)
    queue = Queue([], {}, [], [])
    for item in scope.walk() if scope else backlog.walk():
        if item.children:
            continue
        status = item.status
        if not item.is_subtask:
            if status != OBSOLETE:
                queue.unplanned.append(item)
        elif status == FAILED or status not in STATUSES:
            queue.stuck.append(item)
        elif status == IMPLEMENTING:  # if it has blockers, somebody chose to go ahead of them
            queue.ready.append(item)
        elif status not in CLOSED:
            if blockers := dependencies.blockers(item):
                queue.waiting[item] = blockers
            else:
                queue.ready.append(item)
    queue.ready.sort(key=lambda item: item.status not in IN_PROGRESS)
    return queue
