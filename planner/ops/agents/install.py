"""`install`: set up git or an agent host."""

import shutil
from pathlib import Path

from planner.hosts import host_named
from planner.hosts.base import Host
from planner.hosts.settings import has_mcp
from planner.services.installing import formatters, githooks
from planner.services.installing.applying import Installed, SetupCheck, apply_edits, project_for
from planner.services.installing.checking import NO_MCP, NOT_ON_PATH, check_git, check_host
from planner.services.installing.hosts import host_edits
from planner.services.installing.skill import skill_cautions
from planner.store.local.lock import locked
from planner.store.project import Location, Project, starting_folder
from planner.store.projects import all_projects


def install(target: str, project: Location | None = None, *, check: bool = False) -> Installed:
    """Set up git or an agent host, for every plan in the repository. The user's own hooks, settings and links stay.

    With `check`, it writes nothing, and says what would work.
    """
    found = project_for(target, project)
    if check and target == "git":
        return _checked(target, check_git(found), [])
    if check:
        return _check_host(found, host_named(target), _launch_folder(found, project))
    with locked(found):
        if target == "git":
            return _install_git(found)
        return _install_host(found, host_named(target))


def _check_host(project: Project, host: Host, start: Path) -> Installed:
    cautions = []
    if not host.is_trust_readable:
        cautions.append(f"The guard may still be off: {host.when_off}")
    cautions += skill_cautions(project, host)  # not a fault, since the guard and MCP work without it
    return _checked(host.name, check_host(project, host, start), cautions)


def _checked(target: str, checks: list[SetupCheck], cautions: list[str]) -> Installed:
    return Installed(target, [], cautions, all(check.ok for check in checks), checks)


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


def _install_host(project: Project, host: Host) -> Installed:
    changed = apply_edits(project, host_edits(project, host, removing=False), adding=True)
    warnings = [f"The guard can be off. {host.when_off}", *host.sandbox_faults(project), *skill_cautions(project, host)]
    if not shutil.which("planner"):
        warnings.append(NOT_ON_PATH)
    if not has_mcp():
        warnings.append(f"{NO_MCP}. Then run this again.")
    return Installed(host.name, changed, warnings)
