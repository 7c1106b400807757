"""Which logged records git once held. That cannot be worked out again, so it is no cache."""

import json
from contextlib import suppress

from planner.store.cache import cache_folder
from planner.store.disk import read_quietly
from planner.store.local.state import read_state, write_state
from planner.store.project import Project

_COMMITTED = "committed-records"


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
