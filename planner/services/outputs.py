"""Writing a file that the user names."""

import os
from contextlib import suppress
from pathlib import Path

from planner.core.protection import rule_for
from planner.errors import PlannerError, SessionFileError
from planner.services.load.plan import Plan
from planner.store.git import Git
from planner.store.prd import read_prd
from planner.store.project import Project


def write_output(plan: Plan, typed: Path, text: str, *, sign: str) -> str:
    """Never writes over the PRD, a file of the plan, or a tracked file that is not an earlier output of this kind.

    `sign` is a text that every such output holds.
    """
    project = plan.project
    path = Path(os.path.realpath(project.start / typed))
    display_path = project.disk.display_path(path)
    if rule_for(Path(display_path).parts) or _is_part_of_the_prd(project, path):
        raise _refusal(display_path, "is protected", "Name another file.")
    if _is_tracked(project, path) and sign.encode() not in project.disk.read(path):
        hint = "Name another file, or delete this one first."
        raise _refusal(display_path, "is tracked by git, and this command did not write it", hint)
    project.disk.write(path, text.encode(errors="replace"))
    return display_path


def _is_part_of_the_prd(project: Project, path: Path) -> bool:
    if not path.exists():
        return False
    sources = [project.prd_path()]
    with suppress(PlannerError):
        sources += [project.root / part for part in read_prd(project, sources[0]).parts]
    return any(source.exists() and path.samefile(source) for source in sources)


def _is_tracked(project: Project, path: Path) -> bool:
    """Git is asked in the file's own folder, which may be in a submodule."""
    if not path.is_file():
        return False
    return bool(Git(project).names("-C", str(path.parent), "ls-files", "-z", "--", f":(literal){path.name}"))


def _refusal(display_path: str, cause: str, hint: str) -> SessionFileError:
    return SessionFileError("protected", f"{display_path} {cause}.", hint, path=display_path, operation="write")
