"""A run's commits. The user's hooks run on each, and may refuse it."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from planner.core.protection import PLAN
from planner.runner.processes import Ended
from planner.runner.state import RunState
from planner.store.disk import file_signature, tail_of
from planner.store.git import Git
from planner.store.git_commits import IDENTITY_TRAILER, ITEM_TRAILER, PROJECT_TRAILER
from planner.store.git_index import met_the_lock, patient_tries
from planner.store.git_process import FATAL, NOT_SPARSE
from planner.store.local.run_file import Assignment
from planner.store.working_tree import MERGING, WorkingTree, is_within

_MESSAGE_HINT = "A hook refused the message. The setting `commit_prefix` says what its subject begins with."


class Refusal(NamedTuple):
    said: str
    is_for_the_files: bool  # otherwise no agent can mend it: a hook refused the message, or git could not sign


def commit_work(run: RunState, task: Assignment) -> Refusal | None:
    """Commits the code and the plan, as they are staged."""
    trailers = f"{ITEM_TRAILER}: {task.id}\n{IDENTITY_TRAILER}: {task.identity}"
    if run.project.prefix:
        trailers += f"\n{PROJECT_TRAILER}: {run.project.prefix.rstrip('/')}"
    return _commit(run, f"{' '.join(task.title.split())}\n\n{trailers}", paths=())


def commit_plan(run: RunState, subject: str, also: Sequence[str] = ()) -> str | None:
    """Commits the plan and `also`, and nothing else that is staged. Returns what git said, if it refused."""
    paths = [f":(literal){name}" for name in _with_changes(run.root, [PLAN, *also])]
    if not paths or not run.is_on_its_branch:
        return None
    if run.root.is_merging:
        return MERGING
    Git(run.project).require(*NOT_SPARSE, "add", "--all", "--", *paths)
    staged = os.fsdecode(run.root.git.ask("write-tree") or b"").strip()  # there is none while a file has a conflict
    refusal = _commit(run, subject, paths)
    if refusal and _was_plan_mended(run, staged):
        Git(run.project).require(*NOT_SPARSE, "add", "--all", "--", *paths)
        refusal = _commit(run, subject, paths)
    return refusal.said if refusal else None


def _with_changes(root: WorkingTree, paths: Sequence[str]) -> list[str]:
    """Those of the paths that have a changed file at or under them."""
    changed = root.changes_in(paths)
    return [path for path in paths if any(is_within(name, [root.from_top(path)]) for name in changed)]


def _was_plan_mended(run: RunState, staged: str) -> bool:
    """Whether a hook changed the plan's files, and did the plan no harm by that."""
    if not staged or not was_mended(run.root, staged):
        return False
    return not run.protected.damage(run.project)


def commit_record(run: RunState, subject: str) -> None:
    """Commits the plan between landings. A refusal stops the run."""
    with run.merge_queue, run.lock:
        run.recorder.tell_remote()
        if refusal := commit_plan(run, subject):
            run.stop("blocked", f"Git refused to commit the plan.\n{refusal}")


def was_mended(root: WorkingTree, staged: str) -> bool:
    """Whether a hook that refused this tree changed some of the commit's files, and no others."""
    files = root.trees.differing("HEAD", staged).keys()
    changed = root.trees.differing(staged, root.snapshot(files | root.changes().keys())).keys()
    return bool(changed) and changed <= files


def was_rewritten(root: WorkingTree, staged: str) -> bool:
    """Whether a hook changed the last commit, or its files and no others."""
    if root.trees.differing(staged, "HEAD"):
        return True
    changed = root.changes().keys()
    return bool(changed) and changed <= root.trees.differing("HEAD~", "HEAD").keys()


def _commit(run: RunState, message: str, paths: Sequence[str]) -> Refusal | None:
    folder, repository = run.project.worktree_state, run.project.repository
    run.project.disk.write(
        folder / "commit-message", f"{run.settings.commit_prefix}{message}\n".encode(errors="replace")
    )
    # Git's housekeeping would outlive the commit, and be ended with whatever a hook left running.
    command = ["git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "-q", "--cleanup=whitespace"]
    draft = run.root.git_folder / "COMMIT_EDITMSG"
    earlier_draft, earlier_head = file_signature(draft), run.root.head
    for _ in patient_tries():
        ended = run.processes.run(
            [*command, "-F", str(folder / "commit-message"), "--", *paths],
            run.project.root,
            folder / "commit-output",
            seconds=run.check_seconds,
            environment=repository.environment if repository else {},
            is_stoppable=False,
        )
        if not ended.exit:
            return None
        if ended.timed_out and run.root.head != earlier_head:
            return None  # only a post-commit hook hung
        said = tail_of(folder / "commit-output", 1500)
        if not met_the_lock(ended.exit, said):
            break
    Git(run.project).require("reset", "-q", "--", *paths)
    # Git writes its draft of the message only once the pre-commit hook has passed.
    return _refusal(ended, said, have_files_passed=file_signature(draft) != earlier_draft)


def _refusal(ended: Ended, said: str, *, have_files_passed: bool) -> Refusal:
    if ended.timed_out:
        return Refusal(f"{said}\nIt took longer than `check_minutes`.".strip(), is_for_the_files=not have_files_passed)
    said = said or f"It exited with {ended.exit}."
    if ended.exit == FATAL:
        return Refusal(said, is_for_the_files=False)
    if have_files_passed:
        return Refusal(f"{said}\n{_MESSAGE_HINT}", is_for_the_files=False)
    return Refusal(said, is_for_the_files=True)
