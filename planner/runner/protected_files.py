"""Watching the things that no agent may change: the plan, the PRD, the settings and the checks."""

from pathlib import Path

from planner.core.hashes import seal
from planner.core.protection import OWN_SETTINGS
from planner.errors import PlannerError
from planner.runner.other_plans import OtherPlans
from planner.services.audit.faults import find_faults
from planner.services.load.resident import ResidentPlan
from planner.services.proof.checks import checks_in_force
from planner.services.recovery.repairs import Repairs, make_repairs
from planner.services.recovery.survey import Survey
from planner.store.disk import read_quietly
from planner.store.local.lock import locked
from planner.store.prd import prd_files
from planner.store.project import Project


class ProtectedFiles:
    """Remembers how things stood when the run began, just after its audit."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.settings, self.other_plans = project.settings, OtherPlans(project)
        self._prd = {name: seal(read_quietly(project.root / name) or b"") for name in prd_files(project)}
        self.not_code = [*self._prd, *self.other_plans.files]
        self._own_settings = read_quietly(project.root / OWN_SETTINGS)
        self._plans: dict[Path, ResidentPlan] = {}
        self.trust(project)
        plan = self.resident(project).current()
        self.session = plan.current.name
        self._checks = {
            str(item.identity): checks_in_force(loaded, item, accepted=True)
            for loaded in (plan.open(), *plan.open_bugfixes([]))
            for item in loaded.identify()
        }

    def checks_for(self, identity: str) -> list[str]:
        return list(dict.fromkeys([*self.settings.checks, *self._checks.get(identity, ())]))

    @property
    def has_checks(self) -> bool:
        return bool(self.settings.checks) or any(self._checks.values())

    def changed_prd(self, project: Project) -> list[str]:
        return [name for name in self._differing_prd(project) if not _is_blank(project.root / name)]

    def _differing_prd(self, project: Project) -> list[str]:
        return [name for name, then in self._prd.items() if seal(read_quietly(project.root / name) or b"") != then]

    def have_settings_changed(self, project: Project) -> bool:
        try:
            return Project(project.root, project.repository).settings != self.settings
        except PlannerError:
            return True

    def damage(self, project: Project) -> list[str]:
        if self.have_settings_changed(project):
            return ["planner's settings were changed."]
        gone = [name for name in self._differing_prd(project) if _is_blank(project.root / name)]
        gone += map(project.top.disk.display_path, self.other_plans.deleted())
        try:
            harm = self._audit(project)
            if project.root == self._project.root:
                for other in self.other_plans.touched():
                    harm += [f"In {other.prefix or './'}: {said}" for said in self._audit(other)]
        except PlannerError as error:
            return [error.message]
        return harm + [f"{name} was deleted or emptied." for name in gone]

    def _audit(self, project: Project) -> list[str]:
        resident = self.resident(project)
        plan = resident.current()
        if resident.is_audited:
            return []
        plan.require_sessions()
        faults = find_faults(plan)
        harm = [fault.message for fault in faults if fault.severity == "error" or fault.code == "work-set-back"]
        resident.is_audited = not harm
        return harm

    def resident(self, project: Project) -> ResidentPlan:
        """The plan as it is held in memory. The run's own writes go through it, and so call for no new audit."""
        return self._plans.setdefault(project.root, ResidentPlan(project))

    def trust(self, project: Project) -> None:
        """Takes a plan to be sound as it stands. Only what happens to it from now on can be damage."""
        self.resident(project).current()
        self.resident(project).is_audited = True

    def mend(self) -> None:
        """Puts right what was damaged in the project's folder. Git has put back the settings that it tracks by now."""
        project = self._project
        if self._own_settings and read_quietly(project.root / OWN_SETTINGS) != self._own_settings:
            project.disk.write(project.root / OWN_SETTINGS, self._own_settings)
        self.other_plans.bring_back_deleted()
        for harmed in (project, *self.other_plans.touched()):
            harmed.root.mkdir(parents=True, exist_ok=True)
            restore_plan(harmed)


def _is_blank(path: Path) -> bool:
    return not (read_quietly(path) or b"").strip()


def restore_plan(project: Project) -> None:
    fresh = Project(project.root, project.repository)
    with locked(fresh):
        make_repairs(fresh, Repairs(Survey(fresh), "planner run").files)
