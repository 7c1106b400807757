"""What one subtask's attempts share: its checkout, its checks, and what it has spent."""

import shutil
from pathlib import Path
from typing import Any

from planner.core.backlog.order import Handling, hold_in_words
from planner.core.journal.proof import Checked
from planner.core.journal.records import Record
from planner.errors import PlannerError
from planner.runner.books import Spent, find_item
from planner.runner.checks import run_checks
from planner.runner.committing import commit_plan
from planner.runner.marks import was_dropped
from planner.runner.own_commits import undo_switch
from planner.runner.state import EventKind, RunEvent, RunState
from planner.runner.workplace import Workplace
from planner.runner.worktrees import Worktree
from planner.services.loading.plan import Plan
from planner.services.proof.checks import commands_for
from planner.store.disk import tail_of
from planner.store.local.outputs import new_output_folder
from planner.store.local.ticks import latest_tick
from planner.store.local.underway import Assignment

_ERROR_LENGTH = 1800


class AttemptFailed(Exception):
    def __init__(self, error: str, checked: Checked | None = None) -> None:
        self.error, self.checked = error, checked


class GivenBack(Exception):
    """The attempt came to no verdict."""

    def __init__(self, hold: Handling | None = None, outcome: str = "is Planned again") -> None:
        self.hold, self.outcome = hold, hold_in_words(hold) if hold else outcome


class Bench:
    def __init__(self, run: RunState, task: Assignment, place: Workplace) -> None:
        self.run, self.task, self.place = run, task, place
        self.worktree = place if isinstance(place, Worktree) else None
        self.checks = run.inspector.checks_for(task.identity)
        self.spent, self.cost = Spent(), 0.0
        self.logs = Path()
        self.is_damaged = False
        self.to_undo: list[Record] = []  # the agent's changes to checks
        self._written_by_checks: set[str] = set()

    def tell(self, kind: EventKind, text: str) -> None:
        task = self.task
        if kind == "step":
            self.update(step=text)
        self.run.tell(RunEvent(kind, text, task.agent, task.id, task.title, self.cost or None))

    def update(self, **fields: Any) -> None:
        self.task = self.run.underway.put(self.task._replace(**fields))

    def take_spent(self) -> Spent:
        """What has not been recorded yet."""
        spent, self.spent = self.spent, Spent()
        return spent

    def stop_for_damage(self, damage: list[str], cause: str) -> GivenBack:
        self.is_damaged = True
        self.run.stop("damaged", f"{' '.join(damage[:3])} {cause}, and it has been put right.")
        return GivenBack()

    def record_plan(self, subject: str) -> None:
        self.run.books.tell_remote()
        if self.worktree:
            return  # the next landing takes it along, and another commit would move the base under that
        if refusal := commit_plan(self.run, subject):
            self.run.stop("blocked", f"Git refused to commit the plan.\n{refusal}")

    def undo_switch(self) -> None:
        if not self.worktree and self.task.base:
            undo_switch(self.run.root, self.task, self.run.underway.branch)

    def require_its_branch(self) -> None:
        if self.run.stop_if_off_its_branch():
            raise GivenBack

    def require_as_given(self) -> None:
        """What someone else has decided about the subtask meanwhile comes before the run's verdict."""
        run, task = self.run, self.task
        with run.lock:
            self.require_its_branch()
            plan = Plan(run.project)
            if plan.current.name != run.inspector.session:
                run.stop("prd-changed", f"A new session began during {task.id}.")
                raise GivenBack
            try:
                loaded, item = find_item(plan, task)
            except PlannerError:
                raise GivenBack(outcome="has left the plan") from None
            if was_dropped(loaded, item, task):
                raise GivenBack(outcome="has been made Obsolete")
            if (handling := loaded.handling().get(item)) and handling.hold:
                raise GivenBack(handling)
            if set(commands_for(loaded, item)) != set(self.checks):
                run.stop("blocked", f"The checks of {task.id} have changed since the run read them. Run again.")
                raise GivenBack

    def take_a_base(self) -> None:
        with self.run.lock:
            base = self.run.root.head
        self.logs = new_output_folder(self.run.project, self.task.id)
        if not self.worktree:
            self.update(base=base, start=base, is_in_root=True, tick=latest_tick(self.run.project))
            return
        self.update(start="")
        self.worktree.move_to(base)
        self.run.inspector.note_checkout(self.worktree.project)
        self.set_up()
        self.update(base=base, start=self.place.result(base, "What setup wrote") or base)

    def set_up(self) -> bool:
        """Whether there is a `setup` command."""
        if command := self.run.inspector.settings.setup:
            self.tell("step", "setup")
            log = self.logs / "setup.log"
            if self.run.processes.run(command, self.place.project.code.root, log, seconds=self.run.check_seconds).exit:
                self.run.stop("blocked", f"The setup command `{command}` failed in a worktree:\n{tail_of(log, 600)}")
                raise GivenBack
        return bool(command)

    def check(self, place: Workplace) -> Checked | None:
        if not self.checks:
            return None
        self.tell("step", "checks")
        before = set(place.uncommitted())
        results, checked = run_checks(place.project, self.checks, self.run.processes, self.logs, self.run.check_seconds)
        if len(checked.trees) > 1:
            written = [name for name in place.uncommitted() if name not in before]
            self._written_by_checks.update(written)
            self.run.warn_of_written(written)
        if failed := [result.in_words(_ERROR_LENGTH // len(results)) for result in results if result.exit]:
            raise AttemptFailed("\n".join(failed), checked)
        return checked

    def work_done(self) -> str | None:
        """A commit of the code, unless nothing has changed but what the checks of an earlier attempt wrote."""
        result, written = self.place.result(self.task.start), self._written_by_checks
        return None if result and written and self.place.differing(self.task.start, result) <= written else result

    def take_in_nested_repositories(self) -> None:
        """A scaffolding tool may run `git init`, and git would then commit a link in place of the files."""
        while nested := self.place.nested_repositories():
            for folder in nested:
                kept = new_output_folder(self.run.project, "nested") / "git"
                with self.run.project.disk.failing("move", folder / ".git"):
                    shutil.move(folder / ".git", kept)
                self.run.warn(f"{self.task.id} made a repository in {folder.name}/. Its .git has been moved to {kept}.")
