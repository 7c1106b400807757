"""`breakdown`: a prompt with which any agent can improve on the draft."""

import json
from dataclasses import dataclass

from planner.core.backlog.ids import own_number
from planner.core.backlog.status import CLOSED
from planner.core.delta.changes import MOVED, RENAMED
from planner.core.exchange.answer import Answer
from planner.core.fields import Json
from planner.services.loading.links import SessionLinks
from planner.services.loading.plan import Plan, SessionName
from planner.services.results.deltas import view_effect
from planner.services.results.items import view_item
from planner.services.sessions.drafted import drafted_phases, parent_of_delta
from planner.services.sessions.past import effects_between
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
    drafted = drafted_phases(loaded)
    kept = [phase for phase in loaded.backlog.phases if phase not in drafted]
    changes = None
    if parent := parent_of_delta(loaded):
        effects, _ = effects_between(parent, loaded)
        changes = [view_effect(effect) for effect in effects if effect.kind not in (RENAMED, MOVED)]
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
