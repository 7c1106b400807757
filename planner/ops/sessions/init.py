"""`init`: write a starter PRD."""

from dataclasses import dataclass

from planner.errors import PlannerError
from planner.store.project import Location, Project, starting_folder
from planner.store.repository import find_repository
from planner.store.templates import render


@dataclass
class Initialised:
    prd: str


def init(project: Location | None = None, *, prd: Location | None = None, name: str | None = None) -> Initialised:
    """Write a PRD to fill in, in this very folder. It never overwrites one."""
    root = starting_folder(project)
    here = Project(root, find_repository(root))
    path = here.prd_path(prd)
    display_path = here.disk.display_path(path)
    if path.exists():
        raise PlannerError("prd-exists", f"{display_path} already exists.", "Run `planner start` to plan from it.")
    here.disk.write(path, render(here, "PRD.md.j2", name=name or root.name or "My project").encode(errors="replace"))
    return Initialised(display_path)
