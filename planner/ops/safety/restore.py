"""`restore`: mend what is damaged or gone, from local backups or from git."""

from dataclasses import dataclass, field

from planner.core.protection import HISTORY, TASKS
from planner.errors import PlannerError
from planner.services.caller import Caller
from planner.services.loading.plan import Plan
from planner.services.loading.versions import FileVersions
from planner.services.publishing import mend
from planner.services.recovery.diagnosis import Diagnosis
from planner.services.recovery.journal_mends import outside_damage
from planner.services.recovery.mends import FileRepair
from planner.services.transaction import locked_plan, save
from planner.store.local.aside import new_aside_folder
from planner.store.local.backups import Backups
from planner.store.local.lock import locked
from planner.store.project import Location, Project, find_project
from planner.store.session import Session


@dataclass
class Repair:
    path: str
    problem: str
    source: str | None  # None if no sound copy was found


@dataclass
class Restored:
    restored: list[Repair]
    lost: list[Repair]
    dry_run: bool
    kept_in: str | None = None  # where the damaged bytes now are
    accepted: list[str] = field(default_factory=list)


def restore(
    project: Location | None = None,
    *,
    dry_run: bool = False,
    accept: bool = False,
    agent: str | None = None,
    role: str | None = None,
) -> Restored:
    """Bring back every acknowledged change. With `accept`, keep what was dropped or set back on purpose instead."""
    caller, found = Caller(agent, role), find_project(project)
    if not found.session_names() and not Diagnosis(found).mends:
        raise PlannerError(
            "no-session", f"There is no plan in {found.root}, and no backup or commit of one.", "Run `planner start`."
        )
    if accept:
        return _accept(found, caller, dry_run)
    if dry_run:
        return _report(Diagnosis(found).mends, dry_run)
    caller.require(found, "repair")
    with locked(found):
        mends = Diagnosis(found).mends
        result, aside = _report(mends, dry_run), new_aside_folder(found)
        for entry in mends:
            if entry.data is not None and (damaged := found.disk.read_if_there(found.root / entry.path)) is not None:
                found.disk.write(aside / entry.path.replace("../", ""), damaged)
                result.kept_in = found.disk.display_path(aside)
        # A run that is cut short leaves what the next run can finish: a journal is back before its backlog.
        for entry in sorted(mends, key=lambda entry: not entry.path.endswith(HISTORY)):
            if entry.data is not None:
                mend(
                    found, entry.path, entry.data, entry.record and entry.record | {"actor": caller.name}, entry.session
                )
        return result


def _report(mends: list[FileRepair], dry_run: bool) -> Restored:
    repairs = [Repair(entry.path, entry.problem, entry.source) for entry in mends]
    return Restored(
        [repair for repair in repairs if repair.source], [repair for repair in repairs if not repair.source], dry_run
    )


def _accept(project: Project, caller: Caller, dry_run: bool) -> Restored:
    missing = FileVersions(project).missing_sessions()
    result = Restored([], [], dry_run, accepted=[Session(project, key).display_path() for key in missing])
    caller.require(project, "repair")
    if not dry_run:
        with locked(project):
            Backups(project).let_go(missing)
    if project.session_names():
        with locked_plan(project.root, caller) as plan:
            for session in _writable(plan):
                if outside_damage(session, plan.open(session).tasks):
                    result.accepted.append(session.display_path(TASKS))
                    if not dry_run:
                        save(plan.open(session), "accept", caller, {"accepts_edits": True})
    return result


def _writable(plan: Plan) -> list[Session]:
    bugfixes = [inner for session in plan.sessions.values() for inner in session.bugfixes() if inner.has(TASKS)]
    return [*(plan.sessions[name] for name in plan.lineage.heads), *bugfixes]
