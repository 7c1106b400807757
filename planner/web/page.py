"""The whole page, from its parts."""

import base64
import hashlib

from planner.core.backlog.progress import measure
from planner.errors import SessionFileError
from planner.services.loading.drift import check_drift
from planner.services.loading.links import SessionLinks
from planner.services.loading.session import LoadedSession
from planner.store.templates import render, template_text
from planner.web.board import Board
from planner.web.burnup import burn_up
from planner.web.chart import draw_chart
from planner.web.deltas import Deltas
from planner.web.graphs import dependency_graph, lineage_graph
from planner.web.prd import ColouredPrd, colour_prd


def render_page(loaded: LoadedSession) -> tuple[str, list[str]]:
    """The HTML, and the warnings that it shows."""
    plan = loaded.plan
    session_links = SessionLinks(loaded)
    warnings = session_links.warnings
    warnings += loaded.journal_warnings()
    board = Board(loaded, warnings)
    deltas = Deltas(loaded, warnings).all()
    prd: ColouredPrd | None = None
    try:
        prd = colour_prd(session_links, board, deltas)
        if loaded.is_current:
            check_drift(loaded.session, warnings)
    except SessionFileError as error:
        warnings.append(error.message)
    style, script = (template_text(plan.project, name) for name in ("report.css", "report.js"))
    parts = {
        "title": (prd and prd.title) or plan.project.root.name,
        "session": loaded.session.key,
        "is_current": loaded.is_current,
        "progress": measure(loaded.backlog.subtasks()),
        "lineage": lineage_graph(loaded, warnings),
        "chart": draw_chart(burn_up(loaded, warnings)),
        "board": board,
        "dependencies": dependency_graph(board),
        "deltas": deltas,
        "prd": prd,
        "style": style,
        "script": script,
        "policy": _policy(style, script),
    }
    warnings = list(dict.fromkeys(warnings))
    return render(plan.project, "report.html.j2", warnings=warnings, **parts), warnings


def _policy(style: str, script: str) -> str:
    """Should escaping ever miss something, the browser still runs and fetches nothing."""
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (style, script)
    )
    return (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; "
        "base-uri 'none'; form-action 'none'"
    )
