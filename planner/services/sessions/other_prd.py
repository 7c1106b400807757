"""Whether another PRD is an edit of this plan's, and where it gets a plan of its own."""

import os
from contextlib import suppress
from pathlib import Path

from planner.core.prd.document import Document, Role
from planner.core.protection import OWN_SETTINGS
from planner.core.shell_quotes import quote
from planner.errors import PlannerError, UsageError
from planner.services.load.plan import Plan
from planner.store.all_projects import all_projects, other_projects, path_from_here
from planner.store.parsed import parsed
from planner.store.prd import Prd
from planner.store.project import Project
from planner.store.settings import Settings, settings_file

_SETTINGS = """\
# This plan is about the whole repository. It takes `checks` and `setup` from the settings above it.
inherit = true
"""
_SAME_TEXT = 80  # of RapidFuzz's 100
_ENOUGH_IN_COMMON = 0.4
_SAMPLE = 200


def require_related(plan: Plan, prd: Prd, document: Document) -> None:
    """Refuse an unrelated PRD as an edit, which would retire all the work of one that is still there."""
    project = plan.project
    current = project.prd_path()
    if not current.is_file():
        return
    if current.samefile(project.path_of(prd.path)) or project.name_of(current) in prd.parts:
        return
    if _share_kept(parsed(project, plan.current.snapshot), document) < _ENOUGH_IN_COMMON:
        typed = Path(os.path.relpath(project.path_of(prd.path), project.start)).as_posix()
        command = f"planner start --prd {quote(typed)}"
        raise PlannerError(
            "unrelated-prd",
            f"{prd.path} has little in common with {project.name_of(current)}, which this plan is for.",
            f"`{command} --new` gives it a plan of its own. `{command} --force` takes it as an edit.",
        )


def _share_kept(old: Document, new: Document) -> float:
    """The share of the old PRD's work that the new one has.

    Only work counts, since two specs from one template share all their headings and much of their prose.
    """
    from rapidfuzz import fuzz, process

    work = [unit for unit in old.units if unit.role is Role.WORK]
    requirements = [unit for unit in work if unit.is_requirement]
    units = requirements or work or old.units
    keys = [unit.key for unit in units]
    sample, candidates = keys[:: len(keys) // _SAMPLE + 1], {unit.key for unit in new.units}
    kept = [
        key
        for key in sample
        if key in candidates or process.extractOne(key, candidates, scorer=fuzz.ratio, score_cutoff=_SAME_TEXT)
    ]
    return len(kept) / len(sample) if sample else 1


def require_no_other_plan(project: Project, path: Path) -> None:
    """Refuse a second plan for one PRD, which is never meant."""
    if project.session_names() and path == project.prd_path():
        return
    if other := _planned_by(other_projects(project), path):
        folder = path_from_here(other.root)
        message = f"{path.name} already has a plan, in {folder}."
        raise PlannerError("other-plan", message, f"Run `planner -C {quote(folder)} start`.")


def _planned_by(projects: list[Project], path: Path) -> Project | None:
    for project in projects:
        with suppress(PlannerError):
            if project.session_names() and project.prd_path() == path:
                return project
    return None


def project_for_prd(found: Project, path: Path) -> Project:
    """The project that already plans this PRD, else a new one in its folder, else in a folder named after it."""
    top = found.top.root if found.repository else found.root
    path = Path(os.path.realpath(path.parent), path.name)
    if not path.is_relative_to(top):
        raise UsageError(f"{path} is outside {top}.", "Move it in, or run `planner start` in its own folder.")
    if planned := _planned_by(all_projects(found), path):
        return planned
    for folder in (path.parent, path.with_suffix("")):
        project = Project(folder, found.repository)
        if _is_free(project, path):
            if folder != top and not settings_file(folder):
                project.settings = Settings(inherit=True)
            return project
    message = f"Both {path.parent.name}/ and {path.stem}/ are taken, so {path.name} has no place for a plan."
    raise PlannerError("folder-in-use", message, "Move the PRD to a folder of its own.")


def _is_free(project: Project, prd: Path) -> bool:
    if project.root.is_file() or project.plan.is_file():
        return False
    if any(path.is_file() for path in project.plan.rglob("*")):
        return False
    return not project.prd_path().exists() or project.prd_path() == prd


def mark_as_project(project: Project) -> None:
    """Write the settings file, which is what makes a folder with no session yet a project."""
    if project.settings.inherit and not settings_file(project.root):
        project.disk.write(project.root / OWN_SETTINGS, _SETTINGS.encode())
