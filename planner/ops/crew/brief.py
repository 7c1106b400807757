"""`brief`: all that an agent with no memory needs."""

import re
from dataclasses import dataclass

from planner.core.budget import Part, fit
from planner.errors import UsageError
from planner.ops.caller import Caller
from planner.ops.crew.book import Book
from planner.ops.crew.briefing import Briefing
from planner.ops.next import Choice
from planner.ops.plan import Plan, SessionName
from planner.store.local.agents import AgentFiles
from planner.store.project import Location, Project
from planner.store.templates import render

BUDGET, _LEAST_BUDGET = 8000, 500
# What gives way first, and down to how many eighths of the budget. After these, each gives way wholly.
_SHORTENED = (
    ("about", 1),
    ("normal", 1),
    ("text", 3),
    ("contract", 3),
    ("produced", 1),
    ("changed", 1),
    ("high", 1),
    ("text", 2),
)
_DROPPED = ("about", "recent", "normal", "text", "produced", "high", "changed", "contract", "facts", "work", "critical")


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


def brief(
    id: str | None = None,
    project: Location | None = None,
    *,
    budget: int = BUDGET,
    save: bool = False,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
) -> Brief:
    """The brief for an item, or for what `next` would give. `save` also writes it to the session's prps/."""
    if budget < _LEAST_BUDGET:
        raise UsageError(f"A brief needs a budget of at least {_LEAST_BUDGET} characters.", f"The default is {BUDGET}.")
    caller, plan = Caller(agent, role), Plan.at(project)
    upcoming = None if id else Choice(plan.open(session), Book(plan), caller).make()
    typed = id or (upcoming and upcoming.item and upcoming.item.id)
    opened, item = plan.open_item(typed, session) if isinstance(typed, str) else (plan.open(session), None)
    briefing = Briefing(opened, item, caller, upcoming.state if upcoming else "ready")
    text, left_out = _fitted(plan.project, briefing.parts(), budget)
    idle = None if briefing.idle is None else round(briefing.idle, 2)
    result = Brief(opened.session.key, briefing.id, briefing.drift, briefing.stale, idle, left_out, text)
    if save:
        path = opened.session.path / "prps" / f"{re.sub(r'[^0-9A-Za-z.]', '', item.id) if item else 'brief'}.md"
        plan.project.disk.write(path, result.text.encode(errors="replace"))
        result.path = plan.project.disk.shown(path)
    if caller.role:
        AgentFiles(plan.project, caller.name).note_briefing(caller.role)
    return result


def owed_brief(project: Location | None, caller: Caller) -> str:
    """The brief of an agent with a role that has not had one, to be given before its first write."""
    plan = Plan.at(project)
    if (
        not caller.role
        or len(plan.lineage.heads) != 1
        or AgentFiles(plan.project, caller.name).was_briefed(caller.role)
    ):
        return ""
    return brief(project=project, agent=caller.agent, role=caller.role).text


def _fitted(project: Project, parts: dict[str, Part], budget: int) -> tuple[str, list[str]]:
    def rendered() -> str:
        left_out: dict[str, list[str]] = {}
        for part in (part for part in parts.values() if part.cut):
            left_out.setdefault(part.rest, []).append(f"{'the rest of ' * bool(part.text)}{part.title}")
        return render(project, "brief.md.j2", parts=[part for part in parts.values() if part.text], left_out=left_out)

    stages = [*_SHORTENED, *((name, 0) for name in _DROPPED)]
    fit(
        [(parts[name], eighths * budget // 8) for name, eighths in stages if name in parts],
        lambda: len(rendered()),
        budget,
    )
    return rendered()[:budget], [f"{part.title}: {part.rest}" for part in parts.values() if part.cut]
