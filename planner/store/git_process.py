"""Starting git."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from planner.errors import PlannerError

SECONDS = 300
FATAL = 128  # git's own failures; a commit that a hook refuses exits with 1
NOT_SPARSE = "-c", "core.sparseCheckout=false"  # for a scratch index, in which every path may be staged
_OLDEST_GIT = 2, 31


def run_git(
    folder: Path, *arguments: str, place: Mapping[str, str] = {}, stdin: bytes = b"", seconds: float = SECONDS
) -> subprocess.CompletedProcess[bytes]:
    """Run git with no terminal, so that neither it nor ssh can prompt. It takes no lock only to refresh its index."""
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
    # These may be relative to another folder than this one, so `place` gives them again where they are needed.
    for name in ("GIT_DIR", "GIT_WORK_TREE"):
        environment.pop(name, None)
    if index := environment.get("GIT_INDEX_FILE"):
        environment["GIT_INDEX_FILE"] = os.path.abspath(index)
    try:
        return subprocess.run(
            ["git", *arguments],
            cwd=folder,
            input=stdin,
            capture_output=True,
            env={**environment, **place},
            timeout=seconds,
            start_new_session=True,
        )
    except FileNotFoundError:
        raise PlannerError("no-git", "git is not installed.", "Install git, and put it on the PATH.") from None
    except subprocess.TimeoutExpired:
        raise PlannerError("git-timeout", f"`git {arguments[0]}` took over {seconds:g} s.", "Try again.") from None


def require_recent_git(folder: Path) -> None:
    said = os.fsdecode(run_git(folder, "version").stdout)
    found = re.search(r"(\d+)\.(\d+)", said)
    if found and (int(found[1]), int(found[2])) < _OLDEST_GIT:
        message = f"planner needs git {_OLDEST_GIT[0]}.{_OLDEST_GIT[1]} or later for this, and has found {found[0]}."
        raise PlannerError("old-git", message, "Install a newer git, and put it first on the PATH.")
