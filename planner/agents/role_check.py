"""What an agent's name and role mean for a tool call."""

import os
from pathlib import Path

from planner.core.guard.actions import DELETE, WRITE, Action
from planner.core.protection import PLAN
from planner.errors import PlannerError
from planner.services.caller import Caller
from planner.services.guard.paths import nearest_folder, paths_of
from planner.services.guard.protected_paths import Guard
from planner.store.project import Project, find_project


def check_role(actions: list[Action], folder: Path, *, was_refused: bool) -> str:
    """Say why the caller's role forbids a call, or nothing. The call also keeps the caller's claims alive."""
    caller, project = Caller(), find_project(os.environ.get("PLANNER_PROJECT") or nearest_folder(folder))
    if not project.session_names():
        return ""
    caller.note_activity(project)
    if was_refused:
        caller.note_refusal(project)
        return ""
    touched = [path for action in actions if action.kind in (WRITE, DELETE) for path in paths_of(action, folder)]
    paths = [path for path in touched if path.is_relative_to(project.code.root)]
    if not caller.role or not paths:
        return ""
    try:
        for path in paths:
            caller.require(project, *_permissions_for(project, project.name_of(path)))
    except PlannerError as error:
        if error.code != "role-refused":
            raise
        return f"planner: {error.message} {error.hint}"
    from planner.services.brief.brief import owed_brief

    text = owed_brief(project.root, caller)
    if not text:
        return ""
    return f"planner: your brief comes before your first write. Read it, then repeat the call.\n\n{text}"


def _permissions_for(project: Project, display_path: str) -> tuple[str, ...]:
    """The permissions of which any one lets a role write this file."""
    if display_path.startswith(f"{PLAN}/"):
        return ("write-artifacts",)
    if not display_path.lower().endswith((".md", ".markdown", ".txt")):
        return ("write-code",)
    if Guard(project).is_prd(display_path):
        return ("write-prd",)
    return ("write-code", "write-prd")
