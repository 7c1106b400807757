"""What `add` and `edit` share: checking values, and changing dependencies and links."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from planner.core.backlog.dependencies import find_loops, loop_error
from planner.core.backlog.ids import SUBTASK, ItemRef
from planner.core.backlog.nodes import MAX_TITLE, are_valid_points
from planner.core.backlog.tree import Item
from planner.core.journal.links import ItemState
from planner.core.prd.lookup import require_targets
from planner.core.prd.targets import Target, selectors_of
from planner.errors import UsageError
from planner.services.arguments import as_list
from planner.services.load.item_lookup import open_item
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession
from planner.services.results.item_views import ItemView


@dataclass
class Shaped:
    session: str
    item: ItemView
    changed: list[str]  # the names of its fields
    hold: str | None = None
    warnings: list[str] = field(default_factory=list)


def check_values(title: str | None, points: float | None, level: int) -> None:
    if title is not None and not 0 < len(title.strip()) <= MAX_TITLE:
        raise UsageError(
            f"A title has 1 to {MAX_TITLE} characters, and this has {len(title.strip())}.",
            "Put the details in --scope.",
        )
    if points is not None and level != SUBTASK:
        raise UsageError("Only a subtask has points of its own.", "Set them on its subtasks.")
    if points is not None and not are_valid_points(points):
        raise UsageError(f"{points:g} is not a number of points.", "Use 0.5 to 21, in halves.")


def change_dependencies(loaded: LoadedSession, item: Item, added: Sequence[str], removed: Sequence[str]) -> None:
    backlog = loaded.backlog
    needed = list(item.dependencies)
    for typed in as_list(removed):
        name = typed
        if name not in needed:
            _, other = open_item(loaded.plan, ItemRef.parse(typed).id, loaded.session.key)
            name = other.id
        if name not in needed:
            raise UsageError(
                f"{loaded.id_of(item)} does not depend on {backlog.full_id(name)}.",
                f"It depends on: {', '.join(map(backlog.full_id, needed)) or 'nothing'}.",
            )
        needed.remove(name)
    for typed in as_list(added):
        holder, other = open_item(loaded.plan, typed, loaded.session.key)
        if holder is not loaded:
            raise UsageError(f"{typed} is in another session.", "An item can depend only on items of its own session.")
        if other is item:
            raise loop_error([loaded.id_of(item), loaded.id_of(item)])
        if other.id not in needed:
            needed.append(other.id)
    known = find_loops(backlog)
    if needed != item.dependencies:
        backlog.set(item, "dependencies", needed)
    for loop in find_loops(backlog):
        if added and loop not in known:
            raise loop_error(map(backlog.full_id, loop))


def change_links(loaded: LoadedSession, item: Item, added: Sequence[str], removed: Sequence[str]) -> list[ItemState]:
    added, removed = as_list(added), as_list(removed)
    if not added and not removed:
        return []
    if not item.subtasks():
        raise UsageError(
            f"{loaded.id_of(item)} has no subtasks, and links belong to subtasks.", "Link them as you add them."
        )
    session_links, entries = SessionLinks(loaded), []
    held = {name for subtask in item.subtasks() for name in subtask.selectors}
    dropped: list[Target] = [
        target for typed in removed if typed not in held for target in require_targets(session_links.document, typed)
    ]
    new = [target for typed in added for target in require_targets(session_links.document, typed)]
    for subtask in item.subtasks():
        work = session_links.work(subtask)
        named = [target for target in work.targets if target.selector not in removed]
        kept = [target for target in named if not any(_is_within(target, other) for other in dropped)]
        work.targets = list(dict.fromkeys(kept + new))
        work.pending = [entry for entry in work.pending if entry.target in work.targets]
        loaded.backlog.set(subtask, "prd_selectors", selectors_of(work.targets))
        entries.append(ItemState(subtask.as_mention(), work.stored_link()))
    return entries


def _is_within(target: Target, other: Target) -> bool:
    if other.unit:
        return target.unit is other.unit
    return target.section is other.section
