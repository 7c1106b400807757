"""`start`: resume the session for this PRD, or make one."""

from dataclasses import dataclass, field
from typing import Literal

from planner.core.backlog.progress import Progress, measure
from planner.core.lineage import sequence_of, session_name
from planner.core.prd.document import Document
from planner.errors import PlannerError
from planner.services.auditing.soundness import missing_sessions, require_no_session_missing, require_sound
from planner.services.caller import Caller
from planner.services.loading.drift import is_session_of
from planner.services.loading.plan import LoadedSession, Plan
from planner.services.publishing import publish
from planner.store.local.lock import locked
from planner.store.prd import Prd, prd_files, read_prd, require_settled
from planner.store.project import Location, Project, find_project
from planner.store.session import Session


@dataclass
class Started:
    action: Literal["created", "resumed", "delta"]
    session: str
    path: str
    prd: str
    includes: list[str]
    dry_run: bool
    progress: Progress
    parent: str | None = None
    summary: dict[str, int] = field(default_factory=dict)
    affected: list[str] = field(default_factory=list)
    new_work: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def start(
    project: Location | None = None,
    *,
    prd: Location | None = None,
    tasks: Location | None = None,
    dry_run: bool = False,
    reopen: bool = False,
    agent: str | None = None,
    role: str | None = None,
) -> Started:
    """Resume the newest session if the PRD is unchanged. Otherwise make the first session, or a delta."""
    found, caller = find_project(project), Caller(agent, role)
    text = read_prd(found, found.prd_path(prd))
    if resumed := _resume(Plan(found), text, tasks, dry_run):
        return resumed
    require_settled(text)
    from planner.store.local.parsed import keep_parsed, parsed

    document = parsed(found, text.text)
    if dry_run:
        return _prepare(found, text, document, tasks, reopen, dry_run, caller)[0]
    caller.require(found, "shape")
    with locked(found):
        if resumed := _resume(Plan(found), text, tasks, dry_run):
            return resumed
        result, files = _prepare(found, text, document, tasks, reopen, dry_run, caller)
        result.warnings += _losses(found)
        publish(Session(found, result.session), files)
        keep_parsed(found, text.text, document)
        return result


def _resume(plan: Plan, prd: Prd, tasks: Location | None, dry_run: bool) -> Started | None:
    if not plan.names:
        return None
    loaded = LoadedSession(plan, plan.current, remember=not dry_run)
    require_sound(loaded)
    is_unchanged = is_session_of(prd, loaded.session)
    if tasks and not is_unchanged:
        message = "--tasks gives the first session its backlog, and this plan already has a session."
        raise PlannerError("session-exists", message, f"Run `planner start`, then `planner import {tasks}`.")
    if not is_unchanged:
        return None
    result = _result("resumed", loaded.session, prd, dry_run, measure(loaded.backlog.subtasks()))
    if tasks:
        result.warnings.append(
            f"{tasks} was not read, as the session has a backlog. `planner import` takes in another."
        )
    return result


def _result(
    action: Literal["created", "resumed", "delta"], session: Session, prd: Prd, dry_run: bool, progress: Progress
) -> Started:
    return Started(action, session.name, session.display_path(), prd.path, prd.parts, dry_run, progress)


def _prepare(
    project: Project, prd: Prd, document: Document, tasks: Location | None, reopen: bool, dry_run: bool, caller: Caller
) -> tuple[Started, dict[str, bytes]]:
    from planner.services.sessions import openings

    plan = Plan(project)
    session = Session(project, session_name(sequence_of(plan.names[-1]) + 1 if plan.names else 1, prd.hash))
    if not plan.names:
        backlog, files, warnings = openings.first_session(session, prd, document, tasks, caller.name)
        result = _result("created", session, prd, dry_run, measure(backlog.subtasks()))
        result.warnings = warnings
        return result, files
    delta, files, warnings = openings.delta_session(
        session, prd, document, LoadedSession(plan, plan.current, remember=False), caller.name, reopen=reopen
    )
    result = _result("delta", session, prd, dry_run, measure(delta.backlog.subtasks()))
    result.parent, result.summary, result.warnings = plan.current.name, delta.summary, warnings
    result.affected = list(dict.fromkeys(name for change in delta.changes for name in change.affects))
    result.new_work, result.unknown = ([work.id for work in works] for works in (delta.new_work, delta.unknown))
    return result, files


def _losses(project: Project) -> list[str]:
    """With all of plan/ gone, starting afresh may well be meant, and so may the loss of a part of the PRD."""
    if project.session_names():
        require_no_session_missing(project)
        gone = [name for name in prd_files(project) if not (project.root / name).exists()]
        cure = "run `planner undo`, then `planner restore`"
    else:
        gone = [str(finding.path) for finding in missing_sessions(project)]
        cure = "look in git and in `planner checkpoint list`"
    return [f"{', '.join(gone)} had been deleted. If that was not meant, {cure}."] if gone else []
