"""`add`: add an item by hand."""

from collections.abc import Sequence

from planner.core.backlog.ids import SUBTASK
from planner.core.backlog.nodes import as_contract, number, parent_node, subtask_node
from planner.core.backlog.order import PROPOSED
from planner.core.backlog.tree import TYPES, Item
from planner.core.journal.records import HandlingChange, Record
from planner.errors import UsageError
from planner.services.arguments import as_list
from planner.services.caller import Caller
from planner.services.item_edits import Shaped, change_dependencies, change_links, check_values
from planner.services.load.plan import LoadedSession, SessionName
from planner.services.results.items import view_item
from planner.services.transaction import transaction
from planner.store.project import Location

_ADDED_WORK = "Added work"


def add(
    title: str,
    project: Location | None = None,
    *,
    to: str | None = None,
    type: str = "subtask",
    scope: str | None = None,
    points: float | None = None,
    depends_on: Sequence[str] = (),
    link: Sequence[str] = (),
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
    proposed: bool = False,
) -> Shaped:
    """Add an item last under `to`, making any levels that lie between. With no `to`, it goes under “Added work”.

    A `proposed` subtask is on hold until somebody gives it a status. A builder or a validator may add one.
    """
    if type.capitalize() not in TYPES:
        raise UsageError(f"'{type}' is not a type of item.", f"Use one of: {', '.join(TYPES).lower()}.")
    level = TYPES.index(type.capitalize())
    check_values(title, points, level)
    if proposed and level != SUBTASK:
        raise UsageError("Only a subtask can be proposed.", "Leave out --type.")
    permissions = ("shape", "mark", "judge") if proposed else ("shape",)
    with transaction(project, Caller(agent, role), *permissions) as change:
        loaded, named = change.open_items(as_list(to or None), session)
        if named and named[0].level >= level:
            raise UsageError(
                f"A {type.lower()} cannot go under the {TYPES[named[0].level].lower()} {to}.",
                "Name an item of a higher level.",
            )
        node = (
            subtask_node(title, as_contract(scope or title), points=points or 1)
            if level == SUBTASK
            else parent_node(level, title, scope or "", [])
        )
        parent = _parent_for(loaded, named[0] if named else None, level, title if named else _ADDED_WORK)
        item = loaded.backlog.add(parent, number(node, loaded.backlog.next_id(parent), level))
        change_dependencies(loaded, item, depends_on, ())
        links = change_links(loaded, item, link, ())
        loaded.backlog.roll_up([item])
        handling = [HandlingChange(item.as_mention(), hold=PROPOSED)] if proposed else []
        change.save(loaded, Record("add", links=links, handling=handling))
    return Shaped(loaded.session.key, view_item(loaded, item), list(item.fields), hold=PROPOSED if proposed else None)


def _parent_for(loaded: LoadedSession, parent: Item | None, level: int, title: str) -> Item | None:
    backlog = loaded.backlog
    for between in range(parent.level + 1 if parent else 0, level):
        existing = [
            item for item in (parent.children if parent else backlog.phases) if item.title == title == _ADDED_WORK
        ]
        parent = (
            existing[-1]
            if existing
            else backlog.add(parent, number(parent_node(between, title, "", []), backlog.next_id(parent), between))
        )
    return parent
