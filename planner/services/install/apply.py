"""Making a target's edits, or taking them back."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from planner.core.hashes import fingerprint
from planner.core.text import decode
from planner.errors import UsageError
from planner.hosts import HOSTS
from planner.services.guard.paths import nearest_folder
from planner.services.install import githooks
from planner.services.install.file_edits import Edit
from planner.store.disk import names_in_folder
from planner.store.git import Git
from planner.store.git_process import require_recent_git
from planner.store.local.state import read_state
from planner.store.project import Location, Project, find_project

TARGETS = ("git", *HOSTS)
_EMPTY_FOLDERS = "/"  # the key, which is no file's name, of the folders that were empty before an install


@dataclass
class SetupCheck:
    name: str  # guard, start hook, MCP, commit guard or merge driver
    ok: bool
    missing: list[str]


@dataclass
class Installed:
    target: str
    changed: list[str]
    warnings: list[str]
    ok: bool = True
    checks: list[SetupCheck] = field(default_factory=list)  # only with `check`


def project_for(target: str, location: Location | None) -> Project:
    if target not in TARGETS:
        raise UsageError(f"planner cannot be installed into '{target}'.", f"Use one of: {', '.join(TARGETS)}.")
    project = find_project(location)
    if target != "git":
        return project.code
    Git(project).require("rev-parse", "--git-dir")
    require_recent_git(project.root)
    return project.top


def apply_edits(project: Project, edits: list[Edit], *, adding: bool) -> list[str]:
    """Make or take back the edits, and return the files that changed.

    Every file is worked out before any is written, so a fault in one changes none.
    """
    disk = project.disk
    record = project.worktree_state / "installed.json"
    originals = read_state(record)
    writes: dict[Path, bytes | None] = {}  # None deletes the file
    for edit in edits:
        path = edit.path if edit.path.stem in githooks.HOOKS else Path(os.path.realpath(edit.path))
        display_path = disk.display_path(path)
        old = writes[path] if path in writes else disk.read_if_there(path)
        if not adding and b"planner" not in (old or b""):
            continue
        text = decode(old or b"", display_path)[0]
        change = edit.add if adding else edit.remove
        new = change(text).encode()
        if new == text.encode():
            continue
        original = originals.get(display_path, {})
        is_untouched = original.get("installed") == fingerprint(old or b"")
        if adding:
            began = original["bytes"] if is_untouched else _to_hex(old)
            originals[display_path] = {"installed": fingerprint(new), "bytes": began}
            writes[path] = new
        elif is_untouched and not _held_our_lines(edit, original["bytes"], display_path):
            writes[path] = _from_hex(original["bytes"])
        elif new or edit.path.is_symlink():
            writes[path] = new
        else:
            writes[path] = None
    users_folders = originals.setdefault(_EMPTY_FOLDERS, [])
    for path in writes:
        folder = nearest_folder(path)
        if not names_in_folder(folder):
            users_folders.append(disk.display_path(folder))
    disk.write(record, json.dumps(originals).encode())
    for path, data in writes.items():
        if data is None:
            _delete_with_folders(project, path, users_folders)
        else:
            disk.write(path, data)
    return [disk.display_path(path) for path in writes]


def _held_our_lines(edit: Edit, original: str | None, display_path: str) -> bool:
    """Whether an earlier install, perhaps a teammate's, had written in the file before this one did."""
    text = decode(_from_hex(original) or b"", display_path)[0]
    return edit.remove(text) != text


def _to_hex(data: bytes | None) -> str | None:
    return None if data is None else data.hex()


def _from_hex(text: str | None) -> bytes | None:
    return None if text is None else bytes.fromhex(text)


def _delete_with_folders(project: Project, path: Path, users_folders: list[str]) -> None:
    """Delete a file, and the folders that this leaves empty, unless they were there before."""
    project.disk.delete(path)
    with suppress(OSError):  # a folder holds something else
        for folder in path.parents:
            if project.root not in folder.parents or project.disk.display_path(folder) in users_folders:
                break
            folder.rmdir()
