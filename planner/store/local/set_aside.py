"""Bytes that planner took out of the plan: damaged files, and sessions that were taken back."""

import re
import shutil
from pathlib import Path

from planner.store import disk
from planner.store.clock import timestamp
from planner.store.local.log import LocalLog
from planner.store.project import Project
from planner.store.session import Session


def aside_folders(project: Project) -> list[Path]:
    return sorted((project.worktree_state / "aside").glob("*"))


def new_aside_folder(project: Project) -> Path:
    return project.worktree_state / "aside" / re.sub(r"\D", "", timestamp())


def take_back(session: Session) -> Path:
    """Move a session out of the plan.

    The one exception to the rule that a session is never moved. The copy is whole before the original goes.
    """
    project = session.project
    kept, leaving = new_aside_folder(project) / session.display_path(), session.path.with_name(".leaving")
    with project.disk.failing("move", session.path):
        shutil.copytree(
            session.path,
            kept,
            symlinks=True,
            copy_function=lambda source, target: disk.replace_file(Path(target), Path(source).read_bytes()),
        )
        project.disk.delete(leaving)
        LocalLog(project).let_go(list(session.journal.lines()))
        disk.rename(session.path, leaving)
    disk.sync_folder(leaving.parent)
    shutil.rmtree(leaving, ignore_errors=True)
    return kept
