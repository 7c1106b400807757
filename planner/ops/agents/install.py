"""`install`: set up git or an agent host."""

from pathlib import Path

from planner.hosts import host_named
from planner.hosts.base import Host
from planner.services.install.apply import Installed, SetupCheck, project_for
from planner.services.install.setup_checks import check_git, check_host
from planner.services.install.skill import skill_cautions
from planner.services.install.targets import install_git, install_host
from planner.store.local.lock import locked
from planner.store.project import Location, Project, starting_folder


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
            return install_git(found)
        return install_host(found, host_named(target))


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
