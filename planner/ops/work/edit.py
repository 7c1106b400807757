"""`edit`: change an item by hand."""

from collections.abc import Sequence

from planner.core.backlog.changes import FieldChange
from planner.core.backlog.marks import leaves_to_mark, set_statuses
from planner.core.backlog.nodes import as_contract
from planner.core.backlog.order import USER_PRIORITIES
from planner.core.backlog.status import OBSOLETE
from planner.core.backlog.tree import Backlog, Item
from planner.core.journal.records import HandlingChange, Record
from planner.errors import UsageError
from planner.services.arguments import as_list
from planner.services.caller import Caller
from planner.services.item_edits import Shaped, change_dependencies, change_links, check_values
from planner.services.load.plan import SessionName
from planner.services.obsolete_warning import warn_of_obsolete
from planner.services.proof.checks import change_checks
from planner.services.results.item_views import view_item
from planner.services.transaction import transaction
from planner.store.project import Location


def edit(
    id: str,
    project: Location | None = None,
    *,
    title: str | None = None,
    scope: str | None = None,
    points: float | None = None,
    depends_on: Sequence[str] = (),
    not_depends_on: Sequence[str] = (),
    link: Sequence[str] = (),
    unlink: Sequence[str] = (),
    drop: bool = False,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
    priority: str | None = None,
    manual: bool | None = None,
    check: Sequence[str] = (),
    no_check: Sequence[str] = (),
    automated: bool = False,
) -> Shaped:
    """Change an item. A parent's scope is its description, and its links and priority are those of its subtasks.

    A check from a named agent, or from a caller that is `automated`, is not run until a person accepts it.
    """
    has_a_value = any(value is not None for value in (title, scope, points, priority, manual))
    if not has_a_value and not any((depends_on, not_depends_on, link, unlink, drop, check, no_check)):
        raise UsageError("Nothing to change was given.", "See `planner edit --help`.")
    if priority is not None and priority.lower() not in USER_PRIORITIES:
        raise UsageError(f"'{priority}' is not a priority.", f"Use one of: {', '.join(USER_PRIORITIES)}.")
    with transaction(project, Caller(agent, role, automated=automated), "shape") as change:
        loaded, (item,) = change.open_items([id], session)
        backlog = loaded.backlog
        check_values(title, points, item.level)
        _set_fields(backlog, item, title, scope, points)
        change_dependencies(loaded, item, depends_on, not_depends_on)
        links = change_links(loaded, item, link, unlink)
        if drop:
            set_statuses(backlog, leaves_to_mark(backlog, [item], OBSOLETE), OBSOLETE)
        warnings = warn_of_obsolete(change, loaded)
        changed = [entry.field for entry in backlog.unsaved if isinstance(entry, FieldChange)]
        if links:
            changed.append("prd_selectors")
        handling = []
        if priority is not None:
            priority = priority.lower()
            changed.append("priority")
        if manual is not None:
            changed.append("manual")
        if priority is not None or manual is not None:
            handling = [HandlingChange(subtask.as_mention(), priority, manual) for subtask in item.subtasks()]
        checks = change_checks(loaded, item, change.caller, as_list(check), as_list(no_check))
        if checks:
            changed.append("checks")
        if changed:
            change.save(
                loaded, Record("edit", items=[item.as_mention()], links=links, handling=handling, checks=checks)
            )
    return Shaped(loaded.session.key, view_item(loaded, item), list(dict.fromkeys(changed)), warnings=warnings)


def _set_fields(backlog: Backlog, item: Item, title: str | None, scope: str | None, points: float | None) -> None:
    if title is not None:
        backlog.set(item, "title", " ".join(title.split()))
    if scope is not None:
        text = scope.strip() or item.title
        if item.is_subtask:
            backlog.set(item, "context_scope", as_contract(text))
        else:
            backlog.set(item, "description", text)
    if points is not None:
        backlog.set(item, "story_points", int(points) if points == int(points) else points)
