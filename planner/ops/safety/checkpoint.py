"""`checkpoint`: named states of the backlog."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from planner.core.backlog.progress import Progress, measure
from planner.core.backlog.tree import Backlog, Json
from planner.core.journal.applying import apply_changes
from planner.core.journal.difference import between
from planner.errors import PlannerError, UsageError
from planner.services.caller import Caller
from planner.services.loading.history import carried_sessions
from planner.services.loading.plan import LoadedSession, Plan
from planner.services.results.changes import ItemChange, view_changes
from planner.services.transaction import locked_plan, save
from planner.store.journal import timestamp
from planner.store.local.checkpoints import (
    checkpoint_folders,
    find_checkpoint,
    read_record,
    save_checkpoint,
    saved_tasks,
)
from planner.store.project import Location, Project
from planner.store.tasks import TasksFile

ACTIONS = ("create", "list", "show", "restore", "delete")


@dataclass
class Checkpoint:
    name: str
    state: Literal["valid", "stale", "corrupted"]
    created: str | None
    session: str | None
    commit: str | None
    automatic: bool
    changed_files: list[str]  # since the checkpoint before


@dataclass
class Checkpoints:
    action: str
    checkpoints: list[Checkpoint]
    progress: Progress | None = None
    changes: list[ItemChange] = field(default_factory=list)  # what restoring it does
    dry_run: bool = False


def checkpoint(
    action: str = "list",
    name: str | None = None,
    project: Location | None = None,
    *,
    dry_run: bool = False,
    agent: str | None = None,
    role: str | None = None,
) -> Checkpoints:
    """Create, list, show, restore or delete a checkpoint.

    Restoring one is a change like any other, and can be undone.
    """
    if (
        action not in ACTIONS
        or (name is None and action not in ("create", "list"))
        or (dry_run and action != "restore")
    ):
        raise UsageError(
            f"`checkpoint {action}` cannot be run like this.",
            "Use create [NAME], list, show NAME, restore NAME [--dry-run] or delete NAME.",
        )
    if action == "list":
        found = Plan.at(project).project
        return Checkpoints(action, [_view(found, folder) for folder in checkpoint_folders(found)])
    if action == "show" or dry_run:
        return _compare(Plan.at(project), action, str(name), dry_run)[0]
    caller = Caller(agent, role)
    with locked_plan(project, caller, *(() if action == "create" else ("repair",))) as plan:
        if action == "restore":
            result, loaded = _compare(plan, action, str(name), dry_run)
            if loaded and loaded.backlog.changes:
                loaded.require_writable()
                save(loaded, "checkpoint", caller, {"checkpoint": name}, bulk=True)
            return result
        folder = (
            save_checkpoint(plan.current, plan.open().tasks.data, name)
            if action == "create"
            else find_checkpoint(plan.project, str(name))
        )
        result = Checkpoints(action, [_view(plan.project, folder)])
        if action == "delete":
            plan.project.disk.delete(folder)
        return result


def _view(project: Project, folder: Path) -> Checkpoint:
    record = read_record(folder)
    is_stale = str(record.get("created")) < timestamp(datetime.now(UTC) - timedelta(hours=project.settings.stale_hours))
    state: Literal["valid", "stale", "corrupted"] = (
        "corrupted" if saved_tasks(folder) is None else "stale" if is_stale else "valid"
    )
    return Checkpoint(
        folder.name,
        state,
        record.get("created"),
        record.get("session"),
        record.get("commit"),
        bool(record.get("automatic")),
        record.get("changed_files", []),
    )


def _compare(plan: Plan, action: str, name: str, dry_run: bool) -> tuple[Checkpoints, LoadedSession | None]:
    """Applies the checkpoint to the opened backlog, in memory."""
    folder = find_checkpoint(plan.project, name)
    result = Checkpoints(action, [_view(plan.project, folder)], dry_run=dry_run)
    data, key = saved_tasks(folder), str(result.checkpoints[0].session)
    try:
        if data is None:
            raise PlannerError(
                "corrupted-checkpoint",
                f"The checkpoint '{name}' is corrupted.",
                "Use another; `planner checkpoint list` shows them.",
            )
        saved = TasksFile(data, name).backlog
        result.progress = measure(saved.subtasks())
        loaded = plan.open(key if "/" in key else None)
        apply_changes(loaded.backlog, _changes_towards(saved, key, loaded))
    except PlannerError:
        if action == "show":
            return result, None
        raise
    loaded.backlog.roll_up(loaded.backlog.subtasks() if key != loaded.session.key else [])
    result.changes = view_changes(loaded.backlog.changes, loaded.prefix)
    return result, loaded


def _changes_towards(saved: Backlog, key: str, loaded: LoadedSession) -> list[Json]:
    """From before a delta, only statuses come back: the items now answer to another PRD."""
    changes = between(loaded.backlog, saved)
    if key == loaded.session.key:
        return changes
    if key not in [session.key for session in carried_sessions(loaded)]:
        message = f"That checkpoint is of the session {key}, which this plan does not carry on."
        raise PlannerError("other-session", message, "Switch to the branch on which it was made.")
    return [change for change in changes if change.get("field") == "status" and change["from"] != "Obsolete"]
