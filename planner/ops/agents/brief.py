"""`brief`: all that an agent with no memory needs."""

import re

from planner.errors import UsageError
from planner.services.brief.brief import BUDGET, LEAST_BUDGET, Brief, compose_brief
from planner.services.caller import Caller
from planner.services.load.plan import Plan, SessionName
from planner.services.transaction import transaction
from planner.store.local.agents import AgentFiles
from planner.store.project import Location


def brief(
    id: str | None = None,
    project: Location | None = None,
    *,
    budget: int = BUDGET,
    save: bool = False,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
    automated: bool = False,
) -> Brief:
    """The brief for an item, or for what `next` would give. `save` also writes it to the session's prps/."""
    if budget < LEAST_BUDGET:
        raise UsageError(f"A brief needs a budget of at least {LEAST_BUDGET} characters.", f"The default is {BUDGET}.")
    caller, plan = Caller(agent, role, automated=automated), Plan.at(project)
    result, loaded, item = compose_brief(plan, caller, id, session, budget)
    if save:
        name = re.sub(r"[^0-9A-Za-z.]", "", item.id) if item else "brief"
        path = loaded.session.path / "prps" / f"{name}.md"
        with transaction(project, caller) as change:
            change.write_now(lambda: plan.project.disk.write(path, result.text.encode(errors="replace")))
        result.path = plan.project.disk.display_path(path)
    if caller.role:
        AgentFiles(plan.project, caller.name_in(plan.project)).note_briefing(caller.role)
    return result
