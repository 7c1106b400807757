"""`gc`: prune old local state."""

import time
from dataclasses import dataclass
from functools import partial

from planner.errors import UsageError
from planner.services.caller import Caller
from planner.services.recovery.prunable import Pruning
from planner.services.transaction import transaction
from planner.store.local.checkpoints import checkpoint_folders, read_checkpoint
from planner.store.local.outputs import output_folders
from planner.store.local.set_aside import aside_folders
from planner.store.project import Location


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
    """Remove what is older than `days`: automatic checkpoints, set-aside files, output and spare log entries."""
    if not days >= 0:
        raise UsageError(f"{days:g} is not a number of days.", "Give 0 or more.")
    with transaction(project, Caller(agent, role), "repair", dry_run=dry_run, needs_plan=not dry_run) as change:
        found, cutoff = change.project, time.time() - days * 86400
        automatic = [folder for folder in checkpoint_folders(found) if read_checkpoint(folder).automatic]
        paths = [
            path
            for path in (*automatic, *aside_folders(found), *output_folders(found))
            if path.stat().st_mtime <= cutoff
        ]
        log = Pruning(found, cutoff)
        paths += log.unused_files
        size = sum(file.stat().st_size for path in paths for file in (path, *path.rglob("*")) if file.is_file())
        if log.freed or log.unused_files:
            change.write_now(log.rewrite)
        for path in paths:
            change.write_now(partial(found.disk.delete, path))
        return Pruned([found.disk.display_path(path) for path in paths], size + log.freed, dry_run)
