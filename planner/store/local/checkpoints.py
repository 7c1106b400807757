"""Named copies of a backlog, each in a folder of its own."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from planner.core.backlog.tree import Json
from planner.core.hashing import fingerprint, seal
from planner.core.journal.records import decode_all
from planner.core.protection import HISTORY, TASKS
from planner.errors import PlannerError, UsageError
from planner.store.disk import replace_file
from planner.store.git import Git
from planner.store.journal import timestamp
from planner.store.local.backups import read_quietly, read_state
from planner.store.project import Project
from planner.store.session import Session

_RECORD = "checkpoint.json"
_AUTOMATIC_KEPT = 20
_FINGERPRINTED_BYTES = 2**22


def checkpoint_folders(project: Project) -> list[Path]:
    """Oldest first. The record is written last, so a folder without one is no checkpoint."""
    folders = [record.parent for record in (project.worktree_state / "checkpoints").glob(f"*/{_RECORD}")]
    return sorted(folders, key=lambda folder: (str(read_record(folder).get("created")), folder.name))


def read_record(folder: Path) -> Json:
    return read_state(folder / _RECORD)


def saved_tasks(folder: Path) -> bytes | None:
    """None if the checkpoint is corrupted."""
    data = read_quietly(folder / TASKS)
    return data if data is not None and seal(data) == read_record(folder).get("seal") else None


def find_checkpoint(project: Project, name: str) -> Path:
    for folder in checkpoint_folders(project):
        if folder.name == name:
            return folder
    raise PlannerError(
        "unknown-checkpoint", f"There is no checkpoint '{name}'.", "`planner checkpoint list` shows them."
    )


def save_checkpoint(session: Session, tasks: bytes, name: str | None = None, *, before: str | None = None) -> Path:
    """An automatic checkpoint says what it came `before`. Only the latest of those are kept."""
    project, created = session.project, timestamp()
    if name is not None and not re.fullmatch(r"\w(?:[\w .-]{0,62}\w)?", name):
        raise UsageError(
            f"'{name}' cannot name a checkpoint.", "Use up to 64 letters, digits, dots, dashes and spaces."
        )
    stamp = re.sub(r"\D", "", created)
    folder = (
        project.worktree_state
        / "checkpoints"
        / (name or f"{(before and f'before-{before}') or 'saved'}-{stamp[:8]}-{stamp[8:]}")
    )
    if (folder / _RECORD).exists():
        raise PlannerError(
            "checkpoint-exists", f"There is a checkpoint '{name}' already.", "Choose another name, or delete that one."
        )
    earlier = checkpoint_folders(project)
    record = {
        "created": created,
        "session": session.key,
        "seal": seal(tasks),
        "commit": project.commit,
        "automatic": bool(before),
    }
    record |= _changed_files(project, read_record(earlier[-1]) if earlier else {}, earlier[-1] if earlier else None)
    with project.disk.failing("write", folder):
        replace_file(folder / TASKS, tasks)
        replace_file(folder / _RECORD, json.dumps(record).encode())
    with suppress(PlannerError):
        for old in [other for other in earlier if read_record(other).get("automatic")][:-_AUTOMATIC_KEPT]:
            project.disk.delete(old)
    return folder


def save_if_superseded(session: Session, live: Path, journal: bytes) -> None:
    """A checkout or reset took the journal back, and its backup is about to follow. Keep what that backup held."""
    kept = decode_all(read_quietly(live / HISTORY) or b"")[0]
    if kept and kept[-1]["id"].encode() not in journal and (tasks := read_quietly(live / TASKS)):
        save_checkpoint(session, tasks, before="rollback")


def _changed_files(project: Project, previous: Json, previous_folder: Path | None) -> Json:
    """The files that changed since the checkpoint before: by content in git, and by time outside it."""
    if not project.repository:
        since = (previous_folder / _RECORD).stat().st_mtime_ns if previous_folder else None
        return {"changed_files": sorted(_modified_since(project, since)) if since else []}
    git = Git(project)
    dirty = {name: _signature(project.root / name) for name in git.uncommitted()}
    was_dirty = previous.get("dirty", {})
    committed = (
        git.names("diff", "--name-only", "--relative", "--no-renames", "-z", previous["commit"], "HEAD")
        if previous.get("commit")
        else []
    )
    names = {*dirty, *was_dirty, *committed}
    return {
        "dirty": dirty,
        "changed_files": sorted(
            name for name in names if was_dirty.get(name) != (dirty.get(name) or _signature(project.root / name))
        ),
    }


def _signature(path: Path) -> str:
    with suppress(OSError):
        found = path.stat()
        return (
            fingerprint(path.read_bytes())
            if found.st_size < _FINGERPRINTED_BYTES
            else f"{found.st_size} {found.st_mtime_ns}"
        )
    return "absent"


def _modified_since(project: Project, since: int) -> list[str]:
    found = []
    for folder, subfolders, names in os.walk(project.root):
        subfolders[:] = [
            name for name in subfolders if not name.startswith(".") and name not in ("node_modules", "__pycache__")
        ]
        paths = (Path(folder, name) for name in names)
        found += [project.disk.display_path(path) for path in paths if path.lstat().st_mtime_ns > since]
    return found
