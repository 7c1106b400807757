"""`install` and `uninstall`."""

import json
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from planner.core.hashing import fingerprint
from planner.errors import UsageError
from planner.ops.setup import githooks
from planner.ops.setup.edits import Edit
from planner.ops.setup.hosts import HOOK_FILES, host_edits
from planner.store.local.backups import read_state
from planner.store.local.lock import locked
from planner.store.project import Location, Project, find_project
from planner.store.text import decode

TARGETS = ("git", *HOOK_FILES)
_TRUST = {
    "codex": "Codex skips a new hook until you trust it in /hooks.",
    "gemini": "Gemini CLI asks you to trust a new hook.",
}


@dataclass
class Installed:
    target: str
    changed: list[str]
    warnings: list[str]


def install(target: str, project: Location | None = None) -> Installed:
    """Set up git or an agent host for this project. The user's own hooks, settings and links stay."""
    found = _project(target, project)
    with locked(found):
        if target == "git":
            githooks.move_foreign_hooks(found)
        changed = _apply(
            found,
            githooks.git_edits(found) if target == "git" else host_edits(found, target, removing=False),
            adding=True,
        )
        if target == "git":
            githooks.configure(found)
    warnings = [_TRUST[target]] if target in _TRUST else []
    if target != "git" and not shutil.which("planner"):
        warnings.append("`planner` is not on the PATH, and the host will look for it there.")
    return Installed(target, changed, warnings)


def uninstall(target: str, project: Location | None = None) -> Installed:
    """Take out what `install` added. A file that nobody has changed since ends as it began."""
    found = _project(target, project)
    with locked(found):
        changed = _apply(
            found,
            githooks.git_edits(found) if target == "git" else host_edits(found, target, removing=True),
            adding=False,
        )
        if target == "git":
            githooks.return_foreign_hooks(found)
            githooks.unconfigure(found)
    return Installed(target, changed, [])


def _project(target: str, location: Location | None) -> Project:
    if target not in TARGETS:
        raise UsageError(f"planner cannot be installed into '{target}'.", f"Use one of: {', '.join(TARGETS)}.")
    project = find_project(location)
    if target == "git":
        githooks.hook_paths(project)
    return project


def _apply(project: Project, edits: list[Edit], *, adding: bool) -> list[str]:
    """Every file is worked out before any is written, so a fault in one changes none."""
    disk, record = project.disk, project.worktree_state / "installed.json"
    originals, writes = read_state(record), {}
    for edit in edits:
        path = Path(os.path.realpath(edit.path)) if edit.path.name not in githooks.HOOKS else edit.path
        shown, data = disk.shown(path), disk.read_if_there(path)
        if not adding and b"planner" not in (data or b""):
            continue
        text, original = decode(data or b"", shown)[0], originals.get(shown, {})
        new: bytes | None = (edit.add(text) if adding else edit.remove(text)).encode()
        if new == text.encode():
            continue
        is_untouched = original.get("installed") == fingerprint(data or b"")
        if adding:
            began = original["bytes"] if is_untouched else None if data is None else data.hex()
            originals[shown] = {"installed": fingerprint(new or b""), "bytes": began}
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
    return [disk.shown(path) for path in writes]
