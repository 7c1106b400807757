"""Every fault in a plan."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from planner.core.findings import Finding
from planner.core.lineage import fork_error
from planner.core.prd.repeated_ids import may_repeat_an_id, repeated_ids
from planner.core.protection import PLAN, SNAPSHOT, Rule, refusal
from planner.core.shell_quotes import quote
from planner.errors import SessionFileError
from planner.services.audit.seals import all_seals
from planner.services.audit.sessions import acceptance_key, check_session
from planner.services.guard.protected_paths import Guard
from planner.services.load.links import SessionLinks
from planner.services.load.plan import Plan
from planner.services.recovery.findings import check_losses, fit_hints
from planner.services.recovery.survey import Survey
from planner.store.git import Git
from planner.store.local.checkpoints import CHECKPOINT_RECORD, CheckpointRecord, checkpoint_folders
from planner.store.local.claims import ClaimsFile, claims_path
from planner.store.local.state import problem_in_state
from planner.store.project import Project
from planner.store.session import Session


def find_faults(plan: Plan) -> list[Finding]:
    seals, survey = all_seals(plan), Survey(plan.project)
    findings = [
        *check_losses(survey.sessions),  # first, since other hints may not work until these are mended
        *_check_graph(plan),
        *_check_not_ignored(plan),
        *_check_local_state(plan.project),
        *_check_requirement_ids(plan),
    ]
    for session in plan.sessions.values():
        for checked in (session, *session.bugfixes):
            findings += [
                finding for finding in check_session(plan, checked, seals) if not _is_accepted(checked, finding)
            ]
    findings = list({(finding.code, finding.path, finding.message): finding for finding in findings}.values())
    fit_hints(survey, findings)
    return sorted(findings, key=lambda finding: finding.code == "fork")  # only whole sessions can be joined


def _check_graph(plan: Plan) -> Iterator[Finding]:
    graph = plan.lineage
    if len(graph.heads) > 1:
        error = fork_error(graph.heads)
        yield Finding(error.code, "error", error.message, error.hint, graph.heads[-1], PLAN)
    for first, last in graph.gaps():
        span = f"{first:03}" if first == last else f"{first:03} to {last:03}"
        yield Finding(
            "gap", "warning", f"There is no session {span}.", "If one was deleted, run `planner restore`.", None, PLAN
        )
    for name, named in graph.broken.items():
        message = f"{name} names the parent '{', '.join(named)}', which is not exactly one earlier session."
        yield Finding(
            "broken-parent", "error", message, "Run `planner restore`.", name, plan.sessions[name].display_path()
        )


def _is_accepted(session: Session, finding: Finding) -> bool:
    with suppress(SessionFileError):
        if session.metadata:
            return acceptance_key(finding) in session.metadata.accepted_warnings
    return False


def _check_not_ignored(plan: Plan) -> Iterator[Finding]:
    for hidden in Git(plan.project).ignored(Guard(plan.project).protected)[:1]:
        message = refusal(hidden, "ignore", Rule()).message
        yield Finding("ignored", "warning", message, "Take its line out of .gitignore.", path=hidden)


def _check_local_state(project: Project) -> Iterator[Finding]:
    """Find the files that cannot be read. Commands go on without what is malformed in them."""
    if problem := problem_in_state(claims_path(project), ClaimsFile.from_json):
        yield _invalid_state(project, claims_path(project), problem, "Run `planner restore`.")
    for folder in checkpoint_folders(project):
        if problem := problem_in_state(folder / CHECKPOINT_RECORD, CheckpointRecord.from_json):
            hint = f"Run `planner checkpoint delete {quote(folder.name)}`."
            yield _invalid_state(project, folder / CHECKPOINT_RECORD, problem, hint)


def _invalid_state(project: Project, path: Path, problem: str, hint: str) -> Finding:
    display_path = project.disk.display_path(path)
    return Finding("invalid-local-state", "warning", f"{display_path}: {problem}.", hint, path=display_path)


def _check_requirement_ids(plan: Plan) -> Iterator[Finding]:
    """Find the ids that name two requirements of the current PRD, and so would confuse its links."""
    if len(plan.lineage.heads) != 1:
        return
    session = plan.current
    try:
        links = SessionLinks(plan.open())
        if not may_repeat_an_id(session.snapshot):
            return
        repeated = repeated_ids(links.document)
    except SessionFileError:
        return  # the check of the session reports that
    hint = "Give one of them a new id, and run `planner start`."
    for label, lines in repeated.items():
        message = f"{label} names different requirements, on lines {' and '.join(map(str, lines))} of the PRD."
        yield Finding("repeated-id", "warning", message, hint, session.key, session.display_path(SNAPSHOT))
