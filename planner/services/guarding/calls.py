"""Judging a tool call by every plan that it reaches. The hook runs this on every call, so it imports little."""

from pathlib import Path

from planner.core.guard.actions import ACCEPT, CLEAN, DELETE, DISCARD, PROPOSE, Action
from planner.core.protection import PLAN
from planner.services.guarding.judging import Guard, Verdict, children, is_ignore_file, is_real_folder, seen_from
from planner.services.guarding.paths import nearest_folder, paths_of
from planner.store.project import Project, find_project

_ON_CHECKS = {
    ACCEPT: ("Only a person may accept a check.", "Ask a person to run that command in their own terminal."),
    PROPOSE: ("An agent may only propose a check.", "Add `--as NAME`, and a person can then accept it."),
}


def judge(actions: list[Action], folder: Path) -> list[Verdict]:
    """A path is judged by the project that the call is made in, the one that it is in, and any that it takes along."""
    guards: dict[Path, Guard] = {}
    verdicts: list[Verdict] = []
    for action in actions:
        if action.kind in _ON_CHECKS:
            verdicts.append(Verdict(PLAN, *_ON_CHECKS[action.kind]))
            continue
        for path in paths_of(action, folder):
            for near in dict.fromkeys(map(nearest_folder, (folder, path))):
                if near not in guards:
                    guards[near] = Guard(find_project(near))
                verdicts += guards[near].judge(action, path)
            here = guards[nearest_folder(folder)].project
            is_all_of_git = action.kind in (DISCARD, CLEAN) and here.top.root.is_relative_to(path)
            owner, reach = (here, here.top.root) if is_all_of_git else (guards[nearest_folder(path)].project, path)
            for other in _projects_reached(owner, action, reach):
                guard = guards.setdefault(other.root, Guard(other))
                verdicts += (seen_from(folder, other, verdict) for verdict in guard.judge(action, path))
    return list(dict.fromkeys(verdicts))


def _projects_reached(nearest: Project, action: Action, path: Path) -> list[Project]:
    """Those under a folder or an ignore file, or the one that is named after a PRD and stands beside it."""
    base = path
    if is_ignore_file(path):
        base = nearest.top.root if path.name == "exclude" else path.parent
    elif not is_real_folder(path):
        beside = Project(path.parent / path.stem, nearest.repository)
        return [beside] if action.kind == DELETE and beside.session_names() else []
    if not any(map(is_real_folder, children(base))):
        return []
    from planner.store.projects import projects_under

    return [project for project in projects_under(nearest, base) if project.root != nearest.root]
