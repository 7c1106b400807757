"""What must hold before a run begins."""

from collections.abc import Iterator
from contextlib import contextmanager

import locket

from planner.core.first_few import listing
from planner.errors import PlannerError
from planner.runner.other_plans import OtherPlans
from planner.services.audit.faults import find_faults
from planner.services.load.drift import is_session_of
from planner.services.load.item_lookup import open_scope
from planner.services.load.plan import Plan
from planner.store.git import Git
from planner.store.git_index import LOCK, patient_tries
from planner.store.git_process import require_recent_git
from planner.store.junit import report_globs
from planner.store.not_code import input_files
from planner.store.prd import read_prd
from planner.store.project import Project
from planner.store.working_tree import MERGING, WorkingTree


def require_repository(project: Project) -> None:
    commit = 'git add -A && git commit -m "Begin"'
    if not project.repository:
        raise PlannerError(
            "no-repository", "`run` commits each subtask, and this is no git repository.", f"Run: git init && {commit}"
        )
    require_recent_git(project.root)
    if not project.commit:
        raise PlannerError("no-commit", "`run` builds on a commit, and there is none yet.", f"Run: {commit}")
    if Git(project).ask("var", "GIT_COMMITTER_IDENT") is None:
        hint = "Run `git config user.name NAME` and `git config user.email ADDRESS`."
        raise PlannerError("no-identity", "Git does not know who commits here.", hint)


@contextmanager
def only_run(project: Project) -> Iterator[None]:
    """Keeps other runs out of the checkout, whichever plan they are for, as a run commits all code that changed."""
    if not project.repository:
        yield  # no run starts outside git, and a lock would leave a file among the project's
        return
    folder = project.top.worktree_state
    lock = locket.lock_file(folder / "run.lock", timeout=0)
    try:
        with project.disk.failing("write", folder):
            folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
    except locket.LockError:
        hint = "Let it finish, or stop it. `--jobs N` runs several agents at once."
        raise PlannerError("already-running", "Another `planner run` is at work in this checkout.", hint) from None
    try:
        yield
    finally:
        lock.release()


def require_ready(plan: Plan, scope: str | None) -> None:
    project = plan.project
    open_scope(plan, scope)[0].require_writable()
    prd = read_prd(project, project.prd_path())
    if not is_session_of(prd, plan.current):
        hint = "`planner diff` shows how, and `planner start` takes it in."
        raise PlannerError("prd-changed", f"{prd.path} has changed since this session began.", hint)
    root = WorkingTree(project, input_files(project) + OtherPlans(project).files, report_globs(project))
    _require_git_at_rest(root)
    if dirty := list(root.changes()):
        message = f"There are uncommitted changes: {listing(dirty, 5)}."
        raise PlannerError("dirty-tree", message, "Commit or stash them, so that each commit holds one subtask's work.")
    for finding in find_faults(plan):
        if finding.severity == "error" or finding.code in ("work-set-back", "ignored"):
            raise PlannerError(finding.code, finding.message, finding.hint)


def _require_git_at_rest(root: WorkingTree) -> None:
    if root.is_merging:
        raise PlannerError("git-busy", MERGING, "Finish it, or abort it.")
    lock = root.git_folder / LOCK
    if all(lock.exists() for _ in patient_tries()):
        hint = f"Let the git command that holds it finish. If none is running, delete {lock}."
        raise PlannerError("git-busy", "Git's index is locked, so no work could be committed.", hint)
