"""What every checkout does, and the candidate that it gives."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from planner.core.first_few import listing
from planner.core.guard.gitignore import Patterns
from planner.core.journal.records import Record
from planner.runner.git_commands import Undone
from planner.runner.job import Job
from planner.store.hidden_files import HiddenFile, HiddenFiles
from planner.store.refused_files import is_allowed, refused_files
from planner.store.working_tree import WorkingTree, is_within


class Candidate(NamedTuple):
    base: str
    commit: str  # on no branch
    files: dict[str, str]  # those that it changes, each with git's letter
    refused: dict[str, str]  # what was left out of it, and why
    hidden: list[HiddenFile]  # edits that no commit can hold


class Checkout(ABC):
    def __init__(self, job: Job, tree: WorkingTree, hidden: HiddenFiles) -> None:
        self.job, self.run, self.tree, self._hidden = job, job.run, tree, hidden
        self.hidden_files_told = hidden.told
        self._allowed = Patterns(list(job.run.settings.allow_files))

    @abstractmethod
    def prepare(self) -> None:
        """Makes it ready for a turn: at the branch's newest commit, with the work of the earlier attempts."""

    @abstractmethod
    def _undo(self) -> Undone | None: ...

    @abstractmethod
    def put_aside(self) -> str | None:
        """Takes the work out, and returns the ref on which it is kept."""

    @abstractmethod
    def take_in_records(self, records: list[Record]) -> None:
        """Makes the project's plan hold what the agent may say in it, and no more."""

    @abstractmethod
    def for_checks(self, candidate: Candidate) -> WorkingTree:
        """Puts the work where its checks decide, and returns that place."""

    @abstractmethod
    def bring_in(self, candidate: Candidate) -> list[str]:
        """Makes the work uncommitted changes in the project's folder, and returns their names."""

    @abstractmethod
    def close(self) -> None:
        """Ends its use for this subtask."""

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Encloses one attempt, and lets go at its end of whatever that took hold of."""
        yield

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Encloses a run of the checks, so that what they write is not taken for the agent's."""
        with self._hidden.accounting_for_writes():
            yield

    def damage(self) -> list[str]:
        return self.run.protected.damage(self.tree.project)

    def mend_plan(self) -> None:
        if self.job.is_damaged or self.run.protected.damage(self.run.project):
            self.run.protected.mend()

    def leave_queue(self) -> None:  # noqa: B027
        """Lets other work land during a slow gate."""

    def disown_records(self, records: list[Record]) -> None:  # noqa: B027
        """Keeps records that the agent may not make out of the project's plan."""

    def undo_git_commands(self) -> Undone | None:
        """Leaves the agent's work as uncommitted changes to the base, wherever it has moved HEAD."""
        undone = self._undo()
        if undone:
            self.job.note_kept(undone.conflict)
        return undone

    def candidate(self) -> Candidate:
        """Makes a commit of the work as it stands."""
        return self._candidate_in(self.tree, self.job.task.start, self._hidden.edited())

    def _candidate_in(self, tree: WorkingTree, start: str, hidden: list[HiddenFile]) -> Candidate:
        """Commits the changes since `start`, which is HEAD or a commit on it with what `setup` wrote."""
        hidden = [file for file in hidden if not is_allowed(tree, file.name, self._allowed)]
        tree.not_code.update(file.submodule for file in hidden if file.submodule)
        if tree.spared:
            self._warn_of_exposed_files(tree)
        changes = tree.changes()
        if any(name.endswith("/") for name in changes):
            self.run.kept_work.flatten_repositories(tree, self.job.task.id)
            changes = tree.changes()
        refused = refused_files(tree, changes, self._allowed)
        work = tree.snapshot(name for name in changes if not is_within(name, refused))
        if start != tree.head:
            work = tree.trees.with_files_of(tree.head, work, tree.trees.differing(start, work))
        base = tree.head
        return Candidate(base, tree.trees.commit(work, base), tree.trees.differing(base, work), refused, hidden)

    def _warn_of_exposed_files(self, tree: WorkingTree) -> None:
        if exposed := tree.exposed():
            self.run.warn_once(f"Git does not ignore {listing(exposed, 5)}, which is no agent's. No commit takes it.")

    def _spare_ignored_files(self) -> None:
        """Notes the ignored files, so that none is committed or cleared away if an agent rewrites .gitignore."""
        if new := set(self.tree.ignored()) - self.tree.spared:
            self.tree.spared.update(new.difference(file.name for file in self._hidden.edited()))
