"""`run`: drive an agent through the plan, one checked commit for each subtask."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from planner.core.backlog.status import CLOSED
from planner.core.durations import parse_seconds
from planner.core.exchange.verdicts import SCHEMA
from planner.core.first_few import listing
from planner.errors import PlannerError, UsageError
from planner.runner.cleanup import clean_up
from planner.runner.commits import commit_plan
from planner.runner.launcher import Launcher, builder_for, fallback_for, reviewer_for
from planner.runner.loop import Loop, agent_names
from planner.runner.protected_files import ProtectedFiles
from planner.runner.readiness import only_run, require_ready, require_repository
from planner.runner.results import Ran, RunEvent
from planner.runner.selection import order_of_work
from planner.runner.state import Limits, RunState
from planner.runner.worktrees import remove_worktrees
from planner.services.arguments import as_list
from planner.services.caller import Caller
from planner.services.digest.run import digest_of
from planner.services.load.plan import Plan
from planner.services.proof.checks import own_checks
from planner.store.local.run_file import RunFile, is_agent_of_a_run
from planner.store.local.run_report import ask_to_stop, read_report
from planner.store.not_code import input_files
from planner.store.project import Location, Project, find_project
from planner.store.secrets import masker
from planner.store.settings import BUILDER, FALLBACK, REVIEWER

MOST_JOBS = 32
_NO_CHECKS = (
    "No checks are set, so work is recorded as unchecked. "
    "To have it proved, run `planner init --with HOST` or set `checks` in planner.toml."
)


class _WantedAgents(NamedTuple):
    """What the caller said of the agents. The settings say the rest."""

    host: str | None
    command: str | None
    flags: Sequence[str]
    review: bool | None


def run(
    project: Location | None = None,
    *,
    host: str | None = None,
    command: str | None = None,
    host_flags: Sequence[str] = (),
    scope: str | None = None,
    jobs: int = 1,
    attempts: int = 3,
    max: int | None = None,
    timeout: str | float = "60m",
    max_tokens: int | None = None,
    max_cost: float | None = None,
    dry_run: bool = False,
    watch: Callable[[RunEvent], None] = lambda event: None,
    review: bool | None = None,
    wait: str | float | None = None,
    verbose: bool = False,
    stop: bool = False,
) -> Ran:
    """Give each subtask to a fresh agent of a `host`, or to a shell `command`. `watch` hears of each step.

    With neither, the agent is `[agents.builder]` of the settings. `review` is on by default if they name a reviewer.
    With `verbose`, `watch` also hears what each agent does. `stop` starts nothing, and asks the run at work to end.
    """
    found = find_project(project)
    if stop:
        return _ask_to_stop(found, dry_run=dry_run)
    seconds_to_wait = parse_seconds(wait) if wait else 0
    limits = Limits(scope, jobs, attempts, parse_seconds(timeout), max, max_tokens, max_cost, seconds_to_wait)
    wanted = _WantedAgents(host, command, host_flags, review)
    if dry_run:
        return _preview(found, _choose_agents(found, wanted, limits), limits)
    with only_run(found):
        # This comes before the settings are read, as a killed run's agent may have named its own agents there.
        kept, notices = _clean_up(found, watch)
        found = find_project(found.root)
        agents = _choose_agents(found, wanted, limits)
        _require_plan_and_programs(found, agents)
        plan = Plan.at(found.root)
        require_ready(plan, scope)
        state = RunState(plan.project, agents, limits, _told_to(watch, verbose=verbose))
        state.result.kept, state.result.warnings = kept, notices
        _require_checks_for_proof(plan, state.protected)
        for text in _cautions(plan, agents, state.protected) + _uncounted(limits, agents):
            state.warn(text)
        with state.processes.stopping_on_signals():
            _drive_and_report(state)
        return state.result


def _ask_to_stop(project: Project, *, dry_run: bool) -> Ran:
    if dry_run:
        raise UsageError("--stop does not go with --dry-run.", "`planner log --run` says whether a run is at work.")
    report = read_report(project)
    if not report or not report.is_alive:
        hint = "`planner log --run` says how the last one ended."
        raise PlannerError("not-running", "No run is at work on this plan.", hint)
    ask_to_stop(project, report)
    return Ran(None, "The run will let the attempts under way land, and start no more.", is_stopping=True)


def _told_to(watch: Callable[[RunEvent], None], *, verbose: bool) -> Callable[[RunEvent], None]:
    """Wraps `watch`, so that it hears what agents do only with `verbose`, and then with secrets masked."""
    mask = masker()

    def tell(event: RunEvent) -> None:
        if event.kind != "activity":
            watch(event)
        elif verbose:
            watch(replace(event, text=mask(event.text)))

    return tell


def _clean_up(project: Project, watch: Callable[[RunEvent], None]) -> tuple[list[str], list[str]]:
    """Clean up after a killed run, if there was one. Returns the refs that keep its changes, and what was said."""
    if not RunFile.left_behind(project):
        return [], []
    require_repository(project)
    notices: list[str] = []
    kept = clean_up(project, notices.append)
    for text in notices:
        watch(RunEvent("notice", text))
    return kept, notices


def _choose_agents(project: Project, wanted: _WantedAgents, limits: Limits) -> dict[str, Launcher]:
    agents = {BUILDER: builder_for(project, wanted.host, wanted.command, as_list(wanted.flags))}
    _check_limits(limits, agents[BUILDER])
    if fallback := fallback_for(project):
        agents[FALLBACK] = fallback
    if reviewer := _reviewer(project, agents[BUILDER], is_wanted=wanted.review):
        agents[REVIEWER] = reviewer
    return agents


def _require_plan_and_programs(project: Project, agents: dict[str, Launcher]) -> None:
    if not project.session_names():
        Plan(project).require_sessions()
    require_repository(project)
    for agent in agents.values():
        agent.require_usable()


def _reviewer(project: Project, builder: Launcher, *, is_wanted: bool | None) -> Launcher | None:
    if is_wanted is False:
        return None
    named = reviewer_for(project, None, None, (), SCHEMA)
    if is_wanted and not named:
        return builder.as_reviewer(SCHEMA)
    return named


def _uncounted(limits: Limits, agents: dict[str, Launcher]) -> list[str]:
    return [
        f"The {name} does not report its {quantity}, so --max-{quantity} leaves that out."
        for name, agent in agents.items()
        for quantity, limit in (("tokens", limits.tokens), ("cost", limits.cost))
        if limit and not agent.measures(quantity)
    ]


def _drive_and_report(state: RunState) -> None:
    result = state.result
    state.save_report()
    try:
        _drive(state)
    except Exception as error:
        state.notify("stopped", f"The run stopped (error): {error}")
        state.save_report("error", str(error))
        raise
    with suppress(PlannerError):  # a plan that cannot be read must not hide why the run stopped
        result.needs = digest_of(Plan.at(state.project.root), state.report).needs
    tally = f"{len(result.completed)} done, {len(result.failed)} failed, {len(result.held)} on hold."
    state.notify("stopped", f"{tally} The run stopped ({result.stopped}): {result.reason}")
    state.save_report(str(result.stopped), result.reason)


def _drive(state: RunState) -> None:
    began = time.monotonic()
    state.file.save()
    state.recorder.release(is_agent_of_a_run)
    if refusal := commit_plan(state, "Record the plan", also=input_files(state.project)):
        raise PlannerError("commit-refused", f"Git refused to commit the plan:\n{refusal}", "Mend that, and run again.")
    try:
        Loop(state).drive()
    finally:
        if not state.file.tasks:
            remove_worktrees(state.project, state.processes.run_id)
            state.personal_files.put_back_or_warn()  # the last checks may have run the agent's code
            state.personal_files.forget()
            state.file.close()
            state.recorder.tell_remote()
            if refusal := commit_plan(state, "Record where the run stopped"):
                state.warn(f"plan/ is left uncommitted, as git refused it: {' '.join(refusal.split())}")
    state.result.seconds = round(time.monotonic() - began, 1)


def _preview(project: Project, agents: dict[str, Launcher], limits: Limits) -> Ran:
    plan, launcher = Plan(project, remember=False), agents[BUILDER]
    caller = Caller(agent_names(project, launcher, 1)[0], automated=True)
    result = Ran(None, command=launcher.typed(project, limits.cost), dry_run=True)
    result.order = list(order_of_work(project, caller, limits.scope, limits.subtasks))
    protected = ProtectedFiles(project)
    _require_checks_for_proof(plan, protected)
    result.warnings = _cautions(plan, agents, protected)
    if RunFile.left_behind(project):
        result.warnings.append("Another run is at work, or was killed. A new one would first clear up after that.")
        return result
    try:
        require_repository(project)
        require_ready(plan, limits.scope)
    except PlannerError as error:
        result.warnings.append(f"It would not start. {error.message} {error.hint}")
    return result


def _require_checks_for_proof(plan: Plan, protected: ProtectedFiles) -> None:
    settings = protected.settings
    if settings.checks:
        return
    if not settings.require_proof and not settings.require_tests:
        return
    required = "proof" if settings.require_proof else "tests"
    for item in plan.open().backlog.subtasks():
        if item.status not in CLOSED and not protected.checks_for(str(item.identity)):
            hint = "Set `checks` in planner.toml, or give it one with `planner edit ID --check CMD`."
            raise PlannerError("no-proof", f"The settings require {required}, and {item.id} has no checks.", hint)


def _cautions(plan: Plan, agents: dict[str, Launcher], protected: ProtectedFiles) -> list[str]:
    waiting = [
        loaded.id_of(item)
        for loaded in (plan.open(), *plan.open_bugfixes([]))
        for item in loaded.backlog.subtasks()
        if item.status not in CLOSED and own_checks(loaded, item, accepted=False)
    ]
    said = []
    if not protected.has_checks:
        said.append(_NO_CHECKS)
    if waiting:
        said.append(f"Checks of {listing(waiting, 5)} are not run until a person gives `planner verify --accept ID`.")
    said += agents[BUILDER].cautions(plan.project)
    if FALLBACK in agents:
        said += [f"For the fallback: {text}" for text in agents[FALLBACK].cautions(plan.project) if text not in said]
    return said


def _check_limits(limits: Limits, launcher: Launcher) -> None:
    given = {"jobs": limits.jobs, "attempts": limits.attempts, "max": limits.subtasks}
    for name, value in {**given, "max-tokens": limits.tokens, "max-cost": limits.cost}.items():
        if value is not None and not 0 < value < 1e15:
            raise UsageError(f"--{name} must be above 0.", "Leave it out for the default.")
    if limits.jobs > MOST_JOBS:
        raise UsageError(f"--jobs can be {MOST_JOBS} at most.", "Results land one at a time, so more gain nothing.")
    for quantity, limit in (("tokens", limits.tokens), ("cost", limits.cost)):
        if limit and not launcher.measures(quantity):
            who = launcher.host or "A --command"
            hint = "Limit the run with --max N and --timeout."
            if launcher.measures("tokens"):
                hint = "Limit the run with --max N and --timeout, or --max-tokens."
            raise UsageError(f"{who} does not report its {quantity}, so --max-{quantity} could not be kept.", hint)
