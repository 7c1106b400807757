"""A brief, fitted to its budget."""

import re
from dataclasses import dataclass

from planner.core.backlog.status import COMPLETE, IMPLEMENTING
from planner.core.backlog.tree import Item
from planner.core.budget import BriefPart, fit
from planner.services.brief.parts import Briefing
from planner.services.caller import Caller, require_own_plan
from planner.services.claims import ClaimStore
from planner.services.load.item_lookup import open_scope
from planner.services.load.plan import LoadedSession, Plan, SessionName
from planner.services.scheduler import Scheduler
from planner.store.all_projects import as_typed_here
from planner.store.local.agents import AgentFiles
from planner.store.project import Location, Project
from planner.store.templates import render

BUDGET, LEAST_BUDGET = 8000, 500
_CODE_OR_ROW = re.compile(r"```(?s:.*?)```|^(?:> )?(\|.*\|)$", re.M)
_PRINTED = (
    "critical",
    "facts",
    "work",
    "questions",
    "error",
    "contract",
    "changed",
    "text",
    "beside",
    "decided",
    "own",
    "produced",
    "followed",
    "high",
    "normal",
    "about",
    "rules",
    "excluded",
    "commands",
)
# What gives way first, and down to how many sixteenths of the budget.
_STAGES = (
    ("normal", 4),
    ("excluded", 2),
    ("about", 2),
    ("rules", 4),
    ("normal", 2),
    ("beside", 4),
    ("text", 6),
    ("decided", 3),
    ("excluded", 1),
    ("about", 1),
    ("rules", 2),
    ("normal", 1),
    ("beside", 3),
    ("text", 4),
    ("excluded", 0),
    ("contract", 10),
    ("changed", 2),
    ("decided", 2),
    ("rules", 1),
    ("normal", 0),
    ("followed", 2),
    ("produced", 2),
    ("own", 2),
    ("high", 2),
    ("beside", 2),
    ("text", 2),
    ("contract", 6),
    ("error", 4),
    ("about", 0),
    ("rules", 0),
    ("beside", 0),
    ("text", 0),
    ("decided", 0),
    ("followed", 0),
    ("produced", 0),
    ("own", 0),
    ("high", 0),
    ("changed", 0),
    ("facts", 0),
    ("contract", 2),
    ("error", 0),
    ("contract", 0),
    ("questions", 0),
    ("work", 0),
    ("critical", 0),
)


@dataclass
class Brief:
    session: str
    item: str | None
    drift: bool
    stale: bool
    idle_hours: float | None
    left_out: list[str]
    text: str
    path: str | None = None


def owed_brief(project: Location | None, caller: Caller) -> str:
    """The brief of an agent with a role that has not had one, to be given before its first write."""
    plan = Plan.at(project)
    require_own_plan(plan.project)
    if not caller.role or len(plan.lineage.heads) != 1:
        return ""
    files = AgentFiles(plan.project, caller.name_in(plan.project))
    if files.was_briefed(caller.role):
        return ""
    brief, _, _ = compose_brief(plan, caller)
    files.note_briefing(caller.role)
    return brief.text


def _without_padding(found: re.Match[str]) -> str:
    """Take out the spaces that line up a table's columns, which can use most of a budget."""
    if found[1]:
        return re.sub(r" {2,}\|", " |", found[0])
    return found[0]


def _fitted(project: Project, parts: dict[str, BriefPart], budget: int) -> tuple[str, list[str]]:
    """Shorten the parts until the brief fits. Returns its text, and what was left out."""

    def rendered() -> str:
        left_out: dict[str, list[str]] = {}
        for part in parts.values():
            if part.cut:
                name = f"the rest of {part.title}" if part.text else part.title
                left_out.setdefault(part.rest, []).append(name)
        return render(project, "brief.md.j2", parts=[part for part in parts.values() if part.text], left_out=left_out)

    for part in parts.values():
        part.text = _CODE_OR_ROW.sub(_without_padding, part.text)
        if len(part.text) > budget:  # so that thousands of notes are not rendered again and again
            part.shorten(budget)
    stages = [(parts[name], sixteenths * budget // 16) for name, sixteenths in _STAGES if name in parts]
    fit(stages, lambda: len(rendered()), budget)
    return rendered()[:budget], [f"{part.title}: {part.rest}" for part in parts.values() if part.cut]


def _to_check(loaded: LoadedSession) -> str | None:
    """The first work that awaits a verdict, or else the last that was finished."""
    subtasks = loaded.backlog.subtasks()
    for item in subtasks:
        if item.status == IMPLEMENTING:
            return loaded.id_of(item)
    finished = [item for item in subtasks if item.status == COMPLETE]
    if not finished:
        return None
    return loaded.id_of(max(finished, key=lambda item: loaded.ledger.of(item).finished or ""))


def compose_brief(
    plan: Plan,
    caller: Caller,
    id: str | None = None,
    session: SessionName = None,
    budget: int = BUDGET,
    closing: str = "",
) -> tuple[Brief, LoadedSession, Item | None]:
    """Write the brief for an item, or for what `next` would give. `closing` takes the place of the next commands."""
    state = "ready"
    if not id and caller.only_judges(plan.project):
        id, state = _to_check(plan.open(session)), "not yet at a point where there is work to check"
    elif not id:
        upcoming = Scheduler(plan.open(session), ClaimStore(plan), caller).peek()
        state = upcoming.state
        id = upcoming.item.id if upcoming.item else None
    loaded, item = open_scope(plan, id, session)
    briefing = Briefing(loaded, item, caller, state)
    found = briefing.parts()
    parts = {name: found[name] for name in _PRINTED if name in found}
    if closing:
        parts["commands"] = BriefPart("How this work is judged", closing, "planner --help")
    else:
        commands = parts["commands"].text.split("\n")
        named = "\n".join(as_typed_here(plan.project, command) for command in commands)
        parts["commands"] = BriefPart(parts["commands"].title, named, "planner --help")
        for part in parts.values():
            part.rest = as_typed_here(plan.project, part.rest)
    text, left_out = _fitted(plan.project, parts, budget)
    idle = None if briefing.idle is None else round(briefing.idle, 2)
    result = Brief(loaded.session.key, briefing.id, briefing.drift, briefing.stale, idle, left_out, text)
    return result, loaded, item
