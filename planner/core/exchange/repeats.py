"""Leaving out of an import the subtasks that the backlog holds already."""

from planner.core.backlog.contract import logic_of
from planner.core.backlog.tree import Backlog, Item
from planner.core.exchange.incoming_plan import IncomingPlan
from planner.core.fields import Json


def drop_repeats(plan: IncomingPlan, staying: list[Item]) -> dict[Item, Json]:
    """Drops the repeats, and returns each with the subtask that stays for it. A task's number may have changed."""
    held: dict[tuple[str, str], list[Item]] = {}
    for item in (item for phase in staying for item in phase.subtasks()):
        held.setdefault(_work_of(item), []).append(item)
    source = Backlog({"backlog": plan.phases})
    repeats = {}
    for item in list(source.subtasks()):
        if namesakes := held.get(_work_of(item)):
            kept = namesakes.pop(0)
            repeats[kept] = item.node
            for name in {part.id for part in (item, *item.ancestors())}:
                plan.held.setdefault(name, []).append(kept.id)
    plan.leave_out({id(node) for node in repeats.values()})
    return repeats


def _work_of(item: Item) -> tuple[str, str]:
    return item.title, logic_of(item.text)
