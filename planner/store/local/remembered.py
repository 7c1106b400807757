"""Two facts that cannot be worked out again: which logged records git once held, and that a warning was given."""

import json
from contextlib import suppress

from planner.store.cache import cache_folder
from planner.store.disk import read_quietly
from planner.store.local.state import read_state, write_state
from planner.store.project import Project

_COMMITTED, _WARNED = "committed-records", "said-obsolete"


def committed_records(project: Project) -> set[str]:
    names = read_state(project.worktree_state / f"{_COMMITTED}.json").get("records")
    return set(map(str, names if isinstance(names, list) else ())) | _committed_before_the_upgrade(project)


def _committed_before_the_upgrade(project: Project) -> set[str]:
    """Read the list where earlier releases kept it: among the caches, after a line of hashes."""
    kept = read_quietly(cache_folder(project) / _COMMITTED) or b""
    with suppress(ValueError, TypeError):
        return set(map(str, json.loads(kept.partition(b"\n")[2])))
    return set()


def keep_committed_records(project: Project, names: set[str]) -> None:
    with suppress(OSError):  # a read must work in a read-only folder
        write_state(project.worktree_state / f"{_COMMITTED}.json", {"records": sorted(names)})
        (cache_folder(project) / _COMMITTED).unlink(missing_ok=True)


def has_warned_of_obsolete(project: Project) -> bool:
    return any((folder / _WARNED).exists() for folder in (project.worktree_state, cache_folder(project)))


def note_warning_of_obsolete(project: Project) -> None:
    with suppress(OSError):
        (project.worktree_state / _WARNED).touch()
