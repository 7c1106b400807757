"""`uninstall`: take out what `install` added."""

from planner.services.installing import formatters, githooks
from planner.services.installing.applying import Installed, apply_edits, project_for
from planner.services.installing.hosts import host_edits
from planner.store.local.lock import locked
from planner.store.project import Location


def uninstall(target: str, project: Location | None = None) -> Installed:
    """Take out what `install` added. A file that nobody has changed since ends as it began."""
    found = project_for(target, project)
    with locked(found):
        if target == "git":
            edits = githooks.git_edits(found) + formatters.ignore_edits(found, removing=True)
            changed = apply_edits(found, edits, adding=False)
            githooks.return_foreign_hooks(found)
            githooks.unconfigure(found)
        else:
            changed = apply_edits(found, host_edits(found, target, removing=True), adding=False)
    return Installed(target, changed, warnings=[])
