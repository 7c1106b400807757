"""`breakdown`: a prompt with which any agent can improve on the draft."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from planner.core.backlog.ids import own_number
from planner.core.backlog.status import CLOSED, COMPLETE
from planner.core.backlog.tree import Item
from planner.core.delta.changes import MOVED, RENAMED
from planner.core.draft.feature import DraftFeature
from planner.core.durations import parse_seconds
from planner.core.exchange.answer import Answer
from planner.core.exchange.handles import Handles, named_rules
from planner.core.fields import Json
from planner.core.journal.notes import Note, read_notes
from planner.services.arguments import as_list
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession, Plan, SessionName
from planner.services.plan_import import Imported
from planner.services.results.deltas import ChangeView, view_effects
from planner.services.results.item_views import ItemView, view_item
from planner.services.sessions.new_project import open_first_subtask
from planner.services.sessions.next_steps import run_command
from planner.services.sessions.past_deltas import effects_between
from planner.services.sessions.replaceable_draft import drafted_phases, parent_of_delta
from planner.store.project import Location, Project
from planner.store.settings import BUILDER
from planner.store.templates import render

_SHOWN = 12


@dataclass
class Breakdown:
    session: str
    prompt: str
    schema: Json
    imported: Imported | None = None  # if an agent was named


def breakdown(
    project: Location | None = None,
    *,
    session: SessionName = None,
    existing: bool = False,
    host: str | None = None,
    command: str | None = None,
    host_flags: Sequence[str] = (),
    timeout: str | float = "60m",
    print: bool = False,
) -> Breakdown:
    """The prompt holds the JSON Schema and the indexed PRD: in a delta, only what changed.

    With `existing`, it asks the agent to mark what the code does already. The agent that `host` or `command` names,
    or else the settings' builder, is sent the prompt, with tools that only read, and its answer is imported. Any
    progress on the draft stays. With `print`, no agent is started.
    """
    plan = Plan.at(project)
    result = _prompt(plan, session, existing=existing)
    if print:
        return result
    names_an_agent = any((host, command, host_flags))
    if names_an_agent or BUILDER in plan.project.settings.agents:
        from planner.runner.breakdown import ask_for_breakdown
        from planner.runner.launcher import reader_for

        launcher = reader_for(plan.project, host, command, as_list(host_flags))
        launcher.require_usable()
        plan.open(session).require_writable()
        result.imported = ask_for_breakdown(
            plan.project, launcher, result.prompt, session, parse_seconds(timeout), needs_evidence=existing
        )
        if host and BUILDER not in plan.project.settings.agents:
            result.imported.next = _on_to_a_run(plan.project, host)
    return result


def _on_to_a_run(project: Project, host: str) -> str:
    if not project.settings.checks:
        return f"planner init --with {host}"
    return f"{run_command(project)} --with {host}"


def _prompt(plan: Plan, session: SessionName, *, existing: bool) -> Breakdown:
    loaded = plan.open(session)
    document, schema = SessionLinks(loaded).document, Answer.model_json_schema()
    drafted = drafted_phases(loaded)
    kept = [phase for phase in loaded.backlog.phases if phase not in drafted]
    last_phase = max((own_number(phase.id) for phase in kept), default=0)
    handles = Handles(document).requirements
    handle_at = {target.line: handle for handle, entry in handles.items() for target in entry.targets}
    rules = {section.line: [unit.label for unit in named_rules(section)] for section in document.sections}
    changes = _changes_to_plan(loaded)
    built = {}
    if changes:
        notes = [note for note in read_notes(loaded.ledger, loaded.backlog) if not note.retired]
        built = {change.number: _built(change, notes) for change in changes}
    prompt = render(
        plan.project,
        "breakdown.md.j2",
        schema=json.dumps(schema),
        first_phase=f"P{last_phase + 1}",
        sections=[section for section in document.sections if section.text],
        changes=changes,
        existing=existing,
        first_subtask=open_first_subtask(loaded),
        rules=rules,
        handles=_by_section(handles),
        handle_at=handle_at,
        built=built,
        drafted=_subtasks_in(loaded, drafted),
        unfinished=[item for item in _subtasks_in(loaded, kept) if item.status not in CLOSED],
    )
    return Breakdown(loaded.session.key, prompt, schema)


def _changes_to_plan(loaded: LoadedSession) -> list[ChangeView] | None:
    """The changes that a delta took in, but for mere renames and moves. None if the session is no delta."""
    parent = parent_of_delta(loaded)
    if not parent:
        return None
    effects, _ = effects_between(parent, loaded)
    return [change for change in view_effects(effects) if change.makes_work or change.kind not in (RENAMED, MOVED)]


def _subtasks_in(loaded: LoadedSession, phases: list[Item]) -> list[ItemView]:
    return [view_item(loaded, item) for phase in phases for item in phase.subtasks()]


def _by_section(handles: dict[str, DraftFeature]) -> dict[int, list[tuple[str, str]]]:
    """Handles with their titles, by the line of their section."""
    found: dict[int, list[tuple[str, str]]] = {}
    for handle, entry in handles.items():
        found.setdefault(entry.section.line, []).append((handle, entry.title))
    return found


def _built(change: ChangeView, notes: list[Note]) -> list[str]:
    """The finished work that a change affects, each with what it said that it made."""
    finished = [work for work in change.work if work.status == COMPLETE][:_SHOWN]
    lines = []
    for work in finished:
        said = [note.text for note in notes if work.id in note.items]
        lines.append(" ".join([f"{work.id} {work.title}.", *said]))
    return lines
