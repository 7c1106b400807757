"""`install`: set up git or an agent host."""

import shutil

from planner.services.installing import formatters, githooks
from planner.services.installing.applying import Installed, apply_edits, project_for
from planner.services.installing.hosts import codex_state_folder, host_edits
from planner.store.local.lock import locked
from planner.store.project import Location

_TRUST = {
    "codex": "Codex skips a new hook until you trust it in /hooks.",
    "gemini": "Gemini CLI asks you to trust a new hook.",
}


def install(target: str, project: Location | None = None) -> Installed:
    """Set up git or an agent host for this project. The user's own hooks, settings and links stay."""
    found = project_for(target, project)
    with locked(found):
        if target == "git":
            githooks.move_foreign_hooks(found)
            changed = apply_edits(found, githooks.git_edits(found) + formatters.ignore_edits(found), adding=True)
            githooks.configure(found)
        else:
            changed = apply_edits(found, host_edits(found, target, removing=False), adding=True)
    warnings = [_TRUST[target]] if target in _TRUST else []
    if target == "codex" and codex_state_folder(found).encode() not in found.disk.read(
        found.root / ".codex/config.toml"
    ):
        warnings.append(
            f'Add "{codex_state_folder(found)}" to writable_roots in .codex/config.toml, or Codex cannot mark work.'
        )
    if target == "git":
        warnings += formatters.advice(found)
    elif not shutil.which("planner"):
        warnings.append("`planner` is not on the PATH, and the host will look for it there.")
    return Installed(target, changed, warnings)
