"""Writing a file that the user names."""

import os
from contextlib import suppress
from pathlib import Path

from planner.core.protection import rule_for
from planner.errors import PlannerError, SessionFileError
from planner.services.load.plan import Plan
from planner.store.prd import read_prd


def write_output(plan: Plan, typed: Path, text: str) -> str:
    """Never over the PRD or a file of the plan."""
    project = plan.project
    path = Path(os.path.realpath(project.start / typed))
    display_path, sources = project.disk.display_path(path), [project.prd_path()]
    with suppress(PlannerError):
        sources += [project.root / part for part in read_prd(project, sources[0]).parts]
    if rule_for(Path(display_path).parts) or any(
        path.exists() and source.exists() and path.samefile(source) for source in sources
    ):
        raise SessionFileError(
            "protected", f"{display_path} is protected.", "Name another file.", path=display_path, operation="write"
        )
    project.disk.write(path, text.encode(errors="replace"))
    return display_path
