"""What users of the other tools that read tasks.json must know."""

from contextlib import suppress

from planner.core.backlog.changes import changes_to
from planner.core.backlog.status import OBSOLETE
from planner.services.load.plan import LoadedSession
from planner.services.transaction import Transaction
from planner.store.cache import cache_folder
from planner.store.project import Project

_WARNED = "said-obsolete"
_REFUSED_BY_TSK = (
    "tasks.json now holds the status Obsolete, and `tsk` refuses such a file. `hack` and planner can go on with it. "
    "`planner undo` takes this change back."
)


def warn_of_obsolete(change: Transaction, loaded: LoadedSession) -> list[str]:
    """Warn once, when unsaved changes put that status into a plan that another tool made or `--tasks` gave."""
    dropped = {entry.item.id for entry in changes_to("status", loaded.backlog.unsaved) if entry.new == OBSOLETE}
    if not dropped:
        return []
    had_the_status = any(item.status == OBSOLETE and item.id not in dropped for item in loaded.backlog.subtasks())
    if had_the_status:
        return []
    first = next(iter(change.plan.sessions.values()))
    is_drafted_here = not first.is_foreign and any(record.drafted for record in first.journal.records[:1])
    if is_drafted_here or has_warned_of_obsolete(change.project):
        return []
    change.after_publishing(lambda: _note_warning(change.project))
    return [_REFUSED_BY_TSK]


def has_warned_of_obsolete(project: Project) -> bool:
    return any((folder / _WARNED).exists() for folder in (project.worktree_state, cache_folder(project)))


def _note_warning(project: Project) -> None:
    with suppress(OSError):
        (project.worktree_state / _WARNED).touch()
