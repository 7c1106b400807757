"""`add`: add an item by hand."""

from collections.abc import Sequence

from planner.core.backlog.ids import SUBTASK
from planner.core.backlog.nodes import as_contract, number, parent_node, subtask_node
from planner.core.backlog.order import PROPOSED
from planner.core.backlog.tree import TYPES, Backlog, Item
from planner.core.journal.records import HandlingChange, Record
from planner.errors import UsageError
from planner.services.arguments import as_list
from planner.services.caller import Caller
from planner.services.item_edits import Shaped, change_dependencies, change_links, check_values
from planner.services.load.plan import SessionName
from planner.services.results.item_views import view_item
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
        if level == SUBTASK:
            node = subtask_node(title, as_contract(scope or title), points=points or 1)
        else:
            node = parent_node(level, title, scope or "", [])
        if named:
            parent = _parent_for(loaded.backlog, named[0], level, title)
        else:
            parent = _parent_for(loaded.backlog, None, level, _ADDED_WORK)
        item = loaded.backlog.add(parent, number(node, loaded.backlog.next_id(parent), level))
        change_dependencies(loaded, item, depends_on, ())
        links = change_links(loaded, item, link, ())
        loaded.backlog.roll_up([item])
        handling = [HandlingChange(item.as_mention(), hold=PROPOSED)] if proposed else []
        change.save(loaded, Record("add", links=links, handling=handling))
    return Shaped(loaded.session.key, view_item(loaded, item), list(item.fields), hold=PROPOSED if proposed else None)


def _parent_for(backlog: Backlog, parent: Item | None, level: int, title: str) -> Item | None:
    """Make the levels between a parent and a new item, each with this title. Those for added work are used again."""
    first_level = parent.level + 1 if parent else 0
    for between in range(first_level, level):
        siblings = parent.children if parent else backlog.phases
        same = [item for item in siblings if item.title == title]
        if same and title == _ADDED_WORK:
            parent = same[-1]
        else:
            node = parent_node(between, title, "", [])
            parent = backlog.add(parent, number(node, backlog.next_id(parent), between))
    return parent
