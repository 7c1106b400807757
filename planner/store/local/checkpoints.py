"""Named copies of a backlog, each in a folder of its own."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from planner.core.fields import Fields, as_text
from planner.core.hashes import fingerprint, seal
from planner.core.journal.records import Record
from planner.core.protection import TASKS
from planner.errors import PlannerError, UsageError
from planner.store.clock import timestamp
from planner.store.disk import read_quietly, replace_file, walk_files
from planner.store.git import Git
from planner.store.local.state import read_typed_state, write_state
from planner.store.local.ticks import latest_tick
from planner.store.project import Project
from planner.store.session import Session

CHECKPOINT_RECORD = "checkpoint.json"
_AUTOMATIC_KEPT = 20
_FINGERPRINTED_BYTES = 2**22


class CheckpointRecord(NamedTuple):
    created: str | None = None
    session: str | None = None
    seal: str | None = None
    commit: str | None = None
    automatic: bool = False
    dirty: Mapping[str, str] = {}  # the signature of each file that was uncommitted
    changed_files: Sequence[str] = ()  # since the checkpoint before
    tick: int | None = None  # of the last record that it holds

    @classmethod
    def from_json(cls, value: object) -> "CheckpointRecord":
        fields = Fields(value)
        return cls(
            created=fields.time("created"),
            session=fields.required("session", str),
            seal=fields.required("seal", str),
            commit=fields.optional("commit", str),
            automatic=fields.flag("automatic"),
            dirty=fields.table("dirty", as_text),
            changed_files=fields.texts("changed_files"),
            tick=fields.optional("tick", int),
        )

    def comes_after(self, record: Record) -> bool:
        if self.tick is None:
            return not record.tick and record.time <= str(self.created)
        return record.tick <= self.tick


def checkpoint_folders(project: Project) -> list[Path]:
    """List the checkpoints, oldest first. The record is written last, so a folder without one is no checkpoint."""
    folders = [record.parent for record in (project.worktree_state / "checkpoints").glob(f"*/{CHECKPOINT_RECORD}")]
    return sorted(folders, key=lambda folder: (read_checkpoint(folder).created or "", folder.name))


def read_checkpoint(folder: Path) -> CheckpointRecord:
    """Read a checkpoint's record. A damaged record is read as an empty one, which makes the checkpoint corrupted."""
    return read_typed_state(folder / CHECKPOINT_RECORD, CheckpointRecord.from_json) or CheckpointRecord()


def saved_tasks(folder: Path) -> bytes | None:
    """The tasks.json in a checkpoint. None if that is corrupted."""
    data = read_quietly(folder / TASKS)
    if data is None or seal(data) != read_checkpoint(folder).seal:
        return None
    return data


def find_checkpoint(project: Project, name: str) -> Path:
    for folder in checkpoint_folders(project):
        if folder.name == name:
            return folder
    raise PlannerError(
        "unknown-checkpoint", f"There is no checkpoint '{name}'.", "`planner checkpoint list` shows them."
    )


def save_checkpoint(session: Session, tasks: bytes, name: str | None = None, *, before: str | None = None) -> Path:
    """Save a copy of a backlog.

    An automatic checkpoint says what it came `before`. Only the latest of those are kept.
    """
    project, created = session.project, timestamp()
    folder = project.worktree_state / "checkpoints" / _checked_name(name, before, created)
    if (folder / CHECKPOINT_RECORD).exists():
        hint = "Choose another name, or delete that one."
        raise PlannerError("checkpoint-exists", f"There is a checkpoint '{name}' already.", hint)
    earlier = checkpoint_folders(project)
    record = CheckpointRecord(
        created, session.key, seal(tasks), project.commit, automatic=bool(before), tick=latest_tick(project)
    )
    record = _with_changed_files(record, project, earlier[-1] if earlier else None)
    with project.disk.failing("write", folder):
        replace_file(folder / TASKS, tasks)
        write_state(folder / CHECKPOINT_RECORD, record._asdict(), durable=True)
    with suppress(PlannerError):
        for old in [other for other in earlier if read_checkpoint(other).automatic][:-_AUTOMATIC_KEPT]:
            project.disk.delete(old)
    return folder


def _checked_name(name: str | None, before: str | None, created: str) -> str:
    if name is None:
        digits = re.sub(r"\D", "", created)
        opening = f"before-{before}" if before else "saved"
        return f"{opening}-{digits[:8]}-{digits[8:]}"
    if not re.fullmatch(r"\w(?:[\w .-]{0,62}\w)?", name):
        raise UsageError(
            f"'{name}' cannot name a checkpoint.", "Use up to 64 letters, digits, dots, dashes and spaces."
        )
    return name


def _with_changed_files(record: CheckpointRecord, project: Project, previous_folder: Path | None) -> CheckpointRecord:
    """The files that changed since the checkpoint before: by content in git, and by time outside it."""
    if not project.repository:
        if not previous_folder:
            return record
        since = (previous_folder / CHECKPOINT_RECORD).stat().st_mtime_ns
        return record._replace(changed_files=sorted(_modified_since(project, since)))
    git = Git(project)
    previous = read_checkpoint(previous_folder) if previous_folder else CheckpointRecord()
    dirty = {name: _signature(project.root / name) for name in git.uncommitted()}
    names = {*dirty, *previous.dirty}
    if previous.commit:
        names.update(git.names("diff", "--name-only", "--relative", "--no-renames", "-z", previous.commit, "HEAD"))
    changed = [
        name for name in names if previous.dirty.get(name) != (dirty.get(name) or _signature(project.root / name))
    ]
    return record._replace(dirty=dirty, changed_files=sorted(changed))


def _signature(path: Path) -> str:
    with suppress(OSError):
        found = path.stat()
        if found.st_size < _FINGERPRINTED_BYTES:
            return fingerprint(path.read_bytes())
        return f"{found.st_size} {found.st_mtime_ns}"
    return "absent"


def _modified_since(project: Project, since: int) -> list[str]:
    def is_searched(folder: Path) -> bool:
        return not folder.name.startswith(".") and folder.name not in ("node_modules", "__pycache__")

    files = walk_files(project.root, is_searched)
    return [project.disk.display_path(path) for path in files if path.lstat().st_mtime_ns > since]
