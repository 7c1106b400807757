"""One subtask in the hands of one agent: what all of its attempts share."""

from typing import Any

from planner.core.backlog.nodes import shorten
from planner.core.journal.records import RUN, Record
from planner.core.journal.turns import RecordedTurn
from planner.core.text import without_colours
from planner.errors import PlannerError
from planner.runner.marks import find_item, hold_on, was_dropped
from planner.runner.outcomes import Aborted, Interruption
from planner.runner.record import Usage
from planner.runner.results import EventKind, RunEvent
from planner.runner.state import FailureWithoutWork, RunState
from planner.services.proof.checks import commands_for
from planner.store.local.outputs import new_output_folder
from planner.store.local.run_file import Assignment
from planner.store.local.ticks import latest_tick
from planner.store.settings import BUILDER, FALLBACK

_LONGEST_ACTIVITY = 200


class Job:
    def __init__(self, run: RunState, task: Assignment) -> None:
        self.run, self.task = run, run.file.put(task)
        self.checks = run.protected.checks_for(task.identity)
        self.logs = new_output_folder(run.project, task.id)  # of the attempt at hand
        self.first_tick = latest_tick(run.project)
        self.failures = run.recorder.failures_of(task)
        self.spent = Usage()  # what no record has yet
        self.cost = 0.0  # of all its attempts
        self.written_by_checks: set[str] = set()
        self.turn = RecordedTurn()  # the newest
        self.interruption: Interruption | None = None
        self.agent_has_worked = False  # until a turn ends well or changes something
        self.is_damaged = False
        self.has_verdict = False

    def tell(self, kind: EventKind, text: str) -> None:
        task = self.task
        if kind == "step":
            self.update(step=text, doing="")
        elif kind == "activity":
            doing = shorten(self.run.mask(without_colours(text)), _LONGEST_ACTIVITY)
            self.task = self.run.file.put_later(task._replace(doing=doing))
        self.run.tell(RunEvent(kind, text, task.agent, task.id, task.title, self.cost or None))

    def update(self, **fields: Any) -> None:
        self.task = self.run.file.put(self.task._replace(**fields))

    @property
    def agents(self) -> list[str]:
        """Those that may take the next turn, the preferred one first."""
        if FALLBACK not in self.run.agents:
            return [BUILDER]
        is_last_attempt = self.failures + 1 >= self.run.limits.attempts
        if self.failures and is_last_attempt:
            return [FALLBACK, BUILDER]
        return [BUILDER, FALLBACK]

    def begin_turn(self, agent: str) -> None:
        self.require_unchanged_subtask()
        self.run.has_had_a_turn = True
        self.turn = RecordedTurn(self.run.report.id, agent, self.run.agents[agent].host or "", self.logs.name)
        self.run.recorder.begin(self.task, self.turn, is_new_attempt=not self.interruption)
        self.update(tick=latest_tick(self.run.project))

    def conclude(self, *, has_failed: bool) -> None:
        self.has_verdict = True
        if self.agent_has_worked:
            self.run.last_failure_without_work = None
        else:
            self.run.last_failure_without_work = FailureWithoutWork(self.task, self.first_tick)
        self.run.file.drop(self.task.agent)
        self.run.count_verdict(self.task.id, has_failed=has_failed)

    def spend(self, spent: Usage) -> None:
        self.spent = self.spent.plus(spent)
        self.cost += spent.cost or 0
        self.run.spend(spent)

    def take_record(self, kept: str | None = None) -> Record:
        """The record that ends an attempt: its turn, and what it has spent that is not on record yet."""
        spent, self.spent = self.spent, Usage()
        record = Record(RUN, tokens=spent.tokens, cost=spent.cost)
        if self.turn.agent or kept:
            return record._replace(turn=self.turn._replace(kept=kept or ""))
        return record

    def note_kept(self, ref: str | None) -> None:
        if ref:
            self.run.result.kept.append(ref)

    def require_no_damage(self, damage: list[str], cause: str) -> None:
        if damage:
            self.is_damaged = True
            raise self.run.abort("damaged", f"{' '.join(damage[:3])} {cause}, and it has been put right.")

    def require_unchanged_subtask(self) -> None:
        """Aborts if someone else has decided about the subtask meanwhile, which comes before the run's verdict."""
        run, task = self.run, self.task
        with run.lock:
            run.require_its_branch()
            plan = run.plan.current()
            if plan.current.name != run.protected.session:
                raise run.abort("prd-changed", f"A new session began during {task.id}.")
            try:
                loaded, item = find_item(plan, task)
            except PlannerError:
                raise Aborted(outcome="has left the plan") from None
            if was_dropped(loaded, item, task):
                raise Aborted(outcome="has been made Obsolete")
            if hold := hold_on(loaded, item):
                raise Aborted(hold)
            if set(commands_for(loaded, item)) != set(self.checks):
                raise run.abort("blocked", f"The checks of {task.id} have changed since the run read them. Run again.")
