"""Checking a claim that some work exists already, whether `mark --existing` or a breakdown makes it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from planner.core.backlog.status import COMPLETE
from planner.core.backlog.tree import Backlog, Item
from planner.core.exchange.cited_paths import cited_paths
from planner.errors import PlannerError
from planner.services.proof.judged_code import JudgedCode
from planner.store.project import Project

if TYPE_CHECKING:
    from planner.core.exchange.incoming_plan import IncomingPlan

_FORM = 'Give a list such as ["src/loans.py:12", "tests/test_loans.py"], or leave the subtask Planned.'


def tracked_paths(project: Project, typed: Sequence[str]) -> list[str]:
    """Name each path from the root of the code. Each must be code that is in the last commit."""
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


def evidence_problems(project: Project, incoming: "IncomingPlan", *, is_required: bool) -> Iterator[str]:
    """Each path that is not in the working files. If evidence `is_required`, also each Complete subtask with none."""
    code = JudgedCode(project, None)
    for subtask in Backlog({"backlog": incoming.phases}).walk():
        given = incoming.evidence.get(id(subtask.node))
        needs_evidence = subtask.is_subtask and subtask.status == COMPLETE
        if given:
            yield from _problems_in(given, subtask, code)
        elif is_required and needs_evidence:
            yield f"{subtask.id or subtask.title} is Complete, and has no evidence. {_FORM}"


def _problems_in(given: list[str], subtask: Item, code: JudgedCode) -> Iterator[str]:
    name = subtask.id or subtask.title
    cited = []
    for text in given:
        paths = cited_paths(text, lambda part: not code.fault_in(part))
        can_only_be_a_path = subtask.status == COMPLETE and len(text.split()) == 1
        if not paths and can_only_be_a_path:
            paths = [text]
        cited += paths
    if not cited and subtask.status == COMPLETE:
        yield f"The evidence of {name} names no file of the code. {_FORM}"
    for path in cited:
        if fault := code.fault_in(path):
            yield f"The evidence of {name}: {fault}"
