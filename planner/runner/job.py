"""One subtask, from its first attempt to its verdict. Only the checks and a change to the code make it done."""

from collections.abc import Set
from pathlib import Path

from planner.core.listing import listing
from planner.hosts.replies import Reply
from planner.runner.bench import AttemptFailed, Bench, GivenBack
from planner.runner.books import Spent, find_item
from planner.runner.giving_back import give_back
from planner.runner.inspecting import record_ids
from planner.runner.landing import land
from planner.runner.own_commits import take_back_commits
from planner.runner.processes import Ended, Stopped
from planner.runner.state import RunState
from planner.runner.workplace import Workplace
from planner.services.briefing.composing import compose_brief
from planner.services.caller import Caller
from planner.services.loading.plan import Plan
from planner.store.disk import tail_of
from planner.store.local.agents import AgentFiles
from planner.store.local.outputs import file_name, new_output_folder
from planner.store.local.ticks import latest_tick
from planner.store.local.underway import Assignment
from planner.store.templates import render

ROLE = "builder"


class Job:
    def __init__(self, run: RunState, task: Assignment, place: Workplace) -> None:
        self._run, self._place, self._bench = run, place, Bench(run, task, place)
        self._worktree = self._bench.worktree
        self._failures = 0

    def work(self) -> None:
        try:
            self._bench.take_a_base()
            while not self._attempt():
                if self._run.result.stopped:
                    raise GivenBack
        except GivenBack as ended:
            give_back(self._bench, ended)
        except BaseException as error:
            give_back(self._bench, GivenBack())
            if not isinstance(error, Stopped):
                raise
        self._run.underway.drop(self._bench.task.agent)

    def _attempt(self) -> bool:
        """Whether the subtask has its verdict."""
        run = self._run
        with run.lock:
            self._bench.require_as_given()
            # The journal has fewer if the agent has stashed it.
            self._failures = max(self._failures, run.books.begin(self._bench.task))
            self._bench.update(tick=latest_tick(run.project))
            prompt = self._prompt(is_retry=bool(self._failures))
        self._bench.logs = new_output_folder(run.project, self._bench.task.id)
        try:
            result = self._ask(prompt)
            return land(self._bench, result, self._bench.check(self._place))
        except AttemptFailed as failed:
            self._failures += 1
            return self._fail(failed)

    def _prompt(self, *, is_retry: bool) -> str:
        plan, caller = Plan(self._run.project), Caller(self._bench.task.agent, ROLE, automated=True)
        loaded, item = find_item(plan, self._bench.task)
        facts = {"checks": self._bench.checks, "is_retry": is_retry, "keeps_work": bool(self._place.uncommitted())}
        closing = render(plan.project, "run.md.j2", id=loaded.id_of(item), **facts).strip()
        text = compose_brief(plan, caller, loaded.id_of(item), closing=closing)[0].text
        plan.project.disk.write(
            loaded.session.path / "prps" / f"{file_name(item.id)}.md", text.encode(errors="replace")
        )
        AgentFiles(plan.project, self._bench.task.agent).note_briefing(ROLE)
        return text

    def _ask(self, prompt: str) -> str:
        """Returns a commit of what the agent made."""
        run, task = self._run, self._bench.task
        ignored = self._place.ignored()
        known = record_ids(self._place.project) if self._worktree else None
        names = {"PLANNER_ITEM": task.id, "PLANNER_AGENT": task.agent, "PLANNER_ROLE": ROLE}
        self._bench.tell("step", "agent")
        ended, reply = run.launcher.ask(
            self._place.project,
            prompt,
            run.processes,
            self._bench.logs,
            seconds=run.limits.seconds,
            environment=names | {"GIT_COMMITTER_NAME": task.agent},
            budget=run.budget,
        )
        self._bench.spent, self._bench.cost = Spent(reply.tokens, reply.cost), self._bench.cost + (reply.cost or 0)
        run.spend(self._bench.spent)
        if exposed := self._place.spare_if_exposed(ignored):
            run.warn(f"Git no longer ignores {listing(exposed, 5)} after {task.id}. That is left out of commits.")
        if unseen := self._place.newly_ignored(ignored):
            run.warn_once(f"Git ignores {listing(unseen, 5)}, so what the agent wrote there is left out of commits.")
        self._inspect(known)
        if reply.trouble:
            run.stop("host", f"{run.launcher.name} cannot work just now: {reply.trouble}")
            raise GivenBack
        result = self._bench.work_done()
        cut_short = f"it ran out of time after {run.limits.seconds:g} s" if ended.timed_out else reply.cut_short
        if cut_short and run.result.stopped == "limit" and not (result and self._bench.checks):
            raise GivenBack
        if not result or (cut_short and not self._bench.checks):
            raise AttemptFailed(_no_progress(ended, reply, cut_short, has_changed=bool(result), logs=self._bench.logs))
        if cut_short:
            run.warn(f"The agent for {task.id} was cut short, so its work may be partial: {cut_short}.")
        return result

    def _inspect(self, known: Set[str] | None) -> None:
        run = self._run
        self._bench.undo_switch()
        self._bench.require_its_branch()
        self._take_back_commits()
        self._bench.take_in_nested_repositories()
        with run.lock:
            found = run.inspector.inspect(self._place.project, self._bench.task, known)
            if self._worktree and run.inspector.have_settings_changed(run.project):
                run.stop("blocked", "planner's settings have changed. Look at them, and run again.")
                raise GivenBack
            if damage := found.damage or (run.inspector.damage(run.project) if self._worktree else []):
                self._bench.to_undo = [] if self._worktree else [record for record in found.records if record.checks]
                raise self._bench.stop_for_damage(damage, f"That happened during {self._bench.task.id}")
            if self._worktree and found.records:
                run.books.take_over(
                    self._bench.task, find_item(Plan(self._place.project), self._bench.task)[0], found.records
                )
            elif not self._worktree and (others := run.books.take_back_marks(self._bench.task)):
                run.warn(f"The agent's marks on {listing(others)} prove nothing, and were taken back.")
            for other in run.inspector.neighbours.touched():
                run.warn_once(f"The plan in {other.prefix or './'} changed during this run. `git diff` shows how.")
            if changed := found.changed_prd or run.inspector.changed_prd(run.project):
                run.stop("prd-changed", f"{listing(changed)} changed during {self._bench.task.id}.")
        if self._worktree and found.changed_prd:
            self._bring_prd(found.changed_prd)
        if found.hold:
            raise GivenBack(found.hold)

    def _bring_prd(self, names: list[str]) -> None:
        """The worktree will go, and the edit is for a person to judge."""
        project = self._run.project
        for name in names:
            is_free = name not in self._run.inspector.changed_prd(project)
            target = project.root / name if is_free else self._bench.logs / Path(name).name
            project.disk.write(target, project.disk.read(self._place.project.root / name))
            self._run.warn(f"An agent's edit to {name} is in {project.disk.display_path(target)}.")

    def _take_back_commits(self) -> None:
        run, task = self._run, self._bench.task
        if self._worktree:
            self._worktree.take_back_commits(task.base)
            return
        base = take_back_commits(run.root, task)
        if base.commit != task.base:
            self._bench.update(base=base.commit, start=base.commit)
        if base.obstacle:
            run.stop("blocked", base.obstacle)
            raise GivenBack

    def _fail(self, failed: AttemptFailed) -> bool:
        run, task = self._run, self._bench.task
        is_last = self._failures >= run.limits.attempts
        summary = failed.error.partition("\n")[0]
        with run.lock:
            self._bench.require_as_given()
            kept = self._place.put_aside(task.start, task.id) if is_last else None
            where = f" Its work is kept on {kept}." if kept else ""
            run.books.fail(
                task,
                self._bench.take_spent(),
                failed.error.replace(summary, summary + where, 1),
                failed.checked,
                is_last=is_last,
            )
            if is_last:
                run.underway.drop(task.agent)
                run.result.kept += filter(None, [kept])
                run.count(task.id, has_failed=True)
                self._bench.record_plan(f"Record that {task.id} failed")
        self._bench.tell(
            "failed" if is_last else "retry", f"attempt {self._failures} of {run.limits.attempts}: {summary}{where}"
        )
        return is_last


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
