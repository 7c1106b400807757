"""What an attempt did to the things that no agent may change: the plan, the PRD, the settings and the checks."""

from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

from planner.core.backlog.order import USUAL_HANDLING, Handling
from planner.core.hashing import seal
from planner.core.journal.records import Record
from planner.errors import PlannerError
from planner.runner.books import find_item
from planner.runner.neighbours import Neighbours
from planner.services.auditing.plan import find_faults
from planner.services.loading.plan import Plan
from planner.services.proof.checks import own_checks
from planner.services.recovery.repairs import Repairs, make_repairs
from planner.services.recovery.survey import Survey
from planner.store.disk import read_quietly
from planner.store.local.lock import locked
from planner.store.local.underway import Assignment
from planner.store.prd import prd_files
from planner.store.project import Project
from planner.store.session import all_sessions, plan_signatures


class Findings(NamedTuple):
    damage: list[str]
    changed_prd: list[str]
    records: list[Record]  # those that were written in the subtask's session during the attempt
    hold: Handling | None = None


class Inspector:
    """It remembers how things stood when the run began."""

    def __init__(self, plan: Plan) -> None:
        project = plan.project
        self.settings, self.prd_files = project.settings, prd_files(project)
        self._root, self.neighbours = project.root, Neighbours(project)
        self.not_code = [*self.prd_files, *self.neighbours.files]
        self.session = plan.current.name
        self._own_settings = read_quietly(project.root / "planner.toml")
        self._prd = {name: seal(read_quietly(project.root / name) or b"") for name in self.prd_files}
        self._sound: dict[Path, list[str | None]] = {}
        self._checks = {
            str(item.identity): own_checks(loaded, item, accepted=True)
            for loaded in (plan.open(), *plan.open_bugfixes([]))
            for item in loaded.identify()
        }

    def checks_for(self, identity: str) -> list[str]:
        return list(dict.fromkeys([*self.settings.checks, *self._checks.get(identity, ())]))

    @property
    def has_checks(self) -> bool:
        return bool(self.settings.checks) or any(self._checks.values())

    def changed_prd(self, project: Project) -> list[str]:
        now = {name: read_quietly(project.root / name) for name in self._prd}
        return [name for name, data in now.items() if data and data.strip() and seal(data) != self._prd[name]]

    def have_settings_changed(self, project: Project) -> bool:
        try:
            return Project(project.root, project.repository).settings != self.settings
        except PlannerError:
            return True

    def damage(self, project: Project) -> list[str]:
        fresh = Project(project.root, project.repository)
        gone = [
            name
            for name in self._prd
            if not (read_quietly(project.root / name) or b"").strip() and self._prd[name] != seal(b"")
        ]
        gone += map(project.top.disk.display_path, self.neighbours.deleted())
        if self.have_settings_changed(project):
            return ["planner's settings were changed."]
        try:
            harm = self._audit(Plan(fresh))
            for other in self.neighbours.touched() if project.root == self._root else ():
                harm = harm + [f"In {other.prefix or './'}: {said}" for said in self._audit(Plan(other))]
        except PlannerError as error:
            return [error.message]
        return harm + [f"{name} was deleted or emptied." for name in gone]

    def note_checkout(self, project: Project) -> None:
        """A worktree's plan is a copy of one that was audited. Only what happens to it from now on can be damage."""
        self._sound[project.root] = _stamp(project)

    def _audit(self, plan: Plan) -> list[str]:
        """An earlier audit holds for as long as nothing touches the plan."""
        project = plan.project
        plan.require_sessions()
        stamp = _stamp(project)
        if self._sound.get(project.root) == stamp:
            return []
        harm = [own.message for own in find_faults(plan) if own.severity == "error" or own.code == "work-set-back"]
        self._sound[project.root] = [] if harm else stamp
        return harm

    def inspect(self, project: Project, task: Assignment, known: Set[str] | None) -> Findings:
        """`known` holds the records of a worktree's plan from before the attempt."""
        if damage := self.damage(project):
            return Findings(damage, [], [])
        if known and known == record_ids(project):
            return Findings([], self.changed_prd(project), [])
        try:
            loaded, item = find_item(Plan(project), task)
        except PlannerError:
            return Findings([], self.changed_prd(project), [])  # it is newer than this worktree's plan
        records = [own for own in loaded.records if (own.tick > task.tick if known is None else own.id not in known)]
        damage = ["The checks of a subtask were changed."] if any(record.checks for record in records) else []
        handling = loaded.handling().get(item, USUAL_HANDLING)
        # A worktree's plan may still have a hold that a person has lifted since.
        is_held_anew = any(said.hold and said.item.id == item.id for record in records for said in record.handling)
        hold = handling if handling.hold and is_held_anew else None
        return Findings(damage, self.changed_prd(project), records, hold)

    def mend(self, project: Project) -> None:
        """Git has put back settings that it tracks by now."""
        if self._own_settings and read_quietly(project.root / "planner.toml") != self._own_settings:
            project.disk.write(project.root / "planner.toml", self._own_settings)
        self.neighbours.bring_back_deleted()
        for harmed in (project, *self.neighbours.touched()):
            harmed.root.mkdir(parents=True, exist_ok=True)
            restore_plan(harmed)


def record_ids(project: Project) -> set[str]:
    return {name for session in all_sessions(project) for name in session.journal.lines()}


def _stamp(project: Project) -> list[str | None]:
    return [project.commit, *plan_signatures(project)]


def restore_plan(project: Project) -> None:
    fresh = Project(project.root, project.repository)
    with locked(fresh):
        make_repairs(fresh, Repairs(Survey(fresh), "planner run").files)
