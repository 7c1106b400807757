"""The project's own folder, in which a single agent works."""

from planner.core.first_few import listing
from planner.core.journal.records import Record
from planner.runner.checkout.base import Candidate, Checkout
from planner.runner.git_commands import Undone, undo_in_root
from planner.runner.job import Job
from planner.runner.protected_files import restore_plan
from planner.store.working_tree import WorkingTree, is_within


class ProjectFolder(Checkout):
    def __init__(self, job: Job) -> None:
        super().__init__(job, job.run.root, job.run.hidden_in_root)

    def prepare(self) -> None:
        if not self.job.task.base:
            self._spare_ignored_files()
            self.job.update(is_in_root=True, tick=self.job.first_tick)
        self.job.update(base=self.tree.head, start=self.tree.head)

    def _undo(self) -> Undone | None:
        undone = undo_in_root(self.tree, self.job.task, self.run.file.branch)
        if undone and undone.base != self.job.task.base:
            self.job.update(base=undone.base, start=undone.base)
        return undone

    def put_aside(self) -> str | None:
        if self.job.task.pending:  # some of the work could not be put back
            self.job.note_kept(self.tree.trees.keep(self.job.task.pending, self.job.task.id))
        if not self.job.task.base:
            return None  # it never began
        if not self.undo_git_commands():
            return None  # a person has the folder on another branch
        return self.run.kept_work.put_aside(self.tree, self.job.task.start, self.job.task.id)

    def damage(self) -> list[str]:
        damage = super().damage()
        if damage and self._was_only_reset():
            restore_plan(self.run.project)  # the records that no commit had yet come back from the local log
            return super().damage()
        return damage

    def _was_only_reset(self) -> bool:
        """Whether the plan, the PRD and the settings are as committed, as `git reset --hard` leaves them."""
        if self.run.protected.have_settings_changed(self.run.project):
            return False
        changed = {name for name, letters in self.tree.status().items() if letters != "??"}
        return not any(is_within(name, self.tree.not_code) for name in changed)

    def take_in_records(self, records: list[Record]) -> None:
        if others := self.run.recorder.take_back_marks(self.job.task):
            self.run.warn(f"The agent's marks on {listing(others)} prove nothing, and were taken back.")
        if self.run.recorder.take_back_verdicts(self.job.task):
            self.run.warn(f"Verdicts that were given during the turn for {self.job.task.id} were taken back.")

    def disown_records(self, records: list[Record]) -> None:
        self.run.recorder.undo(self.job.task, records)

    def for_checks(self, candidate: Candidate) -> WorkingTree:
        return self.tree

    def bring_in(self, candidate: Candidate) -> list[str]:
        return list(candidate.files)

    def close(self) -> None:
        self._hidden.remember()
