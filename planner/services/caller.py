"""Who is acting, and in which role."""

import os

from planner.core.roles import permissions_of, role_refusal
from planner.errors import PlannerError
from planner.store.actor import default_actor
from planner.store.local.agents import AgentFiles
from planner.store.project import Project, find_project


class Caller:
    """Whoever runs a command. A name or role that is not given comes from the environment."""

    def __init__(self, agent: str | None = None, role: str | None = None, *, automated: bool = False) -> None:
        agent = agent or os.environ.get("PLANNER_AGENT", "")
        role = role or os.environ.get("PLANNER_ROLE", "")
        self.agent = agent.strip() or None
        self.role = role.strip().lower() or None
        self.is_a_person = not (automated or self.agent or self.role)

    def name_in(self, project: Project) -> str:
        return self.agent or default_actor(project)

    def can(self, project: Project, permission: str) -> bool:
        """Whether the caller's role has a permission. A caller with no role may do anything."""
        return not self.role or permission in permissions_of(self.role, project.settings.roles)

    def only_judges(self, project: Project) -> bool:
        return self.can(project, "judge") and not self.can(project, "mark")

    def require(self, project: Project, *any_of: str) -> None:
        if any_of and not any(self.can(project, permission) for permission in any_of):
            raise self.refused(project, role_refusal(str(self.role), any_of[0]))

    def refused(self, project: Project, error: PlannerError) -> PlannerError:
        self.note_refusal(project)
        return error

    def note_refusal(self, project: Project) -> None:
        self.note_activity(project)
        AgentFiles(project, self.name_in(project)).note_refusal()

    def note_activity(self, project: Project) -> None:
        if self.agent or self.role:
            AgentFiles(project, self.name_in(project)).note_activity(self.role)


def require_own_plan(project: Project) -> None:
    """Refuse an agent that `run` started any change to the repository's other plans. It may read them."""
    is_in_a_run = os.environ.get("PLANNER_ITEM") and os.environ.get("PLANNER_PROJECT")
    if not is_in_a_run or not project.repository:
        return
    own = find_project()
    is_same_repository = own.repository and own.repository.common == project.repository.common
    if is_same_repository and own.prefix != project.prefix:
        message = f"You were started for the plan in {own.root}, and this is another."
        raise PlannerError("other-plan", message, "Name no project, and planner uses yours.")
