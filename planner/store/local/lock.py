"""One lock for each project, shared by its worktrees. The system frees it if its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from planner.errors import PlannerError
from planner.store.project import Project

LOCK_SECONDS = 30


@contextmanager
def locked(project: Project) -> Iterator[None]:
    import locket  # filelock does the same, and takes a fifth of a mark's time to import

    lock = locket.lock_file(project.local / "lock", timeout=LOCK_SECONDS, retry_period=0.02)
    with project.disk.failing("write", project.local):
        project.local.mkdir(parents=True, exist_ok=True)
        if not project.repository and not (project.local / ".gitignore").exists():
            (project.local / ".gitignore").write_text("*\n")
        try:
            lock.acquire()
        except locket.LockError:
            held = project.disk.display_path(project.local / "lock")
            message = f"Another planner has held {held} for over {LOCK_SECONDS} s."
            raise PlannerError(
                "lock-timeout", message, "Let it finish, or stop it. Do not delete the lock file."
            ) from None
    try:
        _take_over_state_from_before_git(project)
        yield
    finally:
        lock.release()


def _take_over_state_from_before_git(project: Project) -> None:
    """Copy the log and the checkpoints to where the local state is kept once `git init` has been run."""
    if not project.repository:
        return
    before = Project(project.root, None).worktree_state
    if before.is_dir() and not (project.worktree_state / "log").exists():
        import shutil

        with suppress(OSError):
            shutil.copytree(before, project.worktree_state, ignore=shutil.ignore_patterns("cache"), dirs_exist_ok=True)
