"""A plan that stays in memory during a long command, and is read again only when someone else has written to it."""

from planner.services.load.plan import Plan
from planner.store.project import Project
from planner.store.session import plan_signatures


class ResidentPlan:
    """Keeps one `Plan` until its files change. It is not safe for two threads at once."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._plan: Plan | None = None
        self._signatures: list[str] = []
        self.is_audited = False  # for its user to set; it lasts until someone else writes

    def current(self) -> Plan:
        signatures = plan_signatures(self.project)
        if signatures != self._signatures:
            self._plan, self._signatures, self.is_audited = None, signatures, False
        if not self._plan:
            self._plan = Plan(self.project)
        return self._plan

    def note_published(self) -> None:
        """Note that what is in memory has just been written, under the lock."""
        self._signatures = plan_signatures(self.project)

    def discard(self) -> None:
        """Forget what is in memory, as it was changed and not written."""
        self._plan = None
