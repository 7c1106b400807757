"""`report`: the plan as one HTML file that needs nothing else."""

import base64
import hashlib
from dataclasses import dataclass
from pathlib import Path

from planner.core.work.progress import measure
from planner.errors import SessionFileError
from planner.ops.drift import check_drift
from planner.ops.memory import Recall
from planner.ops.outputs import write_output
from planner.ops.plan import Plan, SessionName
from planner.ops.report.board import Board
from planner.ops.report.burnup import burn_up
from planner.ops.report.chart import draw_chart
from planner.ops.report.deltas import Deltas
from planner.ops.report.graphs import dependency_graph, lineage_graph
from planner.ops.report.prd import ColouredPrd, colour_prd
from planner.store.project import Location
from planner.store.templates import render, template_text

DEFAULT_OUTPUT = "planner-report.html"


@dataclass
class Report:
    session: str
    path: str
    bytes: int
    warnings: list[str]


def report(project: Location | None = None, *, output: Location | None = None, session: SessionName = None) -> Report:
    """Write the lineage, burn-up, board, tree, dependencies, deltas and coloured PRD as one offline HTML file."""
    plan = Plan.at(project)
    opened = plan.open(session)
    recall = Recall(opened)
    warnings = recall.warnings
    board = Board(opened, warnings)
    deltas = Deltas(recall, warnings).all()
    prd: ColouredPrd | None = None
    try:
        prd = colour_prd(recall, board, deltas)
        if opened.is_current:
            check_drift(opened.session, warnings)
    except SessionFileError as error:
        warnings.append(error.message)
    style, script = (template_text(plan.project, name) for name in ("report.css", "report.js"))
    parts = {
        "title": (prd and prd.title) or plan.project.root.name,
        "session": opened.session.key,
        "is_current": opened.is_current,
        "progress": measure(opened.backlog.subtasks()),
        "lineage": lineage_graph(opened, warnings),
        "chart": draw_chart(burn_up(opened, warnings)),
        "board": board,
        "dependencies": dependency_graph(board),
        "deltas": deltas,
        "prd": prd,
        "style": style,
        "script": script,
        "policy": _policy(style, script),
    }
    warnings = list(dict.fromkeys(warnings))
    page = render(plan.project, "report.html.j2", warnings=warnings, **parts)
    path = write_output(plan, Path(output) if output else plan.project.root / DEFAULT_OUTPUT, page)
    return Report(opened.session.key, path, len(page.encode(errors="replace")), warnings)


def _policy(style: str, script: str) -> str:
    """Should escaping ever miss something, the browser still runs and fetches nothing."""
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (style, script)
    )
    return (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; "
        "base-uri 'none'; form-action 'none'"
    )
