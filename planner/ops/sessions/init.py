"""`init`: write a starter PRD, and with a host, set the project up for a run."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from planner.errors import PlannerError, UsageError
from planner.hosts import HOSTS, host_named
from planner.store.project import Location, Project, find_project, starting_folder
from planner.store.repository import find_repository
from planner.store.templates import render


@dataclass
class Initialised:
    prd: str
    prd_kept: bool = False  # this and the rest come only with a host
    settings_file: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # those added, by names such as agents.builder.with
    kept: list[str] = field(default_factory=list)  # the settings that were there already
    changed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    next: str | None = None


def init(
    project: Location | None = None, *, prd: Location | None = None, name: str | None = None, host: str | None = None
) -> Initialised:
    """Write a PRD to fill in, in this very folder. It never overwrites one.

    With a `host`, a PRD that is there is kept. The settings get the checks and agents that they lack, and planner is
    installed for git and that host. None of the project's commands is run.
    """
    root = starting_folder(project)
    here = Project(root, find_repository(root))
    if host:
        return _set_up(_project_around(here), prd, name, host)
    path = here.prd_path(prd)
    display_path = here.disk.display_path(path)
    if path.exists():
        raise PlannerError("prd-exists", f"{display_path} already exists.", "Run `planner start` to plan from it.")
    here.disk.write(path, _starter(here, name))
    return Initialised(display_path)


def _starter(project: Project, name: str | None) -> bytes:
    return render(project, "PRD.md.j2", name=name or project.root.name or "My project").encode(errors="replace")


def _project_around(here: Project) -> Project:
    """The project that a folder belongs to. Outside git, a PRD in some folder above says nothing about it."""
    if here.repository:
        return find_project(here.root)
    return here


def _set_up(project: Project, prd: Location | None, name: str | None, host: str) -> Initialised:
    from planner.services.project_setup.choices import choose_settings
    from planner.services.project_setup.settings_file import SettingsFile

    if host not in HOSTS:
        raise UsageError(f"'{host}' is not a host.", f"Use one of: {', '.join(HOSTS)}.")
    choices, path = choose_settings(project, host), project.prd_path(prd)
    result = Initialised(project.name_of(path), path.exists(), kept=choices.kept, warnings=choices.advice)
    if not result.prd_kept and project.session_names():
        hint = "Bring it back with `planner restore`, or name it with --prd FILE."
        raise PlannerError("no-prd", f"This project has a plan, and its {result.prd} is missing.", hint)
    is_prd_settled = project.settings.prd or project.session_names()
    if path != project.prd_path() and not is_prd_settled:
        choices.values["prd"] = result.prd
    file = SettingsFile(project.root)
    result.settings_file = file.path.name
    result.settings = choices.values | {f"agents.{role}.with": own for role, own in choices.agents.items()}
    settings = file.with_added(choices.values, choices.agents)

    _install(project, host, result)  # first, as a host's own file may be refused
    if result.settings:
        file.write(settings)
        result.changed.append(file.path.name)
    if not result.prd_kept:
        project.disk.write(path, _starter(project, name))
        result.changed.append(result.prd)
    result.changed += _ignore(project.code, choices.ignored)
    is_part_of_a_repository = project.prefix and not project.settings.inherit
    if is_part_of_a_repository and result.settings:
        result.warnings.append(
            f"This sets up only {project.prefix} of the repository. For all of it, run this in {project.top.root}."
        )
    result.next = _next_command(Project(project.root, project.repository), path, host)
    return result


def _install(project: Project, host: str, result: Initialised) -> None:
    from planner.services.install.targets import install_git, install_host
    from planner.store.git_process import require_recent_git
    from planner.store.local.lock import locked

    if project.repository:
        require_recent_git(project.root)
    with locked(project.code):
        installs = [install_host(project.code, host_named(host))]
    if project.repository:
        with locked(project.top):
            installs.append(install_git(project.top))
    else:
        result.warnings.append("This is no git repository, and `planner run` needs one.")
    for installed in installs:
        result.changed += installed.changed
        result.warnings += installed.warnings


def _ignore(project: Project, lines: list[str]) -> list[str]:
    """Keep what the tests leave behind out of git. Returns the files that changed."""
    from planner.core.guard.gitignore import ignored_by
    from planner.store.disk import read_quietly

    path = project.root / ".gitignore"
    data = read_quietly(path) or b""
    text = data.decode(errors="replace").replace("\r\n", "\n")
    missing: list[str] = []
    for line in lines:
        example = line.lstrip("/").replace("*", "a")
        if example.endswith("/"):
            example += "a"
        if not ignored_by("\n".join([text, *missing]), [example]):
            missing.append(line)
    if not missing:
        return []
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    if data and not data.endswith(b"\n"):
        data += newline
    project.disk.write(path.resolve(), data + b"".join(line.encode() + newline for line in missing))
    return [path.name]


def _next_command(project: Project, prd: Path, host: str) -> str:
    from planner.core.shell_quotes import command_line
    from planner.services.sessions.next_steps import after_committing

    if not project.repository:
        return f"git init && planner init --with {host}"
    start = ["planner", "start"]
    if prd != project.prd_path():
        start += ["--prd", project.name_of(prd)]
    return after_committing(project, command_line(start), "Set up planner")
