"""The name that is recorded for whoever gives none."""

import os
from contextlib import suppress
from pathlib import Path

from planner.errors import PlannerError
from planner.store.cache import CacheEntry
from planner.store.disk import file_signature
from planner.store.project import Project


def default_actor(project: Project) -> str:
    for variable in ("PLANNER_AGENT", "USER", "USERNAME", "LOGNAME"):
        if name := os.environ.get(variable):
            return name
    return _git_user(project) or "unknown"


def _git_user(project: Project) -> str:
    """Git's user.name. It is cached until git's settings change, as starting git is a tenth of a mark's time."""
    home = os.path.expanduser("~")
    named = [f"{key}={value}" for key, value in os.environ.items() if key.startswith("GIT_CONFIG")]
    files = [
        Path(os.environ.get("GIT_CONFIG_GLOBAL") or f"{home}/.gitconfig"),
        Path(os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config", "git", "config"),
    ]
    if project.repository:
        files.append(project.repository.common / "config")
    entry = CacheEntry(project, "git-user", *named, *map(file_signature, files))
    if (kept := entry.read()) is None:
        from planner.store.git import Git

        kept = b""
        with suppress(PlannerError):
            kept = Git(project).run("config", "user.name").stdout.strip()
        entry.write(kept)
    return kept.decode(errors="replace")
