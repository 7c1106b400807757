"""Judging a tool call by every plan that it reaches. The hook runs this on every call, so it imports little."""

import os
from functools import cache
from itertools import islice
from pathlib import Path

from planner.core.guard.actions import ACCEPT, CLEAN, DELETE, DISCARD, PROPOSE, TAKE_IGNORED, Action
from planner.core.protection import PLAN
from planner.services.guard.paths import nearest_folder, paths_of
from planner.services.guard.protected_paths import (
    FOLDERS_SEARCHED,
    Guard,
    Verdict,
    is_ignore_file,
    is_real_folder,
    seen_from,
)
from planner.store.project import Project, find_project

ONLY_A_PERSON_ACCEPTS = Verdict(
    PLAN, "Only a person may accept a check.", "Ask a person to run that command in their own terminal."
)
_REFUSED_ANYWHERE = {
    ACCEPT: ONLY_A_PERSON_ACCEPTS,
    PROPOSE: Verdict(PLAN, "An agent may only propose a check.", "Add `--as NAME`, and a person can then accept it."),
    TAKE_IGNORED: Verdict(
        ".",
        "During a run, git may not take away the files that it ignores: some, such as .env, are a person's only copy.",
        "Leave out -x, -X or --all, and remove what you built by name, as in `rm -r build`.",
    ),
}


def judge(actions: list[Action], folder: Path) -> list[Verdict]:
    """Judge each action.

    A path is judged by the project that the call is made in, the one that it is in, and any that it takes along.
    """
    guards: dict[Path, Guard] = {}
    project_at = cache(find_project)
    verdicts: list[Verdict] = []
    for action in actions:
        if action.kind in _REFUSED_ANYWHERE:
            verdicts.append(_REFUSED_ANYWHERE[action.kind])
            continue
        for path in paths_of(action, folder):
            here, there = project_at(nearest_folder(folder)), project_at(nearest_folder(path))
            if action.kind in (DISCARD, CLEAN) and here.top.root.is_relative_to(path):  # git acts on the whole tree
                reached = _projects_reached(here, action, here.top.root)
            else:
                reached = _projects_reached(there, action, path)
            projects = {project.root: project for project in (here, there, *reached)}
            for root, project in projects.items():
                found = guards.setdefault(root, Guard(project)).judge(action, path)
                if root == here.root:
                    verdicts += found
                else:
                    verdicts += [seen_from(folder, project, verdict) for verdict in found]
    return list(dict.fromkeys(verdicts))


def _projects_reached(nearest: Project, action: Action, path: Path) -> list[Project]:
    """The projects under a folder or an ignore file, or the one that is named after a PRD and stands beside it."""
    base = path
    if is_ignore_file(path):
        base = nearest.top.root if path.name == "exclude" else path.parent
    elif not is_real_folder(path):
        beside = Project(path.parent / path.stem, nearest.repository)
        if action.kind == DELETE and beside.session_names():
            return [beside]
        return []
    if not _may_hold_a_plan(base):
        return []
    from planner.store.all_projects import projects_under

    return [project for project in projects_under(nearest, base) if project.root != nearest.root]


def _may_hold_a_plan(folder: Path) -> bool:
    """Whether git must be asked for the plans in a folder. Looking through a small one is quicker."""
    listings = [inner for _, inner, _ in islice(os.walk(folder), FOLDERS_SEARCHED)]
    return len(listings) == FOLDERS_SEARCHED or any(PLAN in inner for inner in listings)
