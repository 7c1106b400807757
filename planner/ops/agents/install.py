"""`install`: set up git or an agent host."""

import shutil
from pathlib import Path

from planner.services.installing import formatters, githooks
from planner.services.installing.applying import Installed, apply_edits, project_for
from planner.services.installing.checking import NO_MCP, NOT_ON_PATH, check_git, check_host, sandbox_faults
from planner.services.installing.hosts import has_mcp, host_edits
from planner.services.installing.trust import WHEN_OFF
from planner.store.local.lock import locked
from planner.store.project import Location, Project, starting_folder
from planner.store.projects import all_projects


def install(target: str, project: Location | None = None, *, check: bool = False) -> Installed:
    """Set up git or an agent host, for every plan in the repository. The user's own hooks, settings and links stay.

    With `check`, it writes nothing, and says what would work.
    """
    found = project_for(target, project)
    if check:
        checks = check_git(found) if target == "git" else check_host(found, target, _launch_folder(found, project))
        cautions = [f"The guard may still be off: {WHEN_OFF[target]}"] if target in ("claude", "cursor") else []
        return Installed(target, [], cautions, all(own.ok for own in checks), checks)
    with locked(found):
        return _install_git(found) if target == "git" else _install_host(found, target)


def _launch_folder(found: Project, named: Location | None) -> Path:
    return found.root if named else starting_folder(".")


def _install_git(top: Project) -> Installed:
    hooks = githooks.Hooks(top)
    hooks.move_foreign()
    projects = all_projects(top) or [top]
    ignores = [edit for project in projects for edit in formatters.ignore_edits(project)]
    changed = apply_edits(top, [*hooks.edits(), githooks.attributes_edit(top), *ignores], adding=True)
    hooks.make_executable()
    githooks.configure(top)
    return Installed("git", changed, hooks.advice() + formatters.advice(projects[0]))


def _install_host(project: Project, host: str) -> Installed:
    changed = apply_edits(project, host_edits(project, host, removing=False), adding=True)
    warnings = [f"The guard can be off. {WHEN_OFF[host]}"]
    if host == "codex":
        warnings += sandbox_faults(project)
    if not shutil.which("planner"):
        warnings.append(NOT_ON_PATH)
    if not has_mcp():
        warnings.append(f"{NO_MCP}. Then run this again.")
    return Installed(host, changed, warnings)
