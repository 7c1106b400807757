"""A worktree for one of several agents. It is outside the repository, where no tool of the project's finds it."""

from collections.abc import Sequence
from pathlib import Path

from planner.runner.workplace import Workplace
from planner.store.code import with_changed_files
from planner.store.git import Git
from planner.store.local.log_position import LOG
from planner.store.project import Project
from planner.store.repository import nearest_dot_git


class Worktree(Workplace):
    def __init__(self, main: Project, folder: Path, not_code: Sequence[str]) -> None:
        if not folder.exists():
            Git(main).require("worktree", "add", "-q", "--detach", str(folder), "HEAD")
        super().__init__(Project(folder / main.prefix, nearest_dot_git(folder)), not_code)

    def move_to(self, commit: str) -> None:
        """Ignored files stay, so that `setup` has little to do a second time."""
        self.git.require("checkout", "-q", "--force", "--detach", commit)
        self.git.require("clean", "-ffdq", ":/")
        (self.project.worktree_state / LOG).unlink(missing_ok=True)  # what mattered in it has gone to the main plan

    def take_back_commits(self, base: str) -> None:
        """Leave an agent's own commits as changes, on no branch."""
        self.git.require("update-ref", "--no-deref", "HEAD", base)
        self.git.require("reset", "-q")

    def transplant(self, old: str, new: str, onto: str) -> str:
        """A commit of the files that differ between two others. Each is taken whole, so none can conflict."""
        return self.commit_of(with_changed_files(self.project, onto, old, new), onto, "Work")

    def merge(self, commit: str, onto: str) -> bool:
        """False on a conflict."""
        self.move_to(onto)
        if self.git.run("cherry-pick", "--no-commit", commit).returncode:
            self.git.require("reset", "-q", "--hard")
            return False
        return True
