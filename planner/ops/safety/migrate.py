"""`migrate`: adopt another tool's plan folder. It is also the way up from any older format of planner's."""

from dataclasses import dataclass

from planner.core.backlog.tree import Backlog
from planner.core.hashing import hash_text
from planner.core.journal.ledger import baseline
from planner.core.protection import BUG_REPORT, DELTA_FROM, DELTA_PRD, METADATA, SESSION_FILES, SNAPSHOT, TASKS
from planner.services.auditing.sessions import acceptance_key, check_session
from planner.services.caller import Caller
from planner.services.loading.plan import Plan
from planner.services.publishing import write
from planner.services.sessions.files import metadata_file
from planner.services.transaction import locked_plan
from planner.store.journal import new_record, read_records, read_tail
from planner.store.local.backups import Backups
from planner.store.project import Location
from planner.store.seals import Seals, seals_of
from planner.store.session import FORMAT, Session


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
    if dry_run:
        return _survey(Plan.at(project), dry_run)[0]
    caller = Caller(agent, role)
    with locked_plan(project, caller, "repair") as plan:
        result, foreign = _survey(plan, dry_run)
        if foreign:
            backups = Backups(plan.project)
            with plan.project.disk.failing("write", backups.blobs):
                backups.back_up_all()
            result.backup = plan.project.disk.display_path(plan.project.worktree_state)
            for session in foreign:
                _adopt(plan, session, caller)
            backups.refresh()
        return result


def _survey(plan: Plan, dry_run: bool) -> tuple[Migrated, list[Session]]:
    """Whatever is damaged is refused before anything is written."""
    plan.require_sessions()
    foreign = [
        inner for session in plan.sessions.values() for inner in (session, *session.bugfixes()) if not inner.metadata
    ]
    for session in foreign:
        if any(record["op"] == "start" for record in read_records(session)):
            raise session.missing(METADATA)
        if not session.owner or session.has(TASKS):
            plan.open(session)
    rewritten = [
        session.key for session in foreign if not session.owner and hash_text(session.snapshot) != session.hash
    ]
    return Migrated(FORMAT, [session.key for session in foreign], rewritten, None, dry_run), foreign


def _adopt(plan: Plan, session: Session, caller: Caller) -> None:
    """session.json comes last, so a session that was half adopted is adopted again."""
    warnings = [
        acceptance_key(finding) for finding in check_session(plan, session, Seals()) if finding.severity == "warning"
    ]
    seals, tail = seals_of(session), read_tail(session)
    record = new_record(plan.project, "migrate", caller.name, tail.last)
    record["files"] = {name: seal for name, seal in seals.items() if SESSION_FILES[name].never_changes}
    if tail.last:
        record |= {"before": tail.last.get("after"), "after": tail.last.get("after")}
    else:
        record |= {
            "after": seals.get(TASKS),
            "baseline": baseline(plan.open(session).backlog if TASKS in seals else Backlog(), {}),
        }
    write(session, tail, [record], None)
    parents = [] if session.owner else [plan.sessions[name] for name in plan.lineage.parents[session.name]]
    metadata = metadata_file(
        session,
        record["time"],
        plan.project.disk.display_path(plan.project.prd_path()),
        parents,
        migrated=True,
        accepted_snapshot=hash_text(session.snapshot) if SNAPSHOT in seals else None,
        accepted_warnings=warnings,
        never_had=[name for name in (TASKS, SNAPSHOT, DELTA_FROM, DELTA_PRD, BUG_REPORT) if not session.has(name)],
    )
    plan.project.disk.write(session.path / METADATA, metadata)
