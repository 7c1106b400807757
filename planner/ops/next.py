"""`next`: the subtask to work on."""

from dataclasses import dataclass, field
from typing import Literal

from planner.core.work.dependencies import find_loops, loop_error
from planner.core.work.queue import Queue, build_queue
from planner.core.work.status import FAILED
from planner.ops.drift import check_drift
from planner.ops.items import ItemView, view_item
from planner.ops.plan import Opened, Plan, SessionName
from planner.store.project import Location


@dataclass
class Blocked:
    id: str
    title: str
    reason: str
    by: list[str]


@dataclass
class Next:
    state: Literal["ready", "done", "blocked", "unplanned"]
    item: ItemView | None
    session: str
    drift: bool = False
    blocked: list[Blocked] = field(default_factory=list)
    unplanned: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def next(project: Location | None = None, *, session: SessionName = None) -> Next:
    """Work in progress, else the first subtask whose dependencies are done. An open bugfix comes first."""
    plan = Plan.at(project)
    opened = plan.open(session)
    result = choose(opened)
    if opened.is_current:
        result.drift = check_drift(opened.session, result.warnings)
    if result.state == "blocked" and (loops := find_loops(opened.backlog)):
        raise loop_error(loops[0])
    return result


def choose(opened: Opened) -> Next:
    result = Next("done", None, opened.session.key)
    sources = [*(opened.plan.open_bugfixes(result.warnings) if opened.is_current else ()), opened]
    queues = {source: build_queue(source.backlog) for source in sources}
    result.warnings += [loop_error(loop).message for loop in find_loops(opened.backlog)]
    for source, queue in queues.items():
        if queue.ready:
            result.state, result.item = "ready", view_item(source, queue.ready[0])
            return result
    result.blocked = [blocked for source, queue in queues.items() for blocked in _blocked(source, queue)]
    result.unplanned = [opened.id_of(item) for item in queues[opened].unplanned]
    result.state = (
        "blocked" if result.blocked else "unplanned" if result.unplanned or not opened.backlog.phases else "done"
    )
    return result


def _blocked(opened: Opened, queue: Queue) -> list[Blocked]:
    stuck = [
        Blocked(opened.id_of(item), item.title, "has Failed" if item.status == FAILED else f"is '{item.status}'", [])
        for item in queue.stuck
    ]
    waiting = {item: [opened.id_of(blocker) for blocker in blockers] for item, blockers in queue.waiting.items()}
    return stuck + [
        Blocked(opened.id_of(item), item.title, f"waits for {', '.join(by)}", by) for item, by in waiting.items()
    ]
