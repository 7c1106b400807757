"""Checking the evidence of a breakdown that says that some of the work exists already."""

from collections.abc import Iterator

from planner.core.backlog.status import COMPLETE
from planner.core.backlog.tree import Backlog, Item
from planner.core.exchange.cited_paths import cited_paths
from planner.core.exchange.incoming_plan import IncomingPlan
from planner.services.proof.evidence import JudgedCode
from planner.store.project import Project

_FORM = 'Give a list such as ["src/loans.py:12", "tests/test_loans.py"], or leave the subtask Planned.'


def evidence_problems(project: Project, incoming: IncomingPlan, *, is_required: bool) -> Iterator[str]:
    """Each path that is not in the working files. If evidence `is_required`, also each Complete subtask with none."""
    code = JudgedCode(project, None)
    for subtask in Backlog({"backlog": incoming.phases}).walk():
        given = incoming.evidence.get(id(subtask.node))
        if given:
            yield from _problems_in(given, subtask, code)
        elif is_required and subtask.is_subtask and subtask.status == COMPLETE:
            yield f"{subtask.id or subtask.title} is Complete, and has no evidence. {_FORM}"


def _problems_in(given: list[str], subtask: Item, code: JudgedCode) -> Iterator[str]:
    name = subtask.id or subtask.title
    cited = []
    for text in given:
        paths = cited_paths(text, lambda part: not code.fault_in(part))
        if not paths and subtask.status == COMPLETE and len(text.split()) == 1:
            paths = [text]  # one word can only be meant as a path
        cited += paths
    if not cited and subtask.status == COMPLETE:
        yield f"The evidence of {name} names no file of the code. {_FORM}"
    for path in cited:
        if fault := code.fault_in(path):
            yield f"The evidence of {name}: {fault}"
