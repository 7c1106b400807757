"""Having an agent answer the breakdown prompt."""

from planner.errors import PlannerError, SessionFileError
from planner.hosts.replies import Reply
from planner.runner.launcher import Launcher
from planner.runner.processes import Ended, Processes, Stopped
from planner.services.caller import Caller
from planner.services.load.plan import SessionName
from planner.services.plan_formats import read_incoming
from planner.services.plan_import import Imported, is_draft_touched, take_in
from planner.services.proof.existing_work import evidence_problems
from planner.services.transaction import transaction
from planner.store.activity import note_activity
from planner.store.local.outputs import new_output_folder
from planner.store.project import Project
from planner.store.templates import render

_RETURNS = 3  # how often errors are sent back
_NAME = "The answer"


def ask_for_breakdown(
    project: Project,
    launcher: Launcher,
    prompt: str,
    session: SessionName,
    seconds: float,
    *,
    needs_evidence: bool = False,
) -> Imported:
    processes, asked = Processes(), prompt
    environment = {"PLANNER_AGENT": f"breakdown-{launcher.name}", "PLANNER_ROLE": "validator"}
    returns = 0
    while True:
        with transaction(project.root, Caller(), "shape"):
            logs = new_output_folder(project, "breakdown")  # the lock makes the local state, and hides it from git
        note_activity(f"waiting for answer {returns + 1} of {launcher.name}")
        try:
            with processes.stopping_on_signals():
                ended, reply = launcher.ask(project, asked, processes, logs, seconds=seconds, environment=environment)
        except Stopped:
            raise PlannerError(
                "interrupted", "The agent was stopped, and the plan is as it was.", "Run it again."
            ) from None
        where = f"Its output is in {project.disk.display_path(logs)}."
        if reason := _why_no_answer(ended, reply):
            raise PlannerError("host", f"{launcher.name} gave no answer: {reason}", where)
        try:
            return _take_in(project, reply.answer, session, needs_evidence=needs_evidence)
        except SessionFileError as error:
            if error.path != _NAME:
                raise
            if returns == _RETURNS:
                raise PlannerError(error.code, f"After {returns + 1} tries: {error.message}", where) from None
            asked = render(project, "breakdown_again.md.j2", prompt=prompt, answer=reply.answer, error=error.message)
            returns += 1


def _why_no_answer(ended: Ended, reply: Reply) -> str | None:
    if reply.trouble:
        return reply.trouble.reason
    if ended.timed_out:
        return "it ran out of time"
    if reply.cut_short:
        return reply.cut_short
    if ended.exit and not reply.answer:
        return f"it exited with {ended.exit}"
    return None


def _take_in(project: Project, answer: str, session: SessionName, *, needs_evidence: bool) -> Imported:
    incoming = read_incoming(answer, _NAME, None)
    incoming.problems += evidence_problems(project, incoming, is_required=needs_evidence)
    with transaction(project.root, Caller(), "shape") as change:
        return take_in(change, incoming, _NAME, session, merge=is_draft_touched(change, session))
