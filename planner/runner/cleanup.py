"""Cleaning up after a run that was killed."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from planner.core.first_few import listing
from planner.core.journal.records import RUN, Record
from planner.core.journal.turns import RecordedTurn
from planner.errors import PlannerError
from planner.runner.git_commands import undo_in_root
from planner.runner.kept_work import KeptWork
from planner.runner.other_plans import OtherPlans
from planner.runner.outcomes import Aborted
from planner.runner.personal_files import PersonalFiles
from planner.runner.processes import end_processes
from planner.runner.protected_files import restore_plan
from planner.runner.record import RunRecorder
from planner.runner.worktrees import keep_worktrees_work, open_worktree, remove_worktrees
from planner.services.load.resident import ResidentPlan
from planner.store.git_commits import IDENTITY_TRAILER
from planner.store.hidden_files import HiddenFiles
from planner.store.junit import report_globs
from planner.store.local.run_file import Assignment, RunFile
from planner.store.prd import prd_files
from planner.store.project import Project
from planner.store.settings import Settings, read_settings
from planner.store.working_tree import WorkingTree

_WAY_BACK = "If one was yours, `git checkout REF -- FILE` brings it back."


def clean_up(project: Project, warn: Callable[[str], None]) -> list[str]:
    """Ends a killed run's processes and gives back its subtasks. Returns the refs on which changes were kept."""
    left = RunFile.left_behind(project)
    if not left:
        return []
    end_processes(left.run_id)
    project = _with_usable_settings(project)
    not_code = prd_files(project) + OtherPlans(project).files
    root = WorkingTree(project, not_code, report_globs(project))
    kept_work = KeptWork(project, warn)
    personal_files = PersonalFiles(root, warn)
    personal_files.load()
    if left.tasks:
        personal_files.put_back_or_warn()
    kept = []
    for task in list(left.tasks.values()):
        worktree = None
        if folder := _used_worktree(task):
            worktree = open_worktree(project, folder, not_code, root.reports.globs)
            worktree.remove_links_at_submodules()
            kept_work.copy_hidden(worktree, HiddenFiles(worktree).edited(), task.id)
        if not _has_landed(root, task):
            warn(f"An earlier run was killed during {task.id}.")
            refs = [_keep_work(root, worktree, task, kept_work), _clear_root(root, task, left, kept_work)]
            kept += _give_back(root, task, [ref for ref in refs if ref], warn)
        left.drop(task.agent)
    remove_worktrees(project, left.run_id)
    personal_files.forget()
    left.close()
    return kept


def _used_worktree(task: Assignment) -> Path | None:
    """The task's worktree, if an attempt began in it and it is still there."""
    if not task.folder or not task.base:
        return None
    if not Path(task.folder, ".git").exists():
        return None
    return Path(task.folder)


def _keep_work(root: WorkingTree, worktree: WorkingTree | None, task: Assignment, kept_work: KeptWork) -> str | None:
    """Keeps the work that is not in the project's folder, or not all there."""
    if worktree:
        return keep_worktrees_work(worktree, task, kept_work)
    if task.pending:
        return root.trees.keep(task.pending, task.id)
    return None


def _clear_root(root: WorkingTree, task: Assignment, left: RunFile, kept_work: KeptWork) -> str | None:
    """Takes the task's work out of the project's folder, unless that is on another branch by now."""
    if not task.is_in_root or not task.base:
        return None
    undone = None
    if not task.folder:
        undone = undo_in_root(root, task, left.branch)
    if root.branch != left.branch:
        return None
    ref = kept_work.put_aside(root, root.head, task.id)
    restore_plan(root.project)
    if undone and not ref:
        return undone.conflict
    return ref


def _give_back(root: WorkingTree, task: Assignment, refs: list[str], warn: Callable[[str], None]) -> list[str]:
    recorder = RunRecorder(ResidentPlan(Project(root.project.root, root.project.repository)))
    turn = RecordedTurn(kept=refs[0]) if refs else None
    with suppress(PlannerError):
        recorder.take_back_marks(task)
        recorder.take_back_verdicts(task)
        recorder.give_back(task, Record(RUN, turn=turn), Aborted())
    for ref in refs:
        files = listing(list(root.trees.differing(f"{ref}~", ref)), 5)
        warn(f"The changes to {files} have been taken out, and are kept on {ref}. {_WAY_BACK}")
    return refs


def _has_landed(root: WorkingTree, task: Assignment) -> bool:
    if not task.base:
        return False
    trailer = f"--grep={IDENTITY_TRAILER}: {task.identity}"
    return bool(root.git.ask("rev-list", "-F", trailer, f"{task.base}..HEAD"))


def _with_usable_settings(project: Project) -> Project:
    """The project, with the default settings if the agent has spoiled its own. They are put back later."""
    project = Project(project.root, project.repository)
    try:
        read_settings(project.root, project.folders_above)
    except PlannerError:
        project.settings = Settings()
    return project
