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
from planner.services.sessions.next_steps import breakdown_command, is_bare_draft, run_command
from planner.services.sessions.replaceable_draft import is_read_otherwise
from planner.store.prd import Prd, prd_files, read_prd, require_settled
from planner.store.project import Location, Project, find_project
from planner.store.projects import path_from_here
from planner.store.session import Session
from planner.store.settings import BUILDER

if TYPE_CHECKING:
    from planner.services.sessions.files import NewSession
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
    if new and (force or not prd):
        raise UsageError(
            "--new goes with --prd FILE, and without --force.", "For example: planner start --prd b.md --new"
        )
    if new:
        return _start_new(found, found.prd_path(prd), request)
    if prd and not force:
        from planner.services.sessions.other_prd import require_no_other_plan

        require_no_other_plan(found, found.prd_path(prd))
    return _start_and_lead_on(found, read_prd(found, found.prd_path(prd)), request)


def _start_new(found: Project, path: Path, request: _Request) -> Started:
    from planner.services.sessions.other_prd import mark_as_project, project_for_prd
    from planner.store.parsed import parsed

    read_prd(found, path)
    own = project_for_prd(found, path)
    text = read_prd(own, path)
    if not own.session_names():
        require_settled(text)
        request.tasks = request.tasks and found.locate(request.tasks)
        result = _first(Plan(own, remember=False), text, parsed(found, text.text), request.tasks)[0]
        result.dry_run = request.dry_run
        if not request.dry_run:
            request.caller.require(found, "shape")
            mark_as_project(own)
    if own.session_names() or not request.dry_run:
        result = _start_and_lead_on(Project(own.root, own.repository), text, request)
    result.project = path_from_here(own.root)
    return result


def _start_and_lead_on(found: Project, text: Prd, request: _Request) -> Started:
    plan = Plan(found, remember=not request.dry_run)
    result = _start(plan, text, request)
    if not request.dry_run and needs_setting_up(found):
        if request.tasks:  # the given file is taken as it is, and then added to
            result.progress = _start(Plan(found), text, replace(request, tasks=None)).progress
        if first := open_first_subtask(Plan(found).open()):
            result.first_subtask = first.id
    if result.action == "delta":
        result.next = "planner status"
    if not request.caller.is_a_person:
        return result
    if BUILDER in found.settings.agents:
        _lead_to_the_builder(result, plan)
    elif result.draft:
        result.hints.append(f"An agent can improve on this draft: `{breakdown_command(found)} --with HOST`.")
    if not found.settings.checks:
        result.hints.append("No checks are set. `planner init --with HOST` sets them, and names the agents for a run.")
    return result


def _lead_to_the_builder(result: Started, plan: Plan) -> None:
    if result.draft or (result.action == "resumed" and is_bare_draft(plan.open())):
        result.next = breakdown_command(plan.project)
        result.hints.append("If the draft will do, `planner run` builds it. By hand, use `planner next`.")
    elif result.progress.complete < result.progress.total:
        result.next = run_command(plan.project)
        result.hints.append("To work by hand, use `planner next`.")


def _start(plan: Plan, text: Prd, request: _Request) -> Started:
    found, tasks, dry_run, triage = plan.project, request.tasks, request.dry_run, request.triage
    may_resume = bool(plan.names) and is_session_of(text, plan.current)
    resumed = _resume(plan, text, tasks, dry_run) if may_resume else None
    if triage != NO_TRIAGE and (resumed or not plan.names):
        raise UsageError("--skip and --work decide about changes to the PRD, and there are none.", "Leave them out.")
    if resumed and not _have_settings_changed(plan.open()) and not _has_moved(plan.current, text):
        return resumed
    require_settled(text)
    from planner.services.other_tools import warn_of_obsolete
    from planner.services.sessions.delta import unclosed_fence
    from planner.services.sessions.other_prd import require_related
    from planner.services.trace.sections import unmatched_patterns
    from planner.services.transaction import transaction
    from planner.store.parsed import parsed
    from planner.store.publish import record_prd_path

    document = parsed(found, text.text, keep=not dry_run)
    with transaction(found, request.caller, "shape", dry_run=dry_run, needs_plan=False) as change:
        change.publish()  # a delta builds on what is on disk
        resumed = _resume(change.plan, text, tasks, dry_run)
        reread = _reread(change) if change.plan.names else None
        if resumed:
            if _has_moved(change.plan.current, text):
                change.write_now(lambda: record_prd_path(change.plan.current, text.path, text.parts))
            resumed.reread, resumed.progress = reread, measure(change.plan.open().backlog.subtasks())
            resumed.warnings += unmatched_patterns(found, document)
            return resumed
        if change.plan.names:
            if not request.force:
                require_related(change.plan, text, document)
            result, new_session = _delta(change.plan, text, document, request.reopen, triage)
            result.warnings += warn_of_obsolete(change, change.plan.open())
        else:
            result, new_session = _first(change.plan, text, document, tasks)
        result.dry_run, result.reread = dry_run, reread
        result.warnings += unclosed_fence(text) + unmatched_patterns(found, document) + _losses(found)
        change.write_now(lambda: new_session.publish(change.actor))
        result.warnings += change.write_now(lambda: _keep_formatters_off(found, is_first=not plan.names)) or []
        return result


def _have_settings_changed(loaded: LoadedSession) -> bool:
    return is_read_otherwise(loaded) or lacks_first_subtask(loaded)


def _has_moved(session: Session, prd: Prd) -> bool:
    """The PRD, or a part of it, is no longer where the session has it, and its text is the same."""
    recorded = [session.metadata.prd, *session.metadata.includes] if session.metadata else []
    return any(name not in (prd.path, *prd.parts) and not (session.project.root / name).exists() for name in recorded)


def _keep_formatters_off(project: Project, *, is_first: bool) -> list[str]:
    from planner.services.install import apply, formatters

    said = formatters.advice(project) if is_first else []
    with suppress(PlannerError):  # the session is made by now
        if edits := formatters.ignore_edits(project):
            changed = apply.apply_edits(project, edits, adding=True)
            said += [f"{name} now lists {PLAN}/, so that no snapshot is reformatted." for name in changed]
    return said


def _reread(change: "Transaction") -> Reread | None:
    from planner.services.sessions.changed_settings import reread

    if not _have_settings_changed(change.plan.open()):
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
    from planner.services.trace.sections import count_fates, summarise_draft, unread_parts

    if not tasks and prd.text.lstrip().startswith("{"):
        from planner.services.plan_formats import refuse_task_list

        refuse_task_list(prd.text, prd.path)
    session = plan.next_session(prd.hash)
    warnings: list[str] = []
    new = given_session(session, prd, tasks, warnings) if tasks else drafted_session(session, prd, document)
    result = _result("created", session, prd, new.backlog)
    result.warnings = warnings + unread_parts(plan.project, prd)
    result.draft = None if tasks else summarise_draft(document, new.backlog)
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
    """With all of plan/ gone, starting afresh may well be meant, and so may the loss of a part of the PRD."""
    if project.session_names():
        require_no_session_missing(project)
        gone = [name for name in prd_files(project) if not (project.root / name).exists()]
    else:
        gone = [f"{PLAN}/{key}" for key in deleted_sessions(project)]
    cure = "run `planner undo`, then `planner restore`"
    return [f"{', '.join(gone)} had been deleted. If that was not meant, {cure}."] if gone else []
