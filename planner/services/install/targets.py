"""Installing into git, or into an agent host. The caller holds the project's lock."""

import shutil

from planner.hosts.base import Host
from planner.hosts.settings import has_mcp
from planner.services.install import formatters, githooks
from planner.services.install.apply import Installed, apply_edits
from planner.services.install.host_edits import host_edits
from planner.services.install.setup_checks import NO_MCP, NOT_ON_PATH
from planner.services.install.skill import skill_cautions
from planner.store.all_projects import all_projects
from planner.store.project import Project


def install_git(top: Project) -> Installed:
    hooks = githooks.Hooks(top)
    hooks.move_foreign()
    projects = all_projects(top) or [top]
    ignores = [edit for project in projects for edit in formatters.ignore_edits(project)]
    changed = apply_edits(top, [*hooks.edits(), githooks.attributes_edit(top), *ignores], adding=True)
    hooks.make_executable()
    githooks.configure(top)
    return Installed("git", changed, hooks.advice() + formatters.advice(projects[0]))


def install_host(project: Project, host: Host) -> Installed:
    changed = apply_edits(project, host_edits(project, host, removing=False), adding=True)
    warnings = [f"The guard can be off. {host.when_off}", *host.sandbox_faults(project), *skill_cautions(project, host)]
    if not shutil.which("planner"):
        warnings.append(NOT_ON_PATH)
    if not has_mcp():
        warnings.append(f"{NO_MCP}. Then run this again.")
    return Installed(host.name, changed, warnings)
