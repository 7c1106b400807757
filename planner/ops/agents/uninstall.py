"""`uninstall`: take out what `install` added."""

from planner.hosts import host_named
from planner.services.install import formatters, githooks
from planner.services.install.apply import Installed, apply_edits, project_for
from planner.services.install.host_edits import host_edits
from planner.store.all_projects import other_projects
from planner.store.local.lock import locked
from planner.store.project import Location, Project


def uninstall(target: str, project: Location | None = None) -> Installed:
    """Take out what `install` added. A file that nobody has changed since ends as it began."""
    found = project_for(target, project)
    with locked(found):
        if target == "git":
            return _uninstall_git(found)
        edits = host_edits(found, host_named(target), removing=True)
        return Installed(target, apply_edits(found, edits, adding=False), [])


def _uninstall_git(top: Project) -> Installed:
    hooks, warnings = githooks.Hooks(top), []
    edits = hooks.edits()
    for project in (top, *other_projects(top)):  # planner 0.1 gave each project its own .gitattributes
        edits += [githooks.attributes_edit(project), *formatters.ignore_edits(project, removing=True)]
    changed = apply_edits(top, edits, adding=False)
    hooks.return_foreign()
    githooks.unconfigure(top)
    if hooks.is_shared and hooks.unguarded() != hooks.paths:
        warnings.append(f"The hooks in {hooks.folder} name planner. Other repositories share them, so they stay.")
    return Installed("git", changed, warnings)
