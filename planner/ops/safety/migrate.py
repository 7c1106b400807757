"""`migrate`: adopt another tool's plan folder. It is also the way up from any older format of planner's."""

from dataclasses import dataclass
from functools import partial

from planner.core.backlog.tree import Backlog
from planner.core.hashes import hash_text
from planner.core.journal.records import START, Record, baseline_of
from planner.core.journal.seals import Seals
from planner.core.metadata import FORMAT
from planner.core.protection import BUG_REPORT, DELTA_FROM, DELTA_PRD, METADATA, SESSION_FILES, SNAPSHOT, TASKS
from planner.services.audit.sessions import acceptance_key, check_session
from planner.services.caller import Caller
from planner.services.load.plan import Plan
from planner.services.sessions.new_session import new_metadata
from planner.services.transaction import transaction
from planner.store.journal import stamped
from planner.store.local.log import LocalLog
from planner.store.project import Location
from planner.store.publish import append_records
from planner.store.seals import seals_of
from planner.store.session import Session


@dataclass
class Migrated:
    format: int
    adopted: list[str]
    accepted: list[str]  # the sessions whose snapshot no longer matches their name
    backup: str | None
    dry_run: bool


def migrate(
    project: Location | None = None, *, dry_run: bool = False, agent: str | None = None, role: str | None = None
) -> Migrated:
    """Add planner's files to each session that lacks them, and accept what audit finds there. Nothing is rewritten."""
    with transaction(project, Caller(agent, role), "repair", dry_run=dry_run) as change:
        result, foreign = _find_foreign(change.plan, dry_run)
        if foreign:
            result.backup = change.write_now(partial(_adopt_all, change.plan, foreign, change.caller))
        return result


def _adopt_all(plan: Plan, foreign: list[Session], caller: Caller) -> str:
    """Returns where the backup is."""
    LocalLog(plan.project).catch_up()
    for session in foreign:
        _adopt(plan, session, caller)
    LocalLog(plan.project).catch_up()
    return plan.project.disk.display_path(plan.project.worktree_state)


def _find_foreign(plan: Plan, dry_run: bool) -> tuple[Migrated, list[Session]]:
    """Finds the sessions to adopt. Whatever is damaged is refused here, before anything is written."""
    foreign = [
        inner for session in plan.sessions.values() for inner in (session, *session.bugfixes) if not inner.metadata
    ]
    for session in foreign:
        if any(record.op == START for record in session.journal.records):
            raise session.missing(METADATA)
        if not session.owner or session.has(TASKS):
            plan.open(session)
    rewritten = [
        session.key for session in foreign if not session.owner and hash_text(session.snapshot) != session.hash
    ]
    return Migrated(FORMAT, [session.key for session in foreign], rewritten, None, dry_run), foreign


def _adopt(plan: Plan, session: Session, caller: Caller) -> None:
    """Writes the journal and then session.json, so that a session that was half adopted is adopted again."""
    warnings = [
        acceptance_key(finding) for finding in check_session(plan, session, Seals()) if finding.severity == "warning"
    ]
    seals, last = seals_of(session), session.journal.read_tail().last
    record = Record("migrate", files={name: seal for name, seal in seals.items() if SESSION_FILES[name].never_changes})
    if last:
        record = record._replace(before=last.after, after=last.after)
    else:
        backlog = plan.open(session).backlog if TASKS in seals else Backlog()
        record = record._replace(after=seals.get(TASKS), baseline=baseline_of(backlog, {}))
    record = stamped(record, plan.project, caller.name_in(plan.project), after_tick=session.journal.last_tick())
    append_records(session, [record], None)
    parents = []
    if not session.owner:
        parents = [plan.sessions[name] for name in plan.lineage.parents[session.name]]
    accepted_snapshot = hash_text(session.snapshot) if SNAPSHOT in seals else None
    prd = plan.project.disk.display_path(plan.project.prd_path())
    metadata = new_metadata(session, record.time, prd, parents)._replace(
        migrated=True,
        accepted_snapshot=accepted_snapshot,
        accepted_warnings=warnings,
        never_had=[name for name in (TASKS, SNAPSHOT, DELTA_FROM, DELTA_PRD, BUG_REPORT) if not session.has(name)],
    )
    plan.project.disk.write(session.path / METADATA, metadata.encode())
