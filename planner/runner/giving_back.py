"""Ending an attempt that came to no verdict: its work goes on a ref, and its subtask is free again."""

from planner.runner.bench import Bench, GivenBack
from planner.runner.clearing import clear_up


def give_back(bench: Bench, ended: GivenBack) -> None:
    run, task = bench.run, bench.task
    with run.lock:
        if task.agent not in run.underway.tasks and task.base:
            return  # it has its verdict
        bench.undo_switch()
        is_on_its_branch = run.is_on_its_branch
        if is_on_its_branch or bench.worktree:
            bench.take_in_nested_repositories()
        kept = clear_up(run.root, bench.worktree, task, run.underway.branch)
        if is_on_its_branch:
            _mend_damage(bench)
        if run.books.holds_attempt(task, is_on_its_branch=is_on_its_branch):
            run.books.undo(task, bench.to_undo)
            run.books.take_back_marks(task)
            run.books.give_back(task, bench.spent, kept, ended.hold)
        else:
            run.books.free(task)
        run.underway.drop(task.agent)
        run.result.kept += filter(None, [kept])
        if ended.hold:
            run.result.held.append(task.id)
            bench.record_plan(f"Put {task.id} on hold")
    where = f"; its work is kept on {kept}" if kept else ""
    bench.tell("held" if ended.hold else "stopped", f"it {ended.outcome}{where}")


def _mend_damage(bench: Bench) -> None:
    run = bench.run
    is_a_persons_edit = bench.worktree and run.inspector.have_settings_changed(run.project)
    if not is_a_persons_edit and (bench.is_damaged or run.inspector.damage(run.project)):
        run.inspector.mend(run.project)
