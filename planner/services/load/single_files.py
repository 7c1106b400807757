"""Reading one file, with no project."""

from pathlib import Path

from planner.core.backlog.file import MAX_TASKS_BYTES, TasksFile
from planner.core.backlog.tree import Backlog
from planner.core.protection import TASKS
from planner.store.disk import Disk
from planner.store.prd import read_prd
from planner.store.project import Location, Project, find_project


def hash_prd(path: Location) -> str:
    """The 12 hex digits that name this PRD's session."""
    file = Path(path).resolve()
    project = find_project(file.parent) if file.parent.is_dir() else Project(file.parent, None)
    return read_prd(project, file).hash


def read_tasks(path: Location) -> Backlog:
    """The checked backlog in a tasks.json, or in a session's folder. Changing it changes nothing on disk."""
    file = Path(path) / TASKS if Path(path).is_dir() else Path(path)
    return TasksFile(Disk(Path.cwd()).read(file, MAX_TASKS_BYTES), str(file)).backlog
