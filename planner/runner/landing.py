"""Making a subtask's checked work one commit on the project's branch. Results land one at a time."""

from planner.core.changed_tests import changed_tests
from planner.core.journal.proof import Checked
from planner.core.listing import listing
from planner.runner.bench import AttemptFailed, Bench, GivenBack
from planner.runner.committing import commit_work
from planner.runner.processes import Stopped
from planner.runner.workplace import CONFLICTS, MERGING
from planner.runner.worktrees import Worktree

_REFRESH = "add", "--refresh", ":/"  # `update-index -q --refresh` would not say that it met a locked index


def land(bench: Bench, result: str, checked: Checked | None) -> bool:
    """False if the work is to be done again from a newer base."""
    run, item_id, parent = bench.run, bench.task.id, bench.task.start
    with run.landing:
        bench.require_its_branch()
        if bench.worktree and (parent := run.root.head) != bench.task.start:
            if not (merged := _merge(bench, bench.worktree, result, parent)):
                return False
            result, checked = merged, bench.check(bench.place)
        bench.tell("step", "committing")
        with run.lock:
            _commit(bench, parent, result, checked)
            run.underway.drop(bench.task.agent)
            run.count(item_id, has_failed=False)
            run.books.tell_remote()
    if not checked:
        run.result.unchecked.append(item_id)
    if tests := changed_tests(run.root.changed_files(parent, result), bench.checks):
        run.warn(f"{item_id} changed tests that were there before: {listing(tests, 8)}.")
    bench.tell("done", "its checks passed" if checked else "unchecked")
    return True


def _merge(bench: Bench, worktree: Worktree, result: str, onto: str) -> str | None:
    bench.tell("step", "merging")
    base, start = bench.task.base, bench.task.start
    if start != base:
        result = worktree.transplant(start, result, onto=base)  # without what only `setup` wrote
    bench.update(pending=result)
    merged = worktree.result(onto) if worktree.merge(result, onto) else None
    if not merged and onto == base:  # nothing has landed, so another try would end the same way
        bench.update(pending=None)
        bench.take_a_base()
        raise AttemptFailed("The agent changed no code. It only took back what `setup` wrote.")
    if not merged:
        bench.run.result.kept.append(branch := worktree.keep(result, bench.task.id, CONFLICTS))
        bench.update(pending=None)
        with bench.run.lock:
            bench.run.books.set_aside_conflict(bench.task, bench.take_spent(), branch)
        bench.tell("retry", f"it conflicts with work that has landed, and is kept on {branch}")
        bench.take_a_base()
        return None
    bench.update(base=onto, start=onto, pending=None)
    if bench.set_up() and (prepared := worktree.result(merged)):
        bench.update(start=worktree.transplant(merged, prepared, onto))
    return merged


def _commit(bench: Bench, parent: str, result: str, checked: Checked | None) -> None:
    run = bench.run
    if run.processes.stop.is_set():
        raise Stopped
    bench.require_its_branch()
    if damage := run.inspector.damage(run.project) if bench.checks and not bench.worktree else []:
        raise bench.stop_for_damage(damage, f"The checks of {bench.task.id} did that")
    bench.require_as_given()
    if bench.worktree:
        _bring_into_root(bench, parent, result)
    head = run.root.head  # a person may have committed during the checks
    try:
        if _commit_once(bench, checked):
            # What is proved must be what is committed, and a hook such as a formatter has changed it.
            run.root.git.require("reset", "-q", head)
            run.books.reopen(bench.task)
            _commit_once(bench, bench.check(run.root))
    except (AttemptFailed, GivenBack):
        if bench.worktree:
            _take_out_of_root(bench, parent, result)
        raise


def _commit_once(bench: Bench, checked: Checked | None) -> bool:
    """Whether a hook rewrote the work."""
    run = bench.run
    run.books.finish(bench.task, bench.take_spent(), checked)
    staged = run.root.stage_work()
    refusal = commit_work(run, bench.task)
    if refusal and run.root.was_mended(staged):  # as the fixers of the pre-commit tool do
        run.root.stage_work()
        refusal = commit_work(run, bench.task)
    if refusal:
        run.books.reopen(bench.task)
        if refusal.is_for_the_files:
            raise AttemptFailed(f"Git refused the commit.\n{refusal.said}")
        run.stop("blocked", f"Git could not commit {bench.task.id}. Mend that, and run again.\n{refusal.said}")
        raise GivenBack
    return run.root.was_rewritten(staged)


def _bring_into_root(bench: Bench, parent: str, result: str) -> None:
    root = bench.run.root
    if root.is_merging:
        bench.run.stop("blocked", f"{bench.task.id} cannot land. {MERGING}")
        raise GivenBack
    if (dirty := root.uncommitted()) or root.head != parent:
        bench.run.stop(
            "blocked", f"{bench.task.id} cannot land: {listing(dirty, 5) or 'the branch'} changed meanwhile."
        )
        raise GivenBack
    bench.update(is_in_root=True)
    root.git.require(*_REFRESH)
    root.git.require("read-tree", "-m", "-u", parent, result)


def _take_out_of_root(bench: Bench, parent: str, result: str) -> None:
    """The worktree still has all of the work. What a person or a hook wrote meanwhile stays, or is kept."""
    run, git = bench.run, bench.run.root.git
    git.require("read-tree", result)
    git.run(*_REFRESH)
    if git.run("read-tree", "-m", "-u", result, parent).returncode and (
        kept := run.root.put_aside(parent, bench.task.id)
    ):
        run.result.kept.append(kept)
        run.warn(
            f"The files of {bench.task.id} were changed while it was being committed. All changes are kept on {kept}."
        )
    bench.update(is_in_root=False)
