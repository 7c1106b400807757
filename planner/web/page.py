"""The whole page, from its parts."""

import base64
import hashlib
from functools import cache

from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.journal.notes import Note
from planner.core.journal.proof import DISPROVED, PROVED
from planner.errors import PlannerError, SessionFileError
from planner.services.caller import Caller
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession
from planner.services.proof.failed_verify import last_failed_verify
from planner.services.results.history import notes_of
from planner.services.results.proof import Proofs
from planner.services.sessions.preview import preview_delta
from planner.services.status import Status, status_of
from planner.services.trace.coverage import Coverage
from planner.store.clock import timestamp
from planner.store.prd import read_prd, require_settled
from planner.store.templates import render, template_text
from planner.web.board import Board
from planner.web.burnup import burn_up
from planner.web.chart import draw_chart
from planner.web.deltas import Deltas, DeltaStep, preview_step
from planner.web.drawn_pages import DrawnPages
from planner.web.excerpts import ending_of
from planner.web.graphs import dependency_graph, lineage_graph
from planner.web.items import ItemPage, item_pages
from planner.web.last_run import agents_at_work, last_run
from planner.web.page_index import PageIndex
from planner.web.prd import ColouredPrd, colour_prd
from planner.web.requirements import RequirementsTable, requirements_table
from planner.web.sessions import session_pages


def render_page(loaded: LoadedSession, live: DrawnPages | None = None) -> tuple[str, list[str]]:
    """The HTML, and the warnings that it shows. A `live` page asks its server for news."""
    plan = loaded.plan
    session_links = SessionLinks(loaded)
    warnings = session_links.warnings
    status = status_of(loaded, Caller(None))
    warnings += loaded.journal_warnings()
    index, board = PageIndex(loaded, warnings), Board(loaded, warnings)
    deltas, lineage = Deltas(loaded, warnings).all(), lineage_graph(loaded, warnings)
    proofs_of = cache(Proofs)
    items, drawn = item_pages(index, loaded, proofs_of), live or DrawnPages()
    drawn.fit(index)
    _group(board, status, items)
    failed_verify = last_failed_verify(loaded)
    broken = failed_verify.checked.broken if failed_verify else ()
    prd: ColouredPrd | None = None
    table: RequirementsTable | None = None
    try:
        coverage = Coverage(session_links)
        prd = colour_prd(session_links, coverage, index, deltas)
        table = requirements_table(loaded, coverage, index, items, broken)
    except SessionFileError as error:
        warnings.append(error.message)
    preview = _preview(loaded, warnings) if status.drift else None
    title = prd.title if prd else ""
    style, script = (template_text(plan.project, name) for name in ("report.css", "report.js"))
    parts = {
        "title": title or plan.project.root.name,
        "made": timestamp(),
        "is_live": live is not None,
        "session": loaded.session.key,
        "label": loaded.label,
        "is_current": loaded.is_current,
        "status": status,
        "notes": [note for note in notes_of(loaded) if not note.retired and _concerns_all(note)],
        "run": last_run(loaded, proofs_of, warnings),
        "agents": agents_at_work(plan.project) if loaded.is_current else [],
        "failed_checks": failed_verify,
        "requirements": table,
        "ending_of": ending_of,
        "progress": status.progress,
        "lineage": lineage,
        "chart": draw_chart(burn_up(loaded, warnings)),
        "board": board,
        "dependencies": dependency_graph(board),
        "preview": preview,
        "deltas": deltas,
        "prd": prd,
        "homes": index,  # the name by which projects' own templates know it
        "item_pages": items,
        "session_pages": session_pages(lineage, index, plan),
        "drawn": drawn,
        "texts": drawn.texts,
        "style": style,
        "script": script,
        "policy": _policy(style, script, is_live=live is not None),
    }
    warnings = list(dict.fromkeys([*status.warnings, *warnings]))
    return render(plan.project, "report.html.j2", warnings=warnings, **parts), warnings


def _concerns_all(note: Note) -> bool:
    return not note.items or note.kind == "decision" or note.priority == "critical"


def _group(board: Board, status: Status, items: dict[str, ItemPage]) -> None:
    listed = {"progress": status.in_progress, "held": status.on_hold, "manual": status.manual, "bugs": status.open_bugs}
    for name, entries in listed.items():
        board.group(name, (entry.id for entry in entries))
    phases = {phase.id for phase in status.tree}
    own = [card for card in board.subtasks if card.phase in phases and card.status != OBSOLETE]
    board.group("plan", (card.id for card in own))
    done = {card.id: items[card.id].shown.proof.state for card in own if card.status == COMPLETE}
    board.group("proved", (name for name, state in done.items() if state == PROVED))
    board.group("unproved", (name for name, state in done.items() if state != PROVED))
    finished = [card.id for card in board.subtasks if card.status == COMPLETE]
    board.group("failing", (name for name in finished if items[name].shown.proof.state == DISPROVED))


def _preview(loaded: LoadedSession, warnings: list[str]) -> DeltaStep | None:
    project = loaded.plan.project
    try:
        prd = read_prd(project, project.prd_path())
    except PlannerError:
        return None  # `status` has the warning
    try:
        require_settled(prd)
        return preview_step(preview_delta(loaded, prd, is_next=True), loaded.label)
    except PlannerError as error:
        warnings.append(f"{error.message} {error.hint}")
        return None


def _policy(style: str, script: str, *, is_live: bool) -> str:
    """Should escaping ever miss something, the browser still runs and fetches nothing."""
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (style, script)
    )
    policy = (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; "
        "base-uri 'none'; form-action 'none'"
    )
    if is_live:
        policy += "; connect-src 'self'; img-src data:"
    return policy
