"""What is not code. There are two kinds.

- planner's output: every plan of the repository, and the report. It is never part of the code.
- planner's input: the PRD with its parts, and the settings. A check may read these, so the tree that the checks
  proved holds them. But a change to one is no subtask's work, and no evidence of any.
"""

import os
import posixpath

from planner.core.protection import ANY_SESSION, OWN_SETTINGS, PLAN, REPORT, prefix_of_plan
from planner.store.prd import prd_files
from planner.store.project import Project
from planner.store.session import Session
from planner.store.settings import settings_file

OWN_OUTPUT = (PLAN, REPORT)  # named from the project's root

# These are for git.
ALL_OUTPUT = (PLAN, f":(top,glob){ANY_SESSION}/**", f":(top,glob)**/{REPORT}")
EXCLUDE_SESSIONS = f":(top,glob,exclude){ANY_SESSION}/**"


def is_in_a_plan(path: str) -> bool:
    """Whether a path, named from the root of the code, is in the plan folder there or in a session of any plan."""
    return path.startswith(f"{PLAN}/") or prefix_of_plan(path) is not None


def is_output(path: str) -> bool:
    """Whether a path is a report, or is in a session of any plan."""
    return posixpath.basename(path) == REPORT or prefix_of_plan(path) is not None


def input_files(project: Project) -> list[str]:
    """List the PRD, its parts and the settings as they are now, named from the project's root."""
    names = prd_files(project)
    for folder in project.settings_folders:
        if settings := settings_file(folder):
            names.append(project.name_of(settings))
    return [name for name in names if not os.path.isabs(name)]


def not_code(session: Session) -> set[str]:
    """List the files outside the plan that a session's commits do not count, named from the root of the code.

    The PRD is the one that the session recorded, so that a commit's fingerprint stays the same when the PRD moves.
    """
    project = session.project
    names = [OWN_SETTINGS, REPORT]
    if metadata := (session.owner or session).metadata:
        names += [metadata.prd, *metadata.includes]
    return {project.code.disk.display_path(project.path_of(name)) for name in names}
