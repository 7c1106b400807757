"""`start`: resume the session for this PRD, or make one."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from planner.core.backlog.progress import Progress, measure
from planner.core.backlog.tree import Backlog
from planner.core.delta.triage import NO_TRIAGE, Numbers, Triage, read_triage
from planner.core.prd.document import Document
from planner.core.protection import PLAN
from planner.errors import PlannerError, UsageError
from planner.services.audit.session_damage import require_no_session_missing, require_sound
from planner.services.caller import Caller
from planner.services.load.drift import is_session_of
from planner.services.load.plan import LoadedSession, Plan
from planner.services.recovery.survey import deleted_sessions
from planner.services.results.draft_summary import DraftSummary, Reread
from planner.services.sessions.new_project import lacks_first_subtask, needs_setting_up, open_first_subtask
from planner.services.sessions.next_steps import steps_after_start
from planner.services.sessions.replaceable_draft import has_sections_setting_changed
from planner.store.all_projects import path_from_here
from planner.store.prd import Prd, prd_files, read_prd, require_settled
from planner.store.project import Location, Project, find_project
from planner.store.session import Session

if TYPE_CHECKING:
    from planner.services.sessions.new_session import NewSession
    from planner.services.transaction import Transaction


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
    draft: DraftSummary | None = None  # for a first session that planner drafted
    reread: Reread | None = None  # if settings that shape the draft had changed
    project: str | None = None  # with `new`, the folder that holds the plan, as `-C` takes it
    first_subtask: str | None = None  # the one that sets up a new project, while it is open
    next: str = "planner next"
    hints: list[str] = field(default_factory=list)  # the other ways on
    blocks: dict[str, int] = field(default_factory=dict)  # in a new session, how many of the PRD's have each fate


@dataclass
class _Request:
    tasks: Location | None
    dry_run: bool
    reopen: bool
    caller: Caller
    triage: Triage
    force: bool


def start(
    project: Location | None = None,
    *,
    prd: Location | None = None,
    tasks: Location | None = None,
    dry_run: bool = False,
    reopen: bool = False,
    agent: str | None = None,
    role: str | None = None,
    skip: Numbers = (),
    work: Numbers = (),
    new: bool = False,
    force: bool = False,
) -> Started:
    """Resume the newest session if the PRD is unchanged. Otherwise make the first session, or a delta.

    `skip` and `work` number the changes, as `diff` does, that are to make no work or some. `skip` may be "all".
    A `prd` that has little in common with the plan's needs `new`, for a plan of its own, or `force`.
    """
    triage = read_triage(skip, work)
    found = find_project(project)
    request = _Request(tasks, dry_run, reopen, Caller(agent, role), triage, force)
    if new:
        if force or not prd:
            example = "For example: planner start --prd b.md --new"
            raise UsageError("--new goes with --prd FILE, and without --force.", example)
        return _start_new(found, found.prd_path(prd), request)
    if prd and not force:
        from planner.services.sessions.other_prd import require_no_other_plan

        require_no_other_plan(found, found.prd_path(prd))
    return _start_with_next_steps(found, read_prd(found, found.prd_path(prd)), request)


def _start_new(project: Project, path: Path, request: _Request) -> Started:
    """Give a PRD a plan of its own. Its folder is marked as a project only once a draft has been seen to work."""
    from planner.services.sessions.other_prd import mark_as_project, project_for_prd
    from planner.store.parsed import parsed

    read_prd(project, path)
    own = project_for_prd(project, path)
    text = read_prd(own, path)
    if not own.session_names():
        require_settled(text)
        if request.tasks:
            request.tasks = project.locate(request.tasks)
        result = _first(Plan(own, remember=False), text, parsed(project, text.text), request.tasks)[0]
        result.dry_run = request.dry_run
        if not request.dry_run:
            request.caller.require(project, "shape")
            mark_as_project(own)
    if own.session_names() or not request.dry_run:
        result = _start_with_next_steps(Project(own.root, own.repository), text, request)
    result.project = path_from_here(own.root)
    return result


def _start_with_next_steps(project: Project, text: Prd, request: _Request) -> Started:
    plan = Plan(project, remember=not request.dry_run)
    result = _start(plan, text, request)
    if not request.dry_run and needs_setting_up(project):
        if request.tasks:  # the given file is taken as it is, and then added to
            result.progress = _start(Plan(project), text, replace(request, tasks=None)).progress
        if first := open_first_subtask(Plan(project).open()):
            result.first_subtask = first.id
    if result.action == "delta":
        result.next = "planner status"
    if request.caller.is_a_person:
        steps = steps_after_start(
            plan,
            is_new_draft=result.draft is not None,
            is_resumed=result.action == "resumed",
            has_open_work=result.progress.complete < result.progress.total,
        )
        result.next, result.hints = steps.command or result.next, steps.hints
    return result


def _start(plan: Plan, text: Prd, request: _Request) -> Started:
    """Resume without taking the lock, if nothing has to be written."""
    resumed = None
    if plan.names and is_session_of(text, plan.current):
        resumed = _resume(plan, text, request.tasks, request.dry_run)
    has_changes = plan.names and not resumed
    if request.triage != NO_TRIAGE and not has_changes:
        raise UsageError("--skip and --work decide about changes to the PRD, and there are none.", "Leave them out.")
    if resumed and not _needs_updating(plan, text):
        return resumed
    require_settled(text)
    return _start_under_the_lock(plan, text, request)


def _needs_updating(plan: Plan, text: Prd) -> bool:
    return _have_settings_changed(plan.open()) or _has_moved(plan.current, text)


def _start_under_the_lock(plan: Plan, text: Prd, request: _Request) -> Started:
    """Decide again, since another command may have changed the plan, and write."""
    from planner.services.obsolete_warning import warn_of_obsolete
    from planner.services.sessions.other_prd import require_related
    from planner.services.sessions.prd_warnings import unclosed_fence, unmatched_patterns
    from planner.services.transaction import transaction
    from planner.store.parsed import parsed
    from planner.store.publish import record_prd_path

    project, tasks, dry_run = plan.project, request.tasks, request.dry_run
    document = parsed(project, text.text, keep=not dry_run)
    with transaction(project, request.caller, "shape", dry_run=dry_run, needs_plan=False) as change:
        change.publish()  # a delta builds on what is on disk
        resumed = _resume(change.plan, text, tasks, dry_run)
        reread = _apply_changed_settings(change)
        if resumed:
            if _has_moved(change.plan.current, text):
                change.write_now(lambda: record_prd_path(change.plan.current, text.path, text.parts))
            resumed.reread, resumed.progress = reread, measure(change.plan.open().backlog.subtasks())
            resumed.warnings += unmatched_patterns(project, document)
            return resumed
        if change.plan.names:
            if not request.force:
                require_related(change.plan, text, document)
            result, new_session = _delta(change.plan, text, document, request.reopen, request.triage)
            result.warnings += warn_of_obsolete(change, change.plan.open())
        else:
            result, new_session = _first(change.plan, text, document, tasks)
        result.dry_run, result.reread = dry_run, reread
        result.warnings += unclosed_fence(text) + unmatched_patterns(project, document) + _losses(project)
        change.write_now(lambda: new_session.publish(change.actor))
        result.warnings += change.write_now(lambda: _keep_formatters_off(project, is_first=not plan.names)) or []
        return result


def _have_settings_changed(loaded: LoadedSession) -> bool:
    return has_sections_setting_changed(loaded) or lacks_first_subtask(loaded)


def _has_moved(session: Session, prd: Prd) -> bool:
    """Whether the PRD, or a part of it, is no longer where the session has it, though its text is the same."""
    if not session.metadata:
        return False
    recorded = [session.metadata.prd, *session.metadata.includes]
    return any(name not in (prd.path, *prd.parts) and not (session.project.root / name).exists() for name in recorded)


def _keep_formatters_off(project: Project, *, is_first: bool) -> list[str]:
    from planner.services.install import apply, formatters

    said = formatters.advice(project) if is_first else []
    with suppress(PlannerError):  # the session is made by now
        if edits := formatters.ignore_edits(project):
            changed = apply.apply_edits(project, edits, adding=True)
            said += [f"{name} now lists {PLAN}/, so that no snapshot is reformatted." for name in changed]
    return said


def _apply_changed_settings(change: "Transaction") -> Reread | None:
    from planner.services.sessions.changed_settings import reread

    if not change.plan.names or not _have_settings_changed(change.plan.open()):
        return None
    result = reread(change, change.open_to_change(None))
    change.publish()
    return result


def _resume(plan: Plan, prd: Prd, tasks: Location | None, dry_run: bool) -> Started | None:
    if not plan.names:
        return None
    loaded = plan.open()
    require_sound(loaded)
    is_unchanged = is_session_of(prd, loaded.session)
    if tasks and not is_unchanged:
        message = "--tasks gives the first session its backlog, and this plan already has a session."
        raise PlannerError("session-exists", message, f"Run `planner start`, then `planner import {tasks}`.")
    if not is_unchanged:
        return None
    result = _result("resumed", loaded.session, prd, loaded.backlog)
    result.dry_run = dry_run
    if tasks:
        result.warnings.append(
            f"{tasks} was not read, as the session has a backlog. `planner import` takes in another."
        )
    return result


def _result(action: Literal["created", "resumed", "delta"], session: Session, prd: Prd, backlog: Backlog) -> Started:
    return Started(
        action,
        session.name,
        session.display_path(),
        prd.path,
        prd.parts,
        dry_run=False,
        progress=measure(backlog.subtasks()),
    )


def _first(plan: Plan, prd: Prd, document: Document, tasks: Location | None) -> tuple[Started, "NewSession"]:
    from planner.services.sessions.contents import drafted_session, first_fates, given_session
    from planner.services.sessions.prd_warnings import unread_parts
    from planner.services.trace.sections import count_fates, summarise_draft

    if not tasks and prd.text.lstrip().startswith("{"):
        from planner.services.plan_formats import refuse_task_list

        refuse_task_list(prd.text, prd.path)
    session = plan.next_session(prd.hash)
    warnings: list[str] = []
    draft = None
    if tasks:
        new = given_session(session, prd, tasks, warnings)
    else:
        new = drafted_session(session, prd, document)
        draft = summarise_draft(document, new.backlog)
    result = _result("created", session, prd, new.backlog)
    result.warnings, result.draft = warnings + unread_parts(plan.project, prd), draft
    result.blocks = count_fates(first_fates(new, document))
    return result, new


def _delta(plan: Plan, prd: Prd, document: Document, reopen: bool, triage: Triage) -> tuple[Started, "NewSession"]:
    from planner.core.delta.fates import block_fates
    from planner.services.load.links import SessionLinks
    from planner.services.results.deltas import count_kinds
    from planner.services.sessions.contents import delta_session
    from planner.services.sessions.delta import account_of, plan_delta_from
    from planner.services.trace.sections import count_fates

    session, parent = plan.next_session(prd.hash), plan.open()
    parent.identify()
    links = SessionLinks(parent)
    delta = plan_delta_from(links, document, session.number, reopen=reopen, triage=triage)
    account = account_of(delta, parent.backlog)
    new = delta_session(session, prd, parent, delta, account)
    result = _result("delta", session, prd, new.backlog)
    result.parent = parent.session.name
    result.summary = count_kinds(account.effects)
    result.affected = list(dict.fromkeys(outcome.item.id for effect in account.effects for outcome in effect.work))
    result.new_work = [work.id for work in account.new_work]
    result.unknown = [work.id for work in account.unknown]
    result.warnings = links.warnings + delta.warnings
    result.blocks = count_fates(block_fates(document, [*delta.carried, *delta.new_work], delta.stated))
    return result, new


def _losses(project: Project) -> list[str]:
    """Warn of what was deleted. Starting afresh with all of plan/ gone may be meant, and so may losing a PRD's part."""
    if project.session_names():
        require_no_session_missing(project)
        gone = [name for name in prd_files(project) if not (project.root / name).exists()]
    else:
        gone = [f"{PLAN}/{key}" for key in deleted_sessions(project)]
    if not gone:
        return []
    return [f"{', '.join(gone)} had been deleted. If that was not meant, run `planner undo`, then `planner restore`."]
