"""A project's code as a git tree: all that git would commit, tracked or not. The user's index is never touched."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from planner.core.protection import ANY_SESSION, PLAN, REPORT
from planner.store.git import Git
from planner.store.git_process import run_git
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
    """Without any plan. Nothing is written to the repository, which a sandbox may keep read-only."""
    project = project if project.repository else project.code
    with TemporaryDirectory() as scratch:
        if project.repository:
            objects = {
                "GIT_OBJECT_DIRECTORY": scratch,
                "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(project.repository.common / "objects"),
            }
        else:
            run_git(Path(scratch), "init", "--bare")
            place = {"GIT_DIR": scratch, "GIT_WORK_TREE": str(project.root)}
            project, objects = Project(project.root, Repository(project.root, Path(scratch), Path(scratch), place)), {}
        with _all_staged(project, **objects) as git:
            not_code = PLAN, f":(top,glob){ANY_SESSION}/**", f":(top,glob)**/{REPORT}"
            git.require("rm", "-r", "-q", "--cached", "--force", "--ignore-unmatch", "--", *not_code)
            yield git


def snapshot(project: Project, base: str, leaving_out: Sequence[str]) -> str:
    """The working files, but with these paths as they are in `base`."""
    with _all_staged(project) as git:
        git.require("--literal-pathspecs", "reset", "-q", base, "--", *leaving_out)
        return git.line("write-tree")


def with_changed_files(project: Project, base: str, old: str, new: str) -> str:
    """The tree of `base`, with each file that differs between the other two as it is in `new`."""
    with TemporaryDirectory() as scratch:
        git = Git(project.top, GIT_INDEX_FILE=str(Path(scratch, "index")))
        fields = git.require("diff-tree", "-r", "-z", "--no-renames", old, new).split(b"\0")
        entries = []
        for change, path in zip(fields[::2], fields[1::2], strict=False):
            _, mode, _, blob, _ = change.split()
            entries.append(b"%s %s\t%s\0" % (mode, blob, path))
        git.require("read-tree", base)
        git.require("update-index", "-z", "--index-info", stdin=b"".join(entries))
        return git.line("write-tree")


@contextmanager
def _all_staged(project: Project, **environment: str) -> Iterator[Git]:
    with TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        with suppress(FileNotFoundError):
            if project.repository:
                shutil.copy2(project.repository.own / "index", index)  # so that unchanged files are not read
        git = Git(project, GIT_INDEX_FILE=str(index), **environment)
        if git.run("add", "--all", ":/").returncode:  # as it does for a nested repository that has no commit
            nested = [
                name for name in git.names("ls-files", "-z", "--others", "--exclude-standard", ":/") if name[-1] == "/"
            ]
            git.require("add", "--all", ":/", *(f":(exclude,literal){name}" for name in nested))
        yield git
