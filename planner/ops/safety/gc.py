"""`gc`: prune old local state."""

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from planner.errors import UsageError
from planner.services.caller import Caller
from planner.services.transaction import transaction
from planner.store.local.aside import aside_folders
from planner.store.local.backups import Backups
from planner.store.local.checkpoints import checkpoint_folders, read_checkpoint
from planner.store.project import Location, Project


@dataclass
class Pruned:
    removed: list[str]
    bytes: int
    dry_run: bool


def gc(
    project: Location | None = None,
    *,
    days: float = 30,
    dry_run: bool = False,
    agent: str | None = None,
    role: str | None = None,
) -> Pruned:
    """Remove automatic checkpoints, set-aside files and other branches' backups that are older than `days`."""
    if not days >= 0:
        raise UsageError(f"{days:g} is not a number of days.", "Give 0 or more.")
    with transaction(project, Caller(agent, role), "repair", dry_run=dry_run, needs_plan=not dry_run) as change:
        result, paths = _survey(change.project, days, dry_run)
        for path in paths:
            change.write_now(partial(change.project.disk.delete, path))
        return result


def _survey(project: Project, days: float, dry_run: bool) -> tuple[Pruned, list[Path]]:
    backups = Backups(project)
    automatic = [folder for folder in checkpoint_folders(project) if read_checkpoint(folder).automatic]
    others = [branch for branch in backups.by_age() if branch not in (backups.branch, backups.ours())]
    old = [
        path
        for path in (*automatic, *aside_folders(project), *others)
        if time.time() - path.stat().st_mtime >= days * 86400
    ]
    paths = old + backups.unused_blobs(frozenset(old))
    size = sum(file.stat().st_size for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return Pruned([project.disk.display_path(path) for path in paths], size, dry_run), paths
