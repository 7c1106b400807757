"""The paths in which work is said to exist already."""

from collections.abc import Sequence

from planner.errors import PlannerError
from planner.services.proof.evidence import JudgedCode
from planner.store.project import Project


def tracked_paths(project: Project, typed: Sequence[str]) -> list[str]:
    """Names each from the root of the code. Each must be code that is in the last commit."""
    hint = "Name the tracked files that do what the subtask asks. If there are none, build it."
    if not project.commit:
        raise PlannerError("no-such-code", "Git tracks no file here yet.", hint)
    code, paths = JudgedCode(project, project.commit), []
    for name in typed:
        located = project.code.disk.display_path(project.locate(name))
        path = name if code.fault_in(located) else located
        if fault := code.fault_in(path):
            raise PlannerError("no-such-code", f"--existing: {fault}", hint)
        paths.append(path)
    return list(dict.fromkeys(paths))
