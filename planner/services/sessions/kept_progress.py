"""Keeping a session's progress while an import replaces the rest of its draft."""

from planner.core.backlog.dependencies import Dependencies
from planner.core.backlog.status import COMPLETE, OBSOLETE, PLANNED
from planner.core.backlog.tree import Item
from planner.core.delta.links import LinkedSubtask, LinkIndex
from planner.core.exchange.incoming_plan import IncomingPlan, drop_repeats, store_parent_statuses
from planner.core.first_few import listing
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession


def prune_untouched(loaded: LoadedSession, phases: list[Item], touched: list[Item]) -> list[str]:
    """Remove what nobody has touched, and return its ids. What stays keeps its id, and all that it waits for."""
    dependencies = Dependencies(loaded.backlog)
    kept = list(touched)
    seen = set(kept)
    for item in kept:
        needed = [inner for other in dependencies.of(item) for inner in other.walk() if inner not in seen]
        seen.update(needed)
        kept += needed
    staying = {relative for item in kept for relative in (item, *item.ancestors())}
    unwanted = [item for phase in phases for item in phase.walk() if item not in staying]
    leaving = [item for item in unwanted if not item.parent or item.parent in staying]  # the rest go with these
    gone = [loaded.id_of(item) for item in leaving]
    for item in reversed(leaving):
        loaded.backlog.remove(item)
    loaded.backlog.roll_up(kept)
    return gone


def keep_repeats(loaded: LoadedSession, staying: list[Item], incoming: IncomingPlan) -> None:
    """Leave out of an import what the backlog holds already.

    That keeps its place and its progress. A box that was ticked since is taken in.
    """
    repeats = drop_repeats(incoming, staying)
    ticked = [item for item, node in repeats.items() if item.status == PLANNED and node["status"] == COMPLETE]
    for item in ticked:
        loaded.backlog.set(item, "status", COMPLETE)
    loaded.backlog.roll_up(ticked)
    if repeats:
        incoming.mended.append(f"The backlog has {listing([item.id for item in repeats])} already.")
    if ticked:
        incoming.mended.append(f"Complete, as the file says: {listing([item.id for item in ticked])}.")


def carry_progress(
    links: SessionLinks, staying: list[Item], works: dict[Item, LinkedSubtask], incoming: IncomingPlan
) -> None:
    """Make incoming work Complete if its requirements are built already, or make it wait for work under way."""
    kept = [links.work(item) for phase in staying for item in phase.subtasks() if item.status != OBSOLETE]
    index = LinkIndex(kept)
    for item, work in works.items():
        names_requirements = work.targets and not any(target.whole for target in work.targets)
        if item.status != PLANNED or not names_requirements:
            continue
        covering = index.covering(work.targets)
        names = ", ".join(other.id for other in covering)
        still_open = [other.id for other in covering if other.is_open]
        is_covered = all(index.covering([target]) for target in work.targets)
        if is_covered and not still_open:
            item.node["status"] = COMPLETE
            incoming.mended.append(f"{item.id} is Complete, since {names} built its requirement.")
        elif waited := [name for name in still_open if name not in item.dependencies]:
            item.node["dependencies"] = [*item.dependencies, *waited]
            incoming.mended.append(f"{item.id} waits for {names}, which is kept and has the same requirement.")
    store_parent_statuses(list(dict.fromkeys(parent for item in works for parent in reversed(item.ancestors()))))
