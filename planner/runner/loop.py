"""The loop: give each free agent the next subtask, until there is a reason to stop."""

import gc
import re
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from planner.core.listing import listing
from planner.runner.choosing import claim_next, offered
from planner.runner.clearing import worktrees_folder
from planner.runner.job import ROLE, Job
from planner.runner.launcher import Launcher
from planner.runner.state import RunState
from planner.runner.worktrees import Worktree
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.loading.plan import Plan
from planner.services.scheduler import Next
from planner.store.local.agents import AgentFiles
from planner.store.local.underway import Assignment
from planner.store.project import Project

_HEARTBEAT_SECONDS = 1.0


def agent_names(project: Project, launcher: Launcher, jobs: int) -> list[str]:
    """Claims are shared by a repository's worktrees, so a run in another has other names."""
    worktree = project.repository.worktree if project.repository else ""
    return [f"run-{launcher.name}-{number}{worktree and '@'}{worktree}" for number in range(1, jobs + 1)]


def is_agent_of_a_run(name: str) -> bool:
    return bool(re.fullmatch(r"run-[a-z]+-[0-9]+(?:@.*)?", name))


class Loop:
    def __init__(self, run: RunState) -> None:
        self._run = run
        self._agents = agent_names(run.project, run.launcher, run.limits.jobs)
        self._working: dict[Future[None], str] = {}
        self._taken = 0
        self._idle: Next | None = None  # why the last free agent got nothing
        self._told_remote = time.monotonic()

    def drive(self) -> None:
        run = self._run
        with ThreadPoolExecutor(run.limits.jobs) as pool:
            try:
                self._hand_out(pool.submit)
                while self._working:
                    ended, _ = wait(self._working, _HEARTBEAT_SECONDS, FIRST_COMPLETED)
                    for future in ended:
                        del self._working[future]
                        future.result()
                    self._keep_claims_alive()
                    if ended:
                        gc.collect()  # plans are full of cycles, and planner otherwise collects seldom
                        self._hand_out(pool.submit)
            except BaseException:
                run.processes.stop.set()
                raise
        self._conclude()

    def _hand_out(self, submit: Callable[[Callable[[], None]], Future[None]]) -> None:
        for agent in [name for name in self._agents if name not in self._working.values()]:
            with self._run.lock:
                task = self._claim(agent)
                if not task:
                    return
                self._working[submit(self._job(task).work)] = agent

    def _claim(self, agent: str) -> Assignment | None:
        run = self._run
        if run.result.stopped or run.processes.stop.is_set() or self._taken == run.limits.subtasks:
            return None
        if run.stop_if_off_its_branch():
            return None
        in_hand = list(run.underway.tasks.values())
        if changed := run.inspector.changed_prd(run.project):
            run.stop("prd-changed", f"{listing(changed)} has changed.")
        elif dirty := run.root.uncommitted():
            run.stop("blocked", f"Something else has changed {listing(dirty, 5)}. Commit or stash that.")
        elif isinstance(found := claim_next(run.project, agent, run.limits.scope, in_hand), Next):
            self._idle = found
        else:
            self._taken += 1
            return found
        return None

    def _job(self, task: Assignment) -> Job:
        run = self._run
        if run.limits.jobs == 1:
            return Job(run, run.underway.put(task), run.root)
        folder = worktrees_folder(run.processes.mark) / f"{run.processes.mark}-{self._agents.index(task.agent) + 1}"
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        task = run.underway.put(task._replace(folder=str(folder)))
        return Job(run, task, Worktree(run.project, folder, run.inspector.not_code))

    def _keep_claims_alive(self) -> None:
        run = self._run
        for agent in self._working.values():
            AgentFiles(run.project, agent).note_activity(ROLE)
        if time.monotonic() - self._told_remote > 20 * run.inspector.settings.claim_minutes:
            self._told_remote = time.monotonic()
            with run.lock:
                run.books.tell_remote()

    def _conclude(self) -> None:
        run, result = self._run, self._run.result
        if run.processes.stop.is_set() and result.stopped != "damaged":
            result.stopped, result.reason = "interrupted", "It was interrupted."
        if result.stopped not in (None, "limit"):
            return
        plan = Plan(run.project)
        left = offered(plan, ClaimStore(plan), Caller(self._agents[0], automated=True), run.limits.scope)
        if left.state == "done":
            within = f" in {run.limits.scope}" if run.limits.scope else ""
            result.stopped, result.reason = "done", f"Every subtask{within} is Complete or Obsolete."
        elif not result.stopped and self._taken == run.limits.subtasks:
            result.stopped, result.reason = "limit", "It has taken as many subtasks as --max allows."
        elif not result.stopped:
            result.stopped, result.reason = "blocked", _why_blocked(self._idle or left)


def _why_blocked(upcoming: Next) -> str:
    reasons = [f"{entry.id} {entry.reason}" for entry in upcoming.blocked]
    reasons += [f"{name} has no subtasks" for name in upcoming.unplanned]
    return f"Nothing more can start: {listing(reasons, 5) or 'the plan is empty'}."
