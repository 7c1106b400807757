"""Questions to a project's repository."""

import os
from collections.abc import Iterable
from subprocess import CompletedProcess

from planner.errors import PlannerError
from planner.store.disk import text_or_empty
from planner.store.git_index import met_the_lock, patient_tries
from planner.store.git_process import SECONDS, run_git
from planner.store.project import Project


class Git:
    """A project's repository. Paths are from the project's root. Outside git, every question has the empty answer."""

    def __init__(self, project: Project, **environment: str) -> None:
        self._project, self._environment = project, environment

    def run(self, *arguments: str, stdin: bytes = b"", seconds: float = SECONDS) -> "CompletedProcess[bytes]":
        """Run git, whatever comes of it. It is tried again for a while if the index is locked."""
        place = self._environment
        if self._project.repository:
            place = {**self._project.repository.environment, **place}
        for _ in patient_tries():
            done = run_git(self._project.root, *arguments, place=place, stdin=stdin, seconds=seconds)
            if not met_the_lock(done.returncode, os.fsdecode(done.stderr)):
                break
        return done

    def ask(self, *arguments: str, stdin: bytes = b"") -> bytes | None:
        """The output of a command, or None if it fails."""
        if not self._project.repository:
            return None
        try:
            done = self.run(*arguments, stdin=stdin)
        except PlannerError:
            return None
        return None if done.returncode else done.stdout

    def require(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """The output of a command that must not fail."""
        if not self._project.repository:
            raise PlannerError(
                "no-repository", f"{self._project.root} is not in a git repository.", "Run `git init` first."
            )
        done = self.run(*arguments, stdin=stdin)
        if done.returncode:
            command = next(word for word in arguments if not word.startswith("-") and "=" not in word)
            message = f"`git {command}` failed: {os.fsdecode(done.stderr).strip()}"
            raise PlannerError("git-failed", message, "Mend that, and try again.")
        return done.stdout

    def line(self, *arguments: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.require(*arguments, stdin=stdin)).strip()

    def line_or_empty(self, *arguments: str) -> str:
        return os.fsdecode(self.ask(*arguments) or b"").strip()

    def lines(self, *arguments: str) -> list[str]:
        return os.fsdecode(self.ask(*arguments) or b"").splitlines()

    def names(self, *arguments: str) -> list[str]:
        """The output of a command that was given -z."""
        return split_names(self.ask(*arguments) or b"")

    def file(self, revision: str, path: str) -> bytes | None:
        """A file's content at a revision, where "" is the index, and ":2" a stage of a conflict."""
        return self.ask("cat-file", "blob", f"{revision}:./{path}")

    def files_at(self, revision: str, folder: str) -> list[str]:
        return self.names("ls-tree", "-r", "-z", "--name-only", revision, "--", folder)

    def commits_touching(self, path: str, *filters: str) -> list[str]:
        """The last commits that changed a file, on any branch, stash or reflog; newest first."""
        return self.line_or_empty("log", "--all", "--reflog", "--format=%H", "-n", "40", *filters, "--", path).split()

    def shallow_boundary(self) -> set[str]:
        """The commits whose parents a shallow clone lacks."""
        repository = self._project.repository
        if not repository:
            return set()
        return set(text_or_empty(repository.common / "shallow").split())

    def uncommitted(self) -> list[str]:
        """Files that differ from HEAD, or are not tracked."""
        changed = self.names("diff", "--name-only", "--relative", "--no-renames", "-z", "HEAD")
        return changed + self.untracked()

    def untracked(self, *arguments: str) -> list[str]:
        """Files that are neither tracked nor ignored."""
        return self.names("ls-files", "-z", "--others", "--exclude-standard", *arguments)

    def tracked_or_new(self, *arguments: str) -> list[str]:
        """Files that are tracked, or that `git add` would take."""
        return self.names("ls-files", "-z", "--cached", "--others", "--exclude-standard", *arguments)

    def ignored(self, paths: list[str]) -> list[str]:
        return split_names(self.ask("check-ignore", "--no-index", "-z", "--stdin", stdin=join_names(paths)) or b"")


def split_names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def letters_by_name(output: bytes) -> dict[str, str]:
    """Read the output of `--name-status -z`: each file, with git's letter for what happened to it."""
    words = split_names(output)
    return dict(zip(words[1::2], words[::2], strict=True))


def join_names(names: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)
