"""What the agents of one run share: its limits, what it has come to, and the project's folder."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from planner.core.first_few import listing
from planner.runner.checks import CheckResult
from planner.runner.kept_work import KeptWork
from planner.runner.launcher import Launcher
from planner.runner.notify import News, notify
from planner.runner.outcomes import Aborted
from planner.runner.personal_files import PersonalFiles
from planner.runner.processes import Processes
from planner.runner.protected_files import ProtectedFiles
from planner.runner.record import RunRecorder, Usage
from planner.runner.reports import TestRun
from planner.runner.results import Ran, RunEvent, Stop
from planner.runner.retry_schedule import Outages
from planner.runner.review import Reviewer
from planner.store.hidden_files import HiddenFiles
from planner.store.junit import report_globs
from planner.store.local.run_file import Assignment, RunFile
from planner.store.local.run_report import RunReport, is_asked_to_stop, read_report, write_report
from planner.store.project import Project
from planner.store.secrets import masked, masker
from planner.store.settings import BUILDER, REVIEWER
from planner.store.working_tree import WorkingTree

_FAILURES_IN_A_ROW = 3


class Limits(NamedTuple):
    scope: str | None
    jobs: int
    attempts: int
    seconds: float
    subtasks: int | None
    tokens: int | None
    cost: float | None
    wait: float  # in seconds, for limits and outages


class FailureWithoutWork(NamedTuple):
    """A subtask that got only turns which failed and changed nothing."""

    task: Assignment
    first_tick: int


class RunState:
    def __init__(
        self, project: Project, agents: dict[str, Launcher], limits: Limits, watch: Callable[[RunEvent], None]
    ) -> None:
        """`agents` has the builder, and may have the fallback and the reviewer."""
        self.project, self.agents, self.limits, self.tell = project, agents, limits, watch
        self.settings = project.settings
        self.check_seconds = 60 * project.settings.check_minutes
        self.protected = ProtectedFiles(project)
        self.processes = Processes()
        self.plan = self.protected.resident(self.project)  # used only under `lock`
        self.recorder = RunRecorder(self.plan)
        self.root = WorkingTree(project, self.protected.not_code, report_globs(project))
        self.hidden_in_root = HiddenFiles(self.root)
        self.personal_files = PersonalFiles(self.root, self.warn)
        self.kept_work = KeptWork(project, self.warn)
        self.file = RunFile(project, self.processes.run_id, self.root.branch)
        self.mask = masker()
        self.result = Ran(None, command=agents[BUILDER].typed(project, limits.cost))
        self.merge_queue = threading.RLock()  # held by the attempt that uses the project's folder; taken before `lock`
        self.lock = threading.RLock()  # over the project's plan and git's index, for a moment at a time
        self.failing_at_start: list[CheckResult] = []  # until work that passes has landed
        self.do_checks_pass_in_root: bool | None = True  # None once that must be tried again
        self.last_test_run: TestRun | None = None  # the tests of the baseline if they passed, then of each landing
        self.check_outputs: set[str] = set()  # files that the checks write without any work
        self.reviewer: Reviewer | None = None
        if REVIEWER in agents:
            self.reviewer = Reviewer(project, agents[REVIEWER], self.processes, limits.seconds, lambda: self.budget)
        self.outages = Outages(limits.wait)
        self.last_failure_without_work: FailureWithoutWork | None = None  # if the last verdict was that
        self.is_host_at_fault = False  # after two of those in a row
        self.reviews_unanswered = 0  # in a row
        self._last_report = read_report(project)
        self.report = _report_to_carry_on(self._last_report, self.processes.run_id)
        self.has_had_a_turn = False
        self._failures_in_a_row = 0
        self._warned_of: set[str] = set()

    def warn(self, text: str) -> None:
        self.result.warnings.append(text)
        self.tell(RunEvent("notice", text))

    def notify(self, event: News, message: str, item: str | None = None) -> None:
        if not self.settings.notify:
            return
        if warning := notify(self.project, self.processes, event, message, item):
            self.warn_once(warning, "notify")

    def name_of(self, agent: str) -> str:
        if host := self.agents[agent].host:
            return f"The {agent} ({host})"
        return f"The {agent}"

    def save_report(self, stopped: str = "", reason: str = "") -> None:
        earlier, result = self.report, self.result
        with self.lock:
            report = earlier._replace(
                updated=time.time(),
                stopped=stopped,
                reason=masked(reason),
                tokens=earlier.tokens + result.tokens,
                cost=round(earlier.cost + result.cost, 6),
                waits=(*earlier.waits, *self.outages.waits),
                warnings=tuple(dict.fromkeys([*earlier.warnings, *map(masked, result.warnings)])),
            )
            ended_with_no_turn = bool(stopped) and not self.has_had_a_turn
            if ended_with_no_turn and self._last_report:  # the night's digest must not be lost
                report = self._last_report._replace(stopped=report.stopped, reason=report.reason)
            write_report(self.project, report)

    def warn_once(self, text: str, topic: str = "") -> None:
        topic = topic or text
        if topic not in self._warned_of:
            self._warned_of.add(topic)
            self.warn(text)

    def stop(self, why: Stop, reason: str) -> None:
        """Starts no more work. Attempts that are under way go on to their verdicts, unless the plan was damaged."""
        with self.lock:
            if self.result.stopped in (None, "limit") or why == "damaged":
                self.result.stopped, self.result.reason = why, reason
        if why == "damaged":
            self.processes.stop.set()

    def has_stopped(self) -> bool:
        """Whether no more work may start. This is also how the run hears of `run --stop`."""
        if not self.result.stopped and is_asked_to_stop(self.project, self.report):
            self.stop("interrupted", "It was asked to stop.")
        return bool(self.result.stopped)

    def abort(self, why: Stop, reason: str) -> Aborted:
        """Stops the run, and returns what ends the attempt at hand."""
        self.stop(why, reason)
        return Aborted()

    @property
    def is_on_its_branch(self) -> bool:
        return self.root.branch == self.file.branch

    def require_its_branch(self) -> None:
        if not self.is_on_its_branch:
            name = (self.file.branch or "the run's commit").removeprefix("refs/heads/")
            reason = f"The project's folder is no longer on {name}. Its files have been left as they are."
            raise self.abort("blocked", reason)

    def require_clean_root(self) -> None:
        if changed := list(self.root.changes()):
            raise self.abort("blocked", f"Something else has changed {listing(changed, 5)}. Commit or stash that.")

    def spend(self, spent: Usage) -> None:
        with self.lock:
            self.has_had_a_turn = True
            self.result.tokens += spent.tokens or 0
            self.result.cost = round(self.result.cost + (spent.cost or 0), 6)
            if self.limits.tokens and self.result.tokens >= self.limits.tokens:
                self.stop("limit", f"It has used {self.result.tokens:,} tokens.")
            if self.limits.cost and self.result.cost >= self.limits.cost:
                self.stop("limit", f"It has spent ${self.result.cost:,.2f}.")
            self.save_report()

    @property
    def budget(self) -> float | None:
        """What is left of --max-cost."""
        if not self.limits.cost:
            return None
        return self.limits.cost - self.result.cost

    def count_verdict(self, item_id: str, *, has_failed: bool) -> None:
        if not has_failed:
            self.result.completed.append(item_id)
            self._failures_in_a_row = 0
            return
        self.result.failed.append(item_id)
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
            self.stop("failures", f"{_FAILURES_IN_A_ROW} subtasks in a row have failed.")


def _report_to_carry_on(report: RunReport | None, run_id: str) -> RunReport:
    """A new report, or that of a killed run. A run that picks up after one shares its digest."""
    if not report or report.stopped:
        return RunReport(run_id, time.time(), time.time(), 0, 0).in_this_process()
    waits = tuple(wait._replace(until=min(wait.until, time.time())) for wait in report.waits)
    return report._replace(waits=waits).in_this_process()
