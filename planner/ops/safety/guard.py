"""`guard`: the rules, and a verdict on paths, a command or commits."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from planner.core.guard.actions import DELETE, WRITE, Action, literal
from planner.core.protection import rule_table
from planner.services.arguments import as_list
from planner.services.guarding.calls import judge
from planner.services.guarding.paths import command_actions
from planner.store.project import Location, find_project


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


def guard(
    paths: Location | Sequence[Location] = (),
    project: Location | None = None,
    *,
    command: str | None = None,
    staged: bool = False,
    since: str | None = None,
) -> Guarded:
    """A path is a violation if it is protected at all. A command is judged as text, and never run."""
    if staged and project and not os.path.isabs(project) and not os.path.lexists(project):
        project = "."  # a hook from planner 0.1 names its project's folder, which this branch may lack
    found = find_project(project)
    verdicts = []
    for path in map(found.locate, as_list(paths)):
        verdicts += judge([Action(WRITE, literal(str(path)))], found.start) or judge(
            [Action(DELETE, literal(str(path)))], found.start
        )
    if command:
        verdicts += judge(command_actions(command, found.start), found.start)
    if staged or since:
        from planner.services.guarding.commits import judge_commits

        if staged:
            verdicts += judge_commits(found, None)
        if since:
            verdicts += judge_commits(found, since)
    rules = rule_table()
    if found.settings.protect:
        rules["Never deleted, moved or rewritten, by the settings"] = list(found.settings.protect)
    return Guarded(
        not verdicts,
        [Violation(*verdict) for verdict in verdicts],
        rules,
        bool(paths or command is not None or staged or since),
    )
