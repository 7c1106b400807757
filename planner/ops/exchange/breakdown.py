"""`breakdown`: a prompt with which any agent can improve on the draft."""

import json
from dataclasses import dataclass

from planner.core.backlog.ids import own_number
from planner.core.backlog.status import CLOSED
from planner.core.backlog.tree import Json
from planner.core.delta.changes import Comparison
from planner.core.delta.effects import Effect
from planner.core.delta.matching import Matching
from planner.core.exchange.answer import Answer
from planner.core.prd.parse import parse
from planner.services.loading.links import SessionLinks
from planner.services.loading.plan import Plan, SessionName
from planner.services.results.items import view_item
from planner.services.sessions.delta import view_change
from planner.services.sessions.drafted import drafted_phases, is_delta
from planner.store.project import Location
from planner.store.templates import render


@dataclass
class Breakdown:
    session: str
    prompt: str
    schema: Json


def breakdown(project: Location | None = None, *, session: SessionName = None) -> Breakdown:
    """The prompt holds the JSON Schema and the indexed PRD: in a delta, only what changed. No model is called."""
    plan = Plan.at(project)
    loaded = plan.open(session)
    session_links, schema = SessionLinks(loaded), Answer.model_json_schema()
    drafted = drafted_phases(session_links)
    kept = [phase for phase in loaded.backlog.phases if phase not in drafted]
    changes = None
    if is_delta(session_links):
        parent = plan.find(loaded.session.metadata["parents"][0])
        comparison = Comparison(Matching(parse(parent.snapshot), session_links.document))
        changes = [
            view_change(Effect(change)) for change in comparison.changes if change.kind not in ("renamed", "moved")
        ]
    prompt = render(
        plan.project,
        "breakdown.md.j2",
        schema=json.dumps(schema),
        first_phase=f"P{max((own_number(phase.id) for phase in kept), default=0) + 1}",
        sections=[section for section in session_links.document.sections if section.text],
        changes=changes,
        drafted=[view_item(loaded, item) for phase in drafted for item in phase.subtasks()],
        unfinished=[
            view_item(loaded, item) for phase in kept for item in phase.subtasks() if item.status not in CLOSED
        ],
    )
    return Breakdown(loaded.session.key, prompt, schema)
