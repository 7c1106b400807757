"""The loop: give each free agent the next subtask, until there is a reason to stop."""

import gc
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress

from planner.core.backlog.nodes import shorten
from planner.core.first_few import listing
from planner.runner.acceptance import Acceptance
from planner.runner.agent import ROLE
from planner.runner.baseline import take_baseline
from planner.runner.checkout.folder import ProjectFolder
from planner.runner.checkout.worktree import Worktree
from planner.runner.job import Job
from planner.runner.launcher import Launcher
from planner.runner.outcomes import Aborted
from planner.runner.pipeline import work_on
from planner.runner.processes import Stopped
from planner.runner.selection import claim_next, offered
from planner.runner.state import RunState
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.scheduler import Next
from planner.store.local.agents import AgentFiles
from planner.store.local.run_file import Assignment
from planner.store.project import Project
from planner.store.settings import BUILDER

_HEARTBEAT_SECONDS = 1.0
# A signal may reach any thread, but Python handles it only when the main one is awake.
_SIGNAL_SECONDS = 0.02
_SUBTASKS_BETWEEN_COLLECTIONS = 10
_REASONS_SHOWN = 5


def agent_names(project: Project, launcher: Launcher, jobs: int) -> list[str]:
    """The names of a run's agents. A run in another worktree has others, as worktrees share their claims."""
    suffix = ""
    if project.repository and project.repository.worktree:
        suffix = f"@{project.repository.worktree}"
    return [f"run-{launcher.name}-{number}{suffix}" for number in range(1, jobs + 1)]


class Loop:
    def __init__(self, run: RunState) -> None:
        self._run = run
        self._agents = agent_names(run.project, run.agents[BUILDER], run.limits.jobs)
        self._working: dict[Future[None], str] = {}
        self._taken = 0
        self._idle: Next | None = None  # why the last free agent got nothing
        self._told_remote = time.monotonic()

    def drive(self) -> None:
        run = self._run
        with suppress(Aborted, Stopped):
            take_baseline(run, self._agents[0], has_work=bool(self._upcoming().item))
        is_whole_plan_built = self._build() and not run.limits.scope
        if is_whole_plan_built and run.reviewer:
            with suppress(Aborted, Stopped):
                Acceptance(run, run.reviewer, self._agents[0]).judge_and_mend(self._build)
        self._conclude()

    def _build(self) -> bool:
        """Works through the queue. Returns whether it ended only for want of anything to start."""
        run = self._run
        with ThreadPoolExecutor(run.limits.jobs) as pool:
            try:
                self._start_free_agents(pool.submit)
                while self._working:
                    ended = self._wait_a_heartbeat()
                    for future in ended:
                        del self._working[future]
                        future.result()
                    self._keep_claims_alive()
                    run.file.flush()
                    if ended:
                        self._start_free_agents(pool.submit)
            except BaseException:
                run.processes.stop.set()
                raise
        return not self._is_stopping() and not self._upcoming().item

    def _wait_a_heartbeat(self) -> set[Future[None]]:
        """Returns the work that has ended, as soon as any has."""
        deadline = time.monotonic() + _HEARTBEAT_SECONDS
        while True:
            ended, _ = wait(self._working, _SIGNAL_SECONDS, FIRST_COMPLETED)
            if ended or time.monotonic() > deadline:
                return ended

    def _is_stopping(self) -> bool:
        return self._run.has_stopped() or self._run.processes.stop.is_set()

    def _start_free_agents(self, submit: Callable[..., Future[None]]) -> None:
        run = self._run
        for number, agent in enumerate(self._agents, 1):
            if agent in self._working.values():
                continue
            with run.lock:
                task = self._claim(agent)
                if not task:
                    return
                job = Job(run, task)
                checkout = ProjectFolder(job) if run.limits.jobs == 1 else Worktree(job, number)
                self._working[submit(work_on, job, checkout)] = agent

    def _claim(self, agent: str) -> Assignment | None:
        run = self._run
        if self._is_stopping() or self._taken == run.limits.subtasks:
            return None
        try:
            self._require_undisturbed_project()
        except Aborted:
            return None
        found = claim_next(run.plan, agent, run.limits.scope, list(run.file.tasks.values()))
        if isinstance(found, Next):
            self._idle = found
            return None
        self._taken += 1
        if not self._taken % _SUBTASKS_BETWEEN_COLLECTIONS:
            gc.collect()  # plans are full of cycles, and planner otherwise collects seldom
        return found

    def _require_undisturbed_project(self) -> None:
        run = self._run
        run.require_its_branch()
        if changed := run.protected.changed_prd(run.project):
            raise run.abort("prd-changed", f"{listing(changed)} has changed.")
        if not self._working:  # otherwise the next landing looks
            run.require_clean_root()

    def _upcoming(self) -> Next:
        plan = self._run.plan.current()
        return offered(plan, ClaimStore(plan), Caller(self._agents[0], automated=True), self._run.limits.scope)

    def _keep_claims_alive(self) -> None:
        run = self._run
        for agent in self._working.values():
            AgentFiles(run.project, agent).note_activity(ROLE)
        a_third_of_a_claim = 60 * run.settings.claim_minutes / 3
        if time.monotonic() - self._told_remote > a_third_of_a_claim:
            self._told_remote = time.monotonic()
            with run.lock:
                run.recorder.tell_remote()

    def _conclude(self) -> None:
        run, result = self._run, self._run.result
        if run.processes.stop.is_set() and result.stopped != "damaged":
            result.stopped, result.reason = "interrupted", "It was interrupted."
        if result.stopped not in (None, "limit"):
            return
        left = self._upcoming()
        if left.state == "done":
            within = f" in {run.limits.scope}" if run.limits.scope else ""
            result.stopped, result.reason = "done", f"Every subtask{within} is Complete or Obsolete."
        elif not result.stopped and self._taken == run.limits.subtasks:
            result.stopped, result.reason = "limit", "It has taken as many subtasks as --max allows."
        elif not result.stopped:
            result.stopped, result.reason = "blocked", _why_blocked(self._idle or left)


def _why_blocked(upcoming: Next) -> str:
    reasons = [f"{entry.id} {shorten(entry.reason)}" for entry in upcoming.blocked]
    reasons += [f"{name} has no subtasks" for name in upcoming.unplanned]
    if not reasons:
        return "Nothing more can start: the plan is empty."
    if len(reasons) > _REASONS_SHOWN:
        reasons[_REASONS_SHOWN:] = [f"{len(reasons) - _REASONS_SHOWN} more cannot start either"]
    return f"Nothing more can start: {' '.join(map(_as_sentence, reasons))}"


def _as_sentence(reason: str) -> str:
    if reason.endswith((".", "?", "!", "…")):
        return reason
    return f"{reason}."
