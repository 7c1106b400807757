"""The command that leads on from a plan to an agent's work, and the hints that go with it."""

from typing import NamedTuple

from planner.core.journal.records import REREAD, START
from planner.core.protection import PLAN
from planner.services.load.plan import LoadedSession, Plan
from planner.services.sessions.new_project import has_code
from planner.services.sessions.replaceable_draft import parent_of_delta
from planner.store.not_code import input_files
from planner.store.project import Project
from planner.store.settings import BUILDER


class NextSteps(NamedTuple):
    command: str | None  # None where the usual one will do
    hints: list[str]  # the other ways on


def steps_after_start(plan: Plan, *, is_new_draft: bool, is_resumed: bool, has_open_work: bool) -> NextSteps:
    """What a person is told to do after `start`."""
    project = plan.project
    command, hints = None, []
    if BUILDER not in project.settings.agents:
        if is_new_draft:
            hints.append(f"An agent can improve on this draft: `{_breakdown_command(project)} --with HOST`.")
    elif is_new_draft or (is_resumed and _is_bare_draft(plan.open())):
        command = _breakdown_command(project)
        hints.append("If the draft will do, `planner run` builds it. By hand, use `planner next`.")
    elif has_open_work:
        command = run_command(project)
        hints.append("To work by hand, use `planner next`.")
    if not project.settings.checks:
        hints.append("No checks are set. `planner init --with HOST` sets them, and names the agents for a run.")
    return NextSteps(command, hints)


def _breakdown_command(project: Project) -> str:
    if has_code(project):
        return "planner breakdown --existing"
    return "planner breakdown"


def _is_bare_draft(loaded: LoadedSession) -> bool:
    """Whether the backlog is planner's first draft, with nothing done to it."""
    records = loaded.records
    if not records or parent_of_delta(loaded):
        return False
    return bool(records[0].drafted) and all(record.op in (START, REREAD) for record in records)


def after_committing(project: Project, command: str, message: str) -> str:
    """The command, after whatever git needs before a run can begin."""
    commit = f'git add -A && git commit -m "{message}"'
    if not project.repository:
        return f"git init && {commit} && {command}"
    if not project.commit or _has_uncommitted_code(project):
        return f"{commit} && {command}"
    return command


def run_command(project: Project) -> str:
    return after_committing(project, "planner run", "Plan the work")


def _has_uncommitted_code(project: Project) -> bool:
    """Whether anything but the plan, the PRD and the settings is uncommitted. A run commits those by itself."""
    from planner.store.git import Git

    own = [PLAN, *input_files(project)]
    inside = [name for name in own if project.path_of(name).is_relative_to(project.top.root)]
    others = [":/", *(f":(exclude,literal){name}" for name in inside)]
    return bool(Git(project).ask("--no-optional-locks", "status", "--porcelain", "--", *others))
