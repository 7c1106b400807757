"""What the agents of one run share: its limits, what it has come to, and the project's own checkout."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from planner.core.listing import listing
from planner.runner.books import Books, Spent
from planner.runner.inspecting import Inspector
from planner.runner.launcher import Launcher
from planner.runner.processes import Processes
from planner.runner.workplace import Workplace
from planner.services.loading.plan import Plan
from planner.services.results.items import ItemView
from planner.store.local.underway import Underway

Stop = Literal["done", "blocked", "limit", "failures", "host", "damaged", "prd-changed", "interrupted"]
EventKind = Literal["notice", "step", "retry", "done", "failed", "held", "stopped"]
_FAILURES_IN_A_ROW = 3


class Limits(NamedTuple):
    scope: str | None
    jobs: int
    attempts: int
    seconds: float
    subtasks: int | None
    tokens: int | None
    cost: float | None


@dataclass
class RunEvent:
    """`step` is setup, agent, checks, merging or committing. The kinds after it end an attempt."""

    kind: EventKind
    text: str
    agent: str | None = None
    id: str | None = None
    title: str | None = None
    cost: float | None = None  # of this subtask so far


@dataclass
class Ran:
    stopped: Stop | None  # None for a dry run
    reason: str = ""
    completed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # those of `completed` that had no checks
    kept: list[str] = field(default_factory=list)  # refs that hold work which did not land
    tokens: int = 0
    cost: float = 0
    seconds: float = 0
    warnings: list[str] = field(default_factory=list)
    command: str = ""
    dry_run: bool = False
    order: list[ItemView] = field(default_factory=list)  # for a dry run

    @property
    def ok(self) -> bool:
        return self.dry_run or (self.stopped in ("done", "limit") and not self.failed)


class RunState:
    def __init__(self, plan: Plan, launcher: Launcher, limits: Limits, watch: Callable[[RunEvent], None]) -> None:
        self.project, self.launcher, self.limits, self.tell = plan.project, launcher, limits, watch
        self.inspector, self.books, self.processes = Inspector(plan), Books(plan.project), Processes()
        self.root = Workplace(plan.project, self.inspector.not_code)
        self.underway = Underway(plan.project, self.processes.mark, self.root.branch)
        self.result = Ran(None, command=launcher.typed(plan.project, limits.cost))
        self.lock = threading.RLock()  # over the project's own checkout and plan
        self.landing = threading.Lock()
        self.check_seconds = 60 * self.inspector.settings.check_minutes
        self._streak, self._has_warned_of_written = 0, False

    def warn(self, text: str) -> None:
        self.result.warnings.append(text)
        self.tell(RunEvent("notice", text))

    def warn_once(self, text: str) -> None:
        if text not in self.result.warnings:
            self.warn(text)

    def warn_of_written(self, names: list[str]) -> None:
        if not self._has_warned_of_written:
            self._has_warned_of_written = True
            such = f", such as {listing(names, 3)}" if names else ""
            self.warn(f"The checks write files that get committed{such}. If that is not meant, add them to .gitignore.")

    def stop(self, why: Stop, reason: str) -> None:
        """Attempts that are under way go on to their verdicts, unless the plan was damaged."""
        with self.lock:
            if self.result.stopped in (None, "limit") or why == "damaged":
                self.result.stopped, self.result.reason = why, reason
        if why == "damaged":
            self.processes.stop.set()

    @property
    def is_on_its_branch(self) -> bool:
        return self.root.branch == self.underway.branch

    def stop_if_off_its_branch(self) -> bool:
        if self.is_on_its_branch:
            return False
        name = self.underway.branch.removeprefix("refs/heads/") if self.underway.branch else "the run's commit"
        self.stop("blocked", f"The project's folder is no longer on {name}. Its files have been left as they are.")
        return True

    def spend(self, spent: Spent) -> None:
        with self.lock:
            self.result.tokens += spent.tokens or 0
            self.result.cost = round(self.result.cost + (spent.cost or 0), 6)
            if self.limits.tokens and self.result.tokens >= self.limits.tokens:
                self.stop("limit", f"It has used {self.result.tokens:,} tokens.")
            if self.limits.cost and self.result.cost >= self.limits.cost:
                self.stop("limit", f"It has spent ${self.result.cost:,.2f}.")

    @property
    def budget(self) -> float | None:
        return self.limits.cost and self.limits.cost - self.result.cost

    def count(self, item_id: str, *, has_failed: bool) -> None:
        (self.result.failed if has_failed else self.result.completed).append(item_id)
        self._streak = self._streak + 1 if has_failed else 0
        if self._streak >= _FAILURES_IN_A_ROW:
            self.stop("failures", f"{_FAILURES_IN_A_ROW} subtasks in a row have failed.")
