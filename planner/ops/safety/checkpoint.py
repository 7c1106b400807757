"""`checkpoint`: named states of the backlog."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from planner.core.backlog.changes import BacklogChange, Mention, changes_to
from planner.core.backlog.file import TasksFile
from planner.core.backlog.progress import Progress, measure
from planner.core.backlog.status import OBSOLETE
from planner.core.backlog.tree import Backlog
from planner.core.journal.apply import apply_changes
from planner.core.journal.difference import between
from planner.core.journal.ledger import Ledger
from planner.core.journal.records import Record
from planner.errors import PlannerError, UsageError
from planner.services.caller import Caller
from planner.services.load.plan import LoadedSession
from planner.services.results.changes import ItemChange, view_changes
from planner.services.transaction import Transaction, transaction
from planner.store.clock import timestamp
from planner.store.local.checkpoints import (
    CheckpointRecord,
    checkpoint_folders,
    find_checkpoint,
    read_checkpoint,
    save_checkpoint,
    saved_tasks,
)
from planner.store.project import Location, Project, find_project
from planner.store.session import Session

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
    if not _is_valid_use(action, name, dry_run):
        hint = "Use create [NAME], list, show NAME, restore NAME [--dry-run] or delete NAME."
        raise UsageError(f"`checkpoint {action}` cannot be run like this.", hint)
    if action == "list":
        found = find_project(project)
        return Checkpoints(action, [_view(found, folder) for folder in checkpoint_folders(found)])
    permissions = [] if action == "create" else ["repair"]
    is_read = dry_run or action == "show"
    with transaction(project, Caller(agent, role), *permissions, dry_run=is_read, needs_plan=not is_read) as change:
        if action == "create":
            loaded = change.plan.open()
            saved = change.write_now(lambda: save_checkpoint(loaded.session, loaded.tasks.data, name))
            return Checkpoints(action, [_view(change.project, saved)] if saved else [])
        folder = find_checkpoint(change.project, str(name))
        result = Checkpoints(action, [_view(change.project, folder)], dry_run=dry_run)
        if action == "delete":
            change.write_now(lambda: change.project.disk.delete(folder))
        elif action == "restore":
            _restore(change, folder, result)
        else:
            with suppress(PlannerError):  # one that cannot be restored is still shown
                _restore(change, folder, result)
        return result


def _is_valid_use(action: str, name: str | None, dry_run: bool) -> bool:
    if dry_run and action != "restore":
        return False
    if name is None:
        return action in ("create", "list")
    return action in ACTIONS


def _view(project: Project, folder: Path) -> Checkpoint:
    record = read_checkpoint(folder)
    stale_before = timestamp(datetime.now(UTC) - timedelta(hours=project.settings.stale_hours))
    state: Literal["valid", "stale", "corrupted"] = "valid"
    if saved_tasks(folder) is None:
        state = "corrupted"
    elif str(record.created) < stale_before:
        state = "stale"
    return Checkpoint(
        name=folder.name,
        state=state,
        created=record.created,
        session=record.session,
        commit=record.commit,
        automatic=record.automatic,
        changed_files=list(record.changed_files),
    )


def _restore(change: Transaction, folder: Path, result: Checkpoints) -> None:
    data, record = saved_tasks(folder), read_checkpoint(folder)
    if data is None:
        hint = "Use another; `planner checkpoint list` shows them."
        raise PlannerError("corrupted-checkpoint", f"The checkpoint '{folder.name}' is corrupted.", hint)
    saved = TasksFile(data, folder.name).backlog
    result.progress = measure(saved.subtasks())
    session = Session.from_key(change.project, str(record.session))
    loaded = change.plan.open(session.key if session.owner else None)
    backlog = loaded.backlog
    loaded.identify()
    _identify_as_saved(saved, record, loaded)
    apply_changes(backlog, _changes_towards(saved, session.key, loaded))
    if session.key != loaded.session.key:
        backlog.roll_up(backlog.subtasks())
    result.changes = view_changes(backlog.unsaved, backlog)
    if result.changes:
        loaded.require_writable()
        change.save(loaded, Record("checkpoint", checkpoint=folder.name), bulk=True)


def _identify_as_saved(saved: Backlog, record: CheckpointRecord, loaded: LoadedSession) -> None:
    """An id may have passed to another item since, so the journal is replayed only as far as the checkpoint."""
    journals = {
        session.key: [own for own in session.journal.records if record.comes_after(own)]
        for session in loaded.carried_sessions
    }
    ledger = Ledger(journals, saved)
    for item in saved.walk():
        then = ledger.of(item)
        if not then.present:
            continue
        if now := loaded.ledger.find(Mention(then.id, then.title, then.identity)):
            item.identity = now.item.identity if now.item else now.identity


def _changes_towards(saved: Backlog, key: str, loaded: LoadedSession) -> list[BacklogChange]:
    """From before a delta, only statuses come back: the items now answer to another PRD."""
    changes = between(loaded.backlog, saved)
    if key == loaded.session.key:
        return changes
    if key not in [session.key for session in loaded.carried_sessions]:
        message = f"That checkpoint is of the session {key}, which this plan does not carry on."
        raise PlannerError("other-session", message, "Switch to the branch on which it was made.")
    return [change for change in changes_to("status", changes) if change.old != OBSOLETE]
