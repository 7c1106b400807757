"""What each role may do. Commands, hooks and the MCP server all ask here."""

from collections.abc import Mapping
from typing import Any

from planner.errors import MAY_NEED_AN_UPGRADE, PlannerError, UsageError

PERMISSIONS = {
    "shape": "shape the plan",
    "mark": "set any status on its own work",
    "judge": "give verdicts, or mark anyone's work Complete or Failed",
    "claim": "claim work",
    "assign": "assign work, or release or take over another's",
    "repair": "undo, reset, restore or merge the plan",
    "write-code": "write code",
    "write-prd": "edit the PRD",
    "write-artifacts": "write a session's artifacts",
}
ROLES = {
    "architect": ("shape", "repair", "write-prd", "write-artifacts"),
    "builder": ("mark", "claim", "write-code", "write-artifacts"),
    "validator": ("judge", "write-artifacts"),
    "coordinator": ("assign", "repair"),
}


def permissions_of(role: str, settings: Mapping[str, Any]) -> tuple[str, ...]:
    """List what a role may do. `settings` may change a role or add one: `[roles.NAME]` with `can = [...]`."""
    if role not in settings and role not in ROLES:
        known = ", ".join(dict.fromkeys([*ROLES, *settings]))
        raise UsageError(f"'{role}' is not a role.", f"Use one of: {known}.", code="unknown-role")
    granted = settings[role].get("can") if role in settings else list(ROLES[role])
    if not isinstance(granted, list) or not all(map(_is_a_permission, granted)):
        message = f"The settings must give the role '{role}' a list `can` of known permissions."
        hint = f"They are: {', '.join(PERMISSIONS)}. Does the list hold another? {MAY_NEED_AN_UPGRADE}"
        raise PlannerError("invalid-settings", message, hint)
    return tuple(granted)


def _is_a_permission(name: object) -> bool:
    return isinstance(name, str) and name in PERMISSIONS


def role_refusal(role: str, permission: str) -> PlannerError:
    holders = " or ".join(name for name, granted in ROLES.items() if permission in granted)
    return PlannerError(
        "role-refused",
        f"The role {role} may not {PERMISSIONS[permission]}.",
        f"Leave that to the {holders}, and say so with `planner note`.",
    )
