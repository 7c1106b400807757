"""One subtask, from its first attempt to its verdict. Only the checks and a change to the code make it done."""

from collections.abc import Set
from pathlib import Path
from typing import Any

from planner.core.backlog.order import Handling, hold_in_words
from planner.core.journal.proof import Checked
from planner.core.journal.records import Record
from planner.core.listing import listing
from planner.runner.books import Spent, find_item
from planner.runner.checks import run_checks
from planner.runner.clearing import clear_up
from planner.runner.committing import commit_plan, commit_work
from planner.runner.processes import Ended, Stopped, tail_of
from planner.runner.replies import Reply
from planner.runner.state import EventKind, RunEvent, RunState
from planner.runner.underway import Assignment
from planner.runner.workplace import CONFLICTS, Workplace
from planner.runner.worktrees import Worktree
from planner.services.briefing.composing import compose_brief
from planner.services.caller import Caller
from planner.services.loading.plan import Plan
from planner.services.proof.provenance import changed_tests
from planner.store.local.agents import AgentFiles
from planner.store.local.outputs import file_name, new_output_folder
from planner.store.local.ticks import latest_tick
from planner.store.project import Project
from planner.store.session import all_sessions
from planner.store.templates import render

ROLE = "builder"
_ERROR_LENGTH = 1800


class _AttemptFailed(Exception):
    def __init__(self, error: str, checked: Checked | None = None) -> None:
        self.error, self.checked = error, checked


class _GivenBack(Exception):
    """The attempt came to no verdict."""

    def __init__(self, hold: Handling | None = None) -> None:
        self.hold = hold


class Job:
    def __init__(self, run: RunState, task: Assignment, place: Workplace) -> None:
        self._run, self._task, self._place = run, task, place
        self._worktree = place if isinstance(place, Worktree) else None
        self._checks = run.inspector.checks_for(task.identity)
        self._spent, self._cost = Spent(), 0.0
        self._logs = Path()
        self._is_damaged = False
        self._undone: list[Record] = []

    def work(self) -> None:
        try:
            self._take_a_base()
            while not self._attempt():
                if self._run.result.stopped:
                    raise _GivenBack
        except _GivenBack as ended:
            self._give_back(ended.hold)
        except BaseException as error:
            self._give_back(None)
            if not isinstance(error, Stopped):
                raise
        self._run.underway.drop(self._task.agent)

    def _tell(self, kind: EventKind, text: str) -> None:
        task = self._task
        self._run.tell(RunEvent(kind, text, task.agent, task.id, task.title, self._cost or None))

    def _update(self, **fields: Any) -> None:
        self._task = self._run.underway.put(self._task._replace(**fields))

    def _take_a_base(self) -> None:
        with self._run.lock:
            base = self._run.root.head
        self._logs = new_output_folder(self._run.project, self._task.id)
        if not self._worktree:
            self._update(base=base, start=base, is_in_root=True, tick=latest_tick(self._run.project))
            return
        self._update(start="")
        self._worktree.move_to(base)
        self._set_up()
        self._update(base=base, start=self._place.result(base, "What setup wrote") or base)

    def _set_up(self) -> None:
        if command := self._run.inspector.settings.setup:
            self._tell("step", "setup")
            log = self._logs / "setup.log"
            if self._run.processes.run(
                command, self._place.project.code.root, log, seconds=self._run.check_seconds
            ).exit:
                self._run.stop("blocked", f"The setup command `{command}` failed in a worktree:\n{tail_of(log, 600)}")
                raise _GivenBack

    def _attempt(self) -> bool:
        """Whether the subtask has its verdict."""
        run = self._run
        with run.lock:
            failures = run.books.begin(self._task)
            self._update(tick=latest_tick(run.project))
            prompt = self._prompt(is_retry=bool(failures))
        self._logs = new_output_folder(run.project, self._task.id)
        try:
            result = self._ask(prompt)
            return self._land(result, self._check())
        except _AttemptFailed as failed:
            return self._fail(failed, failures + 1)

    def _prompt(self, *, is_retry: bool) -> str:
        plan, caller = Plan(self._run.project), Caller(self._task.agent, ROLE, automated=True)
        loaded, item = find_item(plan, self._task)
        facts = {"checks": self._checks, "is_retry": is_retry, "keeps_work": bool(self._place.uncommitted())}
        closing = render(plan.project, "run.md.j2", id=loaded.id_of(item), **facts).strip()
        text = compose_brief(plan, caller, loaded.id_of(item), closing=closing)[0].text
        plan.project.disk.write(
            loaded.session.path / "prps" / f"{file_name(item.id)}.md", text.encode(errors="replace")
        )
        AgentFiles(plan.project, self._task.agent).note_briefing(ROLE)
        return text

    def _ask(self, prompt: str) -> str:
        """Returns a commit of what the agent made."""
        run, task = self._run, self._task
        known = _record_ids(self._place.project) if self._worktree else None
        names = {"PLANNER_ITEM": task.id, "PLANNER_AGENT": task.agent, "PLANNER_ROLE": ROLE}
        self._tell("step", "agent")
        ended, reply = run.launcher.ask(
            self._place.project,
            prompt,
            run.processes,
            self._logs,
            seconds=run.limits.seconds,
            environment=names | {"GIT_COMMITTER_NAME": task.agent},
            budget=run.budget,
        )
        self._spent, self._cost = Spent(reply.tokens, reply.cost), self._cost + (reply.cost or 0)
        run.spend(self._spent)
        self._inspect(known)
        if reply.trouble:
            run.stop("host", f"{run.launcher.name} cannot work just now: {reply.trouble}")
            raise _GivenBack
        result = self._place.result(self._task.start)
        cut_short = f"it ran out of time after {run.limits.seconds:g} s" if ended.timed_out else reply.cut_short
        if cut_short and run.result.stopped == "limit" and not (result and self._checks):
            raise _GivenBack
        if not result or (cut_short and not self._checks):
            raise _AttemptFailed(_no_progress(ended, reply, cut_short, has_changed=bool(result), logs=self._logs))
        return result

    def _inspect(self, known: Set[str] | None) -> None:
        run = self._run
        self._take_back_commits()
        with run.lock:
            found = run.inspector.inspect(self._place.project, self._task, known)
            if damage := found.damage or (run.inspector.damage(run.project) if self._worktree else []):
                self._is_damaged = True
                self._undone = [] if self._worktree else [record for record in found.records if record.checks]
                run.stop(
                    "damaged", f"{' '.join(damage[:3])} That happened during {self._task.id}, and has been put right."
                )
                raise _GivenBack
            if self._worktree and found.records:
                run.books.take_over(self._task, find_item(Plan(self._place.project), self._task)[0], found.records)
            elif not self._worktree and (others := run.books.take_back_marks(self._task)):
                run.warn(f"The agent's marks on {listing(others)} prove nothing, and were taken back.")
            if changed := found.changed_prd or run.inspector.changed_prd(run.project):
                run.stop("prd-changed", f"{listing(changed)} changed during {self._task.id}.")
        if self._worktree and found.changed_prd:
            self._bring_prd(found.changed_prd)
        if found.hold:
            raise _GivenBack(found.hold)

    def _bring_prd(self, names: list[str]) -> None:
        """The worktree will go, and the edit is for a person to judge."""
        project = self._run.project
        for name in names:
            is_free = name not in self._run.inspector.changed_prd(project)
            target = project.root / name if is_free else self._logs / Path(name).name
            project.disk.write(target, project.disk.read(self._place.project.root / name))
            self._run.warn(f"An agent's edit to {name} is in {project.disk.display_path(target)}.")

    def _take_back_commits(self) -> None:
        task = self._task
        base = self._place.take_back_commits(
            task.base, None if self._worktree else self._run.underway.branch, task.agent
        )
        if base != task.base and not self._worktree:
            self._update(base=base, start=base)

    def _check(self) -> Checked | None:
        if not self._checks:
            return None
        self._tell("step", "checks")
        run = self._run
        results, checked = run_checks(self._place.project, self._checks, run.processes, self._logs, run.check_seconds)
        if failed := [result.in_words(_ERROR_LENGTH // len(results)) for result in results if result.exit]:
            raise _AttemptFailed("\n".join(failed), checked)
        return checked

    def _land(self, result: str, checked: Checked | None) -> bool:
        """False if the work is to be done again from a newer base."""
        run, parent = self._run, self._task.start
        with run.landing:
            if self._worktree and (parent := run.root.head) != self._task.start:
                if not (merged := self._merge(self._worktree, result, parent)):
                    return False
                result, checked = merged, self._check()
            with run.lock:
                self._commit(parent, result, checked)
                run.count(self._task.id, has_failed=False)
                run.books.tell_remote()
        if not checked:
            run.result.unchecked.append(self._task.id)
        if tests := changed_tests(run.root.changed_files(parent, result)):
            run.warn(f"{self._task.id} changed tests that were there before: {listing(tests, 8)}.")
        self._tell("done", "its checks passed" if checked else "unchecked")
        return True

    def _merge(self, worktree: Worktree, result: str, onto: str) -> str | None:
        self._tell("step", "merging")
        self._update(pending=result)
        merged = worktree.result(onto) if worktree.merge(result, onto) else None
        if not merged:
            self._run.result.kept.append(branch := worktree.keep(result, self._task.id, CONFLICTS))
            self._update(pending=None)
            with self._run.lock:
                self._run.books.set_aside_conflict(self._task, self._spent, branch)
            self._spent = Spent()
            self._tell("retry", f"it conflicts with work that has landed, and is kept on {branch}")
            self._take_a_base()
            return None
        self._update(base=onto, start=onto, pending=None)
        self._set_up()
        return merged

    def _commit(self, parent: str, result: str, checked: Checked | None) -> None:
        run = self._run
        self._tell("step", "committing")
        if run.processes.stop.is_set():
            raise Stopped
        if damage := run.inspector.damage(run.project) if self._checks and not self._worktree else []:
            self._is_damaged = True
            run.stop(
                "damaged", f"{' '.join(damage[:3])} The checks of {self._task.id} did that, and it has been put right."
            )
            raise _GivenBack
        if self._worktree:
            if (dirty := run.root.uncommitted()) or run.root.head != parent:
                run.stop(
                    "blocked", f"{self._task.id} cannot land: {listing(dirty, 5) or 'the branch'} changed meanwhile."
                )
                raise _GivenBack
            self._update(is_in_root=True)
            run.root.git.require("update-index", "-q", "--refresh")
            run.root.git.require("read-tree", "-m", "-u", parent, result)
        run.books.finish(self._task, self._spent, checked)
        self._spent = Spent()
        if refusal := commit_work(run, self._task):
            if self._worktree:
                run.root.clear()  # the worktree still has all of it
                self._update(is_in_root=False)
            run.books.reopen(self._task)
            raise _AttemptFailed(f"Git refused the commit.\n{refusal}")
        run.underway.drop(self._task.agent)

    def _fail(self, failed: _AttemptFailed, failures: int) -> bool:
        run, task = self._run, self._task
        is_last = failures >= run.limits.attempts
        summary = failed.error.partition("\n")[0]
        with run.lock:
            kept = self._place.put_aside(task.start, task.id) if is_last else None
            where = f" Its work is kept on {kept}." if kept else ""
            run.books.fail(
                task, self._spent, failed.error.replace(summary, summary + where, 1), failed.checked, is_last=is_last
            )
            self._spent = Spent()
            if is_last:
                run.underway.drop(task.agent)
                run.result.kept += filter(None, [kept])
                run.count(task.id, has_failed=True)
                self._record_plan(f"Record that {task.id} failed")
        self._tell("failed" if is_last else "retry", f"attempt {failures} of {run.limits.attempts}: {summary}{where}")
        return is_last

    def _give_back(self, hold: Handling | None) -> None:
        run = self._run
        with run.lock:
            if self._task.agent not in run.underway.tasks and self._task.base:
                return  # it has its verdict
            kept = clear_up(run.root, self._worktree, self._task, run.underway.branch)
            if self._is_damaged or run.inspector.damage(run.project):
                run.inspector.mend(run.project)
            run.books.undo(self._task, self._undone)
            run.books.take_back_marks(self._task)
            run.books.give_back(self._task, self._spent, kept, hold)
            run.underway.drop(self._task.agent)
            run.result.kept += filter(None, [kept])
            if hold:
                run.result.held.append(self._task.id)
                self._record_plan(f"Put {self._task.id} on hold")
        said = hold_in_words(hold) if hold else "is Planned again"
        self._tell("held" if hold else "stopped", f"it {said}" + (f"; its work is kept on {kept}" if kept else ""))

    def _record_plan(self, subject: str) -> None:
        self._run.books.tell_remote()
        if self._worktree:
            return  # the next landing takes it along, and another commit would move the base under that
        if refusal := commit_plan(self._run, subject):
            self._run.stop("blocked", f"Git refused to commit the plan.\n{refusal}")


def _record_ids(project: Project) -> set[str]:
    return {name for session in all_sessions(project) for name in session.journal.lines()}


def _no_progress(ended: Ended, reply: Reply, cut_short: str | None, *, has_changed: bool, logs: Path) -> str:
    said = [f"The agent was cut short: {cut_short}." if cut_short else "The agent changed no code."]
    if cut_short and not has_changed:
        said.append("It changed no code.")
    if reply.denied:
        said.append(f"It was denied: {', '.join(reply.denied)}.")
    if ended.exit and not cut_short:
        said.append(f"It exited with {ended.exit}.")
    last_words = reply.answer[-600:].strip() or tail_of(logs / "agent.err", 600)
    return f"{' '.join(said)}\n{last_words}".strip()
