"""`restore`: mend what is damaged or gone, from local backups or from git."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from planner.core.journal.records import Record
from planner.core.protection import HISTORY, TASKS
from planner.errors import PlannerError
from planner.services.caller import Caller
from planner.services.loading.versions import FileVersions
from planner.services.recovery.diagnosis import Diagnosis
from planner.services.recovery.journal_mends import outside_damage
from planner.services.recovery.mends import FileRepair
from planner.services.transaction import Transaction, transaction
from planner.store.local.aside import new_aside_folder
from planner.store.local.backups import Backups
from planner.store.project import Location, Project, find_project
from planner.store.publishing import publish_records, put_back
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
    found = find_project(project)
    if not found.session_names() and not Diagnosis(found).mends:
        message = f"There is no plan in {found.root}, and no backup or commit of one."
        raise PlannerError("no-session", message, "Run `planner start`.")
    with transaction(project, Caller(agent, role), "repair", dry_run=dry_run, needs_plan=False) as change:
        if accept:
            return _accept(change)
        mends = Diagnosis(found).mends
        result = _report(mends, dry_run)
        result.kept_in = change.write_now(lambda: _set_aside(found, mends))
        # A run that is cut short leaves what the next run can finish: a journal is back before its backlog.
        for mend in sorted(mends, key=lambda mend: not mend.path.endswith(HISTORY)):
            change.write_now(partial(_put_right, found, mend, change.caller))
        return result


def _set_aside(project: Project, mends: list[FileRepair]) -> str | None:
    """Returns where the damaged bytes are, if there were any."""
    aside, kept_in = new_aside_folder(project), None
    for mend in mends:
        damaged = project.disk.read_if_there(project.root / mend.path)
        if mend.data is not None and damaged is not None:
            inside = Path(mend.path).name if Path(mend.path).is_absolute() else mend.path.replace("../", "")
            project.disk.write(aside / inside, damaged)
            kept_in = project.disk.display_path(aside)
    return kept_in


def _put_right(project: Project, mend: FileRepair, caller: Caller) -> None:
    if mend.data is None:
        return
    if mend.session and mend.record:
        publish_records(mend.session, [mend.record._replace(actor=caller.name)], mend.data, has_new_tasks=True)
    else:
        put_back(project, mend.path, mend.data)


def _report(mends: list[FileRepair], dry_run: bool) -> Restored:
    repairs = [Repair(entry.path, entry.problem, entry.source) for entry in mends]
    return Restored(
        [repair for repair in repairs if repair.source], [repair for repair in repairs if not repair.source], dry_run
    )


def _accept(change: Transaction) -> Restored:
    project = change.project
    missing = FileVersions(project).missing_sessions()
    result = Restored([], [], change.dry_run, accepted=[Session(project, key).display_path() for key in missing])
    change.write_now(lambda: Backups(project).let_go(missing))
    plan = change.plan
    for session in (*(plan.sessions[name] for name in plan.lineage.heads), *plan.bugfixes):
        loaded = plan.open(session)
        if outside_damage(session, loaded.tasks, loaded.records):
            result.accepted.append(session.display_path(TASKS))
            change.save(loaded, Record("accept", accepts_edits=True))
    return result
