"""Making a target's edits, or taking them back."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from planner.core.hashing import fingerprint
from planner.errors import UsageError
from planner.services.installing import githooks
from planner.services.installing.edits import Edit
from planner.services.installing.hosts import HOOK_FILES
from planner.store.local.state import read_state
from planner.store.project import Location, Project, find_project
from planner.store.text import decode

TARGETS = ("git", *HOOK_FILES)


@dataclass
class Installed:
    target: str
    changed: list[str]
    warnings: list[str]


def project_for(target: str, location: Location | None) -> Project:
    if target not in TARGETS:
        raise UsageError(f"planner cannot be installed into '{target}'.", f"Use one of: {', '.join(TARGETS)}.")
    project = find_project(location)
    if target == "git":
        githooks.hook_paths(project)
    return project


def apply_edits(project: Project, edits: list[Edit], *, adding: bool) -> list[str]:
    """Every file is worked out before any is written, so a fault in one changes none."""
    disk, record = project.disk, project.worktree_state / "installed.json"
    originals, writes = read_state(record), {}
    for edit in edits:
        path = Path(os.path.realpath(edit.path)) if edit.path.name not in githooks.HOOKS else edit.path
        display_path, data = disk.display_path(path), disk.read_if_there(path)
        if not adding and b"planner" not in (data or b""):
            continue
        text, original = decode(data or b"", display_path)[0], originals.get(display_path, {})
        new: bytes | None = (edit.add(text) if adding else edit.remove(text)).encode()
        if new == text.encode():
            continue
        is_untouched = original.get("installed") == fingerprint(data or b"")
        if adding:
            began = original["bytes"] if is_untouched else None if data is None else data.hex()
            originals[display_path] = {"installed": fingerprint(new or b""), "bytes": began}
        elif is_untouched:
            new = None if original["bytes"] is None else bytes.fromhex(original["bytes"])
        writes[path] = new if new or is_untouched or edit.path.is_symlink() else None
    disk.write(record, json.dumps(originals).encode())
    for path, new in writes.items():
        if new is not None:
            disk.write(path, new)
        else:
            disk.delete(path)
            with suppress(OSError):
                if path.parent.name.startswith("."):
                    path.parent.rmdir()
    return [disk.display_path(path) for path in writes]
