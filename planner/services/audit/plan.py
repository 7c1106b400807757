"""Every fault in a plan."""

from collections.abc import Iterator
from contextlib import suppress

from planner.core.findings import Finding
from planner.core.lineage import fork_error
from planner.core.protection import PLAN, Rule, refusal
from planner.errors import SessionFileError
from planner.services.audit.local_state import check_local_state
from planner.services.audit.requirements import check_requirement_ids
from planner.services.audit.seals import all_seals
from planner.services.audit.sessions import acceptance_key, check_session
from planner.services.guard.verdicts import Guard
from planner.services.load.plan import Plan
from planner.services.recovery.findings import check_losses, fit_hints
from planner.services.recovery.survey import Survey
from planner.store.git import Git
from planner.store.session import Session


def find_faults(plan: Plan) -> list[Finding]:
    seals, survey = all_seals(plan), Survey(plan.project)
    findings = [
        *check_losses(survey.sessions),  # first, since other hints may not work until these are mended
        *_check_graph(plan),
        *_check_place(plan),
        *check_local_state(plan.project),
        *check_requirement_ids(plan),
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


def _check_place(plan: Plan) -> Iterator[Finding]:
    for hidden in Git(plan.project).ignored(Guard(plan.project).protected)[:1]:
        yield Finding(
            "ignored", "warning", refusal(hidden, "ignore", Rule())[0], "Take its line out of .gitignore.", None, hidden
        )
