"""A throw-away copy of one commit, in a repository of its own. Nothing that is done there reaches the project."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from planner.store.git import Git
from planner.store.git_process import NOT_SPARSE, run_git
from planner.store.git_trees import Trees
from planner.store.project import Project
from planner.store.repository import nearest_dot_git


@contextmanager
def copy_of(project: Project, commit: str, folder: Path) -> Iterator[Project]:
    """Check a commit out in a folder. The copy borrows the project's objects, so git can show the history there."""
    assert project.repository
    try:
        (folder / project.prefix).mkdir(parents=True)
        with Trees(project).scratch_index(commit) as git:
            git.require(*NOT_SPARSE, "checkout-index", "--all", f"--prefix={folder.as_posix()}/")
            object_format = git.line("rev-parse", "--show-object-format")
        run_git(folder, "init", "-q", "--template=", f"--object-format={object_format}")
        (folder / ".git/objects/info/alternates").write_bytes(os.fsencode(project.repository.common / "objects"))
        with suppress(FileNotFoundError):
            shutil.copy(project.repository.common / "shallow", folder / ".git")
        copy = Project(folder / project.prefix, nearest_dot_git(folder))
        Git(copy).require("update-ref", "--no-deref", "HEAD", commit)
        Git(copy).require("reset", "-q")
        yield copy
    finally:
        shutil.rmtree(folder, ignore_errors=True)
