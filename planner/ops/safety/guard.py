"""`guard`: the rules, and a verdict on paths, a command or commits."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from planner.core.guard.actions import DELETE, WRITE, Action, literal
from planner.core.protection import rule_table
from planner.services.arguments import as_list
from planner.services.guard.calls import judge
from planner.services.guard.paths import command_actions
from planner.services.newer_settings import despite_unknown_settings
from planner.store.project import Location, Project, find_project


@dataclass
class Violation:
    path: str
    message: str
    hint: str


@dataclass
class Guarded:
    ok: bool
    violations: list[Violation]
    rules: dict[str, list[str]]
    judged: bool  # false if only the rules were asked for
    warnings: list[str] = field(default_factory=list)


def guard(
    paths: Location | Sequence[Location] = (),
    project: Location | None = None,
    *,
    command: str | None = None,
    staged: bool = False,
    since: str | None = None,
) -> Guarded:
    """A path is a violation if it is protected at all. A command is judged as text, and never run."""
    if staged and _is_absent_subfolder(project):
        project = "."  # a hook from planner 0.1 names its project's folder, which this branch may lack
    if not staged and not since:
        return _judge(find_project(project), paths, command, staged, since)
    with despite_unknown_settings(project) as warnings:
        result = _judge(find_project(project), paths, command, staged, since)
    result.warnings = warnings
    return result


def _is_absent_subfolder(project: Location | None) -> bool:
    if not project:
        return False
    return not os.path.isabs(project) and not os.path.lexists(project)


def _judge(
    found: Project, paths: Location | Sequence[Location], command: str | None, staged: bool, since: str | None
) -> Guarded:
    verdicts = []
    for path in map(found.locate, as_list(paths)):
        refusals = judge([Action(WRITE, literal(str(path)))], found.start)
        if not refusals:
            refusals = judge([Action(DELETE, literal(str(path)))], found.start)
        verdicts += refusals
    if command:
        verdicts += judge(command_actions(command, found.start), found.start)
    if staged or since:
        from planner.services.guard.commits import judge_commits

        if staged:
            verdicts += judge_commits(found, None)
        if since:
            verdicts += judge_commits(found, since)
    rules = rule_table()
    if found.settings.protect:
        rules["Never deleted, moved or rewritten, by the settings"] = list(found.settings.protect)
    was_asked = any((paths, command is not None, staged, since))
    violations = [Violation(*verdict) for verdict in verdicts]
    return Guarded(ok=not violations, violations=violations, rules=rules, judged=was_asked)
