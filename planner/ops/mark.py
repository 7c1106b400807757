"""`mark`: set the status of items."""

from collections.abc import Sequence
from dataclasses import dataclass

from planner.core.work.backlog import Json
from planner.core.work.marking import leaves_to_mark, set_statuses
from planner.core.work.status import FAILED, parse_status, read_status
from planner.errors import UsageError
from planner.ops.caller import Caller
from planner.ops.plan import Opened, SessionName
from planner.ops.writing import locked_plan, open_to_change, save
from planner.store.project import Location


@dataclass
class StatusChange:
    id: str
    title: str
    status: str
    previous: str


@dataclass
class Marked:
    session: str
    changed: list[StatusChange]
    unblocked: list[str]
    warnings: list[str]


def mark(
    ids: str | Sequence[str],
    status: str,
    project: Location | None = None,
    *,
    note: str | None = None,
    error: str | None = None,
    force: bool = False,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
) -> Marked:
    """Set the status of subtasks, or of all the subtasks under a parent. All of them change, or none."""
    wanted = parse_status(status)
    if error and wanted != FAILED:
        raise UsageError("--error goes only with the status Failed.", "Use --note for other remarks.")
    caller = Caller(agent, role)
    with locked_plan(project, caller, "mark", "judge") as plan:
        opened, items = open_to_change(plan, ids, session)
        leaves = leaves_to_mark(items, wanted)
        unblocked = set_statuses(opened.backlog, leaves, wanted, force=force)
        details: Json = {
            key: value for key, value in {"note": note and {"text": note}, "error": error}.items() if value
        }
        if opened.backlog.changes or details:
            named = dict.fromkeys(items + leaves if error else items)
            save(opened, "mark", caller, details | {"items": [item.mention() for item in named]}, bulk=len(leaves) > 1)
    return Marked(opened.session.key, status_changes(opened), [opened.id_of(item) for item in unblocked], [])


def status_changes(opened: Opened) -> list[StatusChange]:
    return [
        StatusChange(
            opened.prefix + change["item"], change["title"], read_status(change["to"]), read_status(change["from"])
        )
        for change in opened.backlog.changes
        if change.get("field") == "status"
    ]
