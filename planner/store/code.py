"""A project's code as a git tree: all that git would commit, tracked or not. The user's index is never touched."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from planner.store.git import Git
from planner.store.git_process import NOT_SPARSE, run_git
from planner.store.junit import ReportFiles
from planner.store.not_code import ALL_OUTPUT, EXCLUDE_SESSIONS
from planner.store.project import Project
from planner.store.repository import Repository


class Code(NamedTuple):
    tree: str
    files: set[str]  # each with its mode and the hash of its content


def code_tree(project: Project) -> str:
    with _code_staged(project) as git:
        return git.line("write-tree")


def read_code(project: Project) -> Code:
    with _code_staged(project) as git:
        return Code(git.line("write-tree"), set(git.names("ls-files", "-z", "--stage", ":/")))


@contextmanager
def _code_staged(project: Project) -> Iterator[Git]:
    """Stages all but the plans and test reports in a scratch index. A sandbox may keep the repository read-only."""
    reports = ReportFiles.of(project)
    if not project.repository:
        project = project.code
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        place = {"GIT_INDEX_FILE": str(scratch / "index")}
        if project.repository:
            with suppress(FileNotFoundError):
                shutil.copy2(project.repository.own / "index", scratch)  # so that unchanged files are not read
            # In git's variable for alternates, a colon would split the path.
            (scratch / "info").mkdir()
            (scratch / "info" / "alternates").write_bytes(os.fsencode(project.repository.common / "objects"))
            place["GIT_OBJECT_DIRECTORY"] = folder
        else:
            run_git(scratch, "init", "--bare")
            found_by = {"GIT_DIR": folder, "GIT_WORK_TREE": str(project.root)}
            project = Project(project.root, Repository(project.root, scratch, scratch, found_by))
        git = Git(project, **place)
        not_code = *ALL_OUTPUT, *_untracked_reports(git, reports)
        _add_all(git)
        git.require(*NOT_SPARSE, "rm", "-r", "-q", "--cached", "--force", "--ignore-unmatch", "--", *not_code)
        yield git


def _untracked_reports(git: Git, reports: ReportFiles) -> list[str]:
    """The pathspecs of the reports that git would add."""
    if not reports.globs:
        return []
    names = git.untracked("--full-name", ":/")
    return [f":(top,literal){name}" for name in names if reports.matches(name)]


def _add_all(git: Git) -> None:
    add = *NOT_SPARSE, "add", "--all", ":/", EXCLUDE_SESSIONS  # a large plan is slow to read
    if git.run(*add).returncode:  # as it does for a nested repository that has no commit
        untracked = git.untracked(":/")
        nested = [f":(exclude,literal){name}" for name in untracked if name.endswith("/")]
        git.require(*add, *nested)
