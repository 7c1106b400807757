"""Whether an item's requirement still says what it said."""

from planner.errors import PlannerError
from planner.services.load.drift import is_session_of
from planner.services.load.plan import Plan
from planner.store.prd import read_prd


def changed_since(plan: Plan, session_key: str, item_id: str) -> str:
    """A diff from that session's PRD to the PRD as it is now, whether or not `start` has taken the edit in."""
    try:
        prd = read_prd(plan.project, plan.project.prd_path())
        if session_key not in plan.sessions or is_session_of(prd, plan.sessions[session_key]):
            return ""
        from planner.services.load.links import SessionLinks
        from planner.services.results.deltas import view_effect
        from planner.services.sessions.delta import plan_delta_from
        from planner.store.parsed import parsed

        delta = plan_delta_from(SessionLinks(plan.read(plan.sessions[session_key])), parsed(plan.project, prd.text))
    except PlannerError:
        return ""
    changes = [view_effect(effect.recorded()) for effect in delta.effects]
    return "\n\n".join(change.diff or f"[-{change.old_text}-]" for change in changes if item_id in change.affects)
