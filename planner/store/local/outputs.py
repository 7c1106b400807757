"""The full output of checks and agents, which stays out of git."""

import re
from pathlib import Path

from planner.store.clock import timestamp
from planner.store.project import Project


def output_folders(project: Project) -> list[Path]:
    return sorted((project.worktree_state / "output").glob("*"))


def output_folder(project: Project, name: str) -> Path | None:
    """Find the folder of this name. `name` comes from the journal, which anyone may have written."""
    folder = project.worktree_state / "output" / name
    if name == file_name(name) and folder.is_dir():
        return folder
    return None


def new_output_folder(project: Project, name: str) -> Path:
    time = re.sub(r"\D", "", timestamp())
    return project.worktree_state / "output" / file_name(f"{time[:8]}-{time[8:]}-{name}")


def file_name(item_id: str) -> str:
    """Make of an id a name that is safe on every disk, and in the name of a ref."""
    return re.sub(r"(?:[^0-9A-Za-z.]|\.\.)+", "-", item_id).strip(".-")[:80] or "item"
