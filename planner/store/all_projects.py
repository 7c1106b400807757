"""All the plans in a repository. No list of them is kept: each is a folder that has a session."""

import os
import re
from contextlib import suppress
from pathlib import Path

from planner.core.first_few import listing
from planner.core.protection import ANY_SESSION, PLAN, SNAPSHOT, TASKS, prefix_of_plan
from planner.errors import PlannerError
from planner.store.project import Project, find_project

_DEPTH_OUTSIDE_GIT = 4


def projects_under(project: Project, folder: Path) -> list[Project]:
    """Find the plans in a folder. In git, that is all that are tracked or could be, even if they are gone from disk."""
    base = Project(folder, project.repository)
    if project.repository:
        from planner.store.git import Git

        files = [f":(glob){ANY_SESSION}/{name}" for name in (TASKS, SNAPSHOT)]
        names = Git(base).tracked_or_new("--", *files)
    else:
        import glob

        patterns = (f"{'*/' * depth}{PLAN}/[0-9]*_*/{TASKS}" for depth in range(_DEPTH_OUTSIDE_GIT))
        names = [
            Path(name).as_posix()
            for pattern in patterns
            for name in glob.glob(pattern, root_dir=folder, include_hidden=True)
        ]
    prefixes = {prefix for prefix in map(prefix_of_plan, names) if prefix is not None}
    return [
        Project(folder / prefix, project.repository)
        for prefix in sorted(prefixes)
        if os.path.realpath(folder / prefix) == str(folder / prefix)
    ]


def all_projects(project: Project) -> list[Project]:
    found = projects_under(project, project.top.root)
    if project.session_names() and all(other.root != project.root for other in found):
        found.append(project)  # git ignores it
    return found


def other_projects(project: Project) -> list[Project]:
    return [other for other in all_projects(project) if other.root != project.root]


def path_from_here(root: Path) -> str:
    """What `-C` takes to name a project, from the current folder."""
    here = Path.cwd()
    return Path(os.path.relpath(root, here)).as_posix() if root.drive == here.drive else str(root)


def other_plans_hint(project: Project) -> str | None:
    """Say where the repository's plans are, for a folder that has none of its own."""
    names = [path_from_here(other.root) for other in other_projects(project)]
    if not names:
        return None
    from planner.core.shell_quotes import quote

    return f"There are plans in {listing(names, 20)}. Name one, as in `planner -C {quote(names[0])} status`."


def with_project(hint: str, folder: str) -> str:
    """Put -C into each of planner's commands in a hint."""
    from planner.core.shell_quotes import quote

    return re.sub(r"(?<=`)planner (?=[a-z])|^planner (?=[a-z].*[^.]$)", lambda _: f"planner -C {quote(folder)} ", hint)


def as_typed_here(project: Project, hint: str) -> str:
    """Make a hint work where it is typed: it names its plan, if that is not the one which planner would find."""
    with suppress(PlannerError, OSError):
        here = find_project()
        if here.root != project.root and project.root.is_relative_to(here.top.root):
            return with_project(hint, path_from_here(project.root))
    return hint
