"""A worktree for one of several agents. Its work goes into the project's folder to be checked and to land."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from planner.core.file_kinds import is_manifest
from planner.core.first_few import listing
from planner.core.journal.records import Record
from planner.runner.baseline import check_root
from planner.runner.checkout.base import Candidate, Checkout
from planner.runner.git_commands import Undone, undo_in_worktree
from planner.runner.job import Job
from planner.runner.marks import find_item
from planner.runner.outcomes import AttemptFailed, TryAgain
from planner.runner.personal_files import possibly_personal
from planner.runner.worktrees import keep_worktrees_work, open_worktree, remove_worktree, worktrees_folder
from planner.services.load.plan import Plan
from planner.store.disk import tail_of
from planner.store.git_trees import CONFLICTS
from planner.store.hidden_files import HiddenFiles, hidden_in_tracked_paths
from planner.store.local.log_position import LOG
from planner.store.refused_files import refused_files
from planner.store.working_tree import MERGING, WorkingTree, is_within


class Worktree(Checkout):
    def __init__(self, job: Job, number: int) -> None:
        run_id = job.run.processes.run_id
        folder = worktrees_folder(run_id) / f"{run_id}-{number}"
        job.update(folder=str(folder))
        tree = open_worktree(job.run.project, folder, job.run.protected.not_code, job.run.root.reports.globs)
        super().__init__(job, tree, HiddenFiles(tree))
        self._held = ExitStack()
        self._brought: list[str] = []  # the files of its work, while they are in the project's folder
        self._merged = ""  # and their tree

    def prepare(self) -> None:
        if not self.job.task.base:
            self._hidden.account_for_all()
            self._move_to(self.run.root.head, None)
            self._spare_ignored_files()
        elif self.job.task.base != self.run.root.head:
            self._catch_up(self.candidate())

    def _catch_up(self, candidate: Candidate) -> None:
        head = self.run.root.head
        if self.job.task.base != head:
            self._move_to(head, self.tree.trees.commit(self._merge(candidate, head), head))

    def _merge(self, candidate: Candidate, onto: str) -> str:
        job = self.job
        if candidate.base == onto:
            return candidate.commit
        job.tell("step", "merging")
        if merged := self.tree.trees.merged(candidate.base, onto, candidate.commit):
            return merged
        branch = self.tree.trees.keep(candidate.commit, job.task.id, CONFLICTS)
        job.note_kept(branch)
        with self.run.lock:
            self.run.recorder.set_aside_conflict(job.task, job.take_record(branch), branch)
        self._move_to(onto, None)
        raise TryAgain(f"it conflicts with work that has landed, and is kept on {branch}")

    def _move_to(self, base: str, work: str | None) -> None:
        """Checks out `base`, with the changes of `work` on it. Ignored files stay, which leaves `setup` less to do."""
        tree, job = self.tree, self.job
        job.update(start="", pending=work)
        self._make_way_for(base)
        tree.git.require("checkout", "-q", "--force", "--detach", base)
        if work:  # the agent's files that are in no candidate stay with it
            tree.git.require("clean", "-ffdq", "--", *(f":(literal){name}" for name in tree.not_code))
        else:
            tree.git.require("clean", "-ffdq", *(f"--exclude=/{file.name}" for file in self._hidden.edited()))
        (tree.project.worktree_state / LOG).unlink(missing_ok=True)  # what mattered in it has gone to the main plan
        self.run.protected.trust(tree.project)
        files = tree.trees.differing(base, work) if work else {}
        tree.write_files(work or base, files)
        start = base
        if self.run.settings.setup:
            self._set_up()
            changes = tree.changes()
            left_out = files.keys() | refused_files(tree, changes, self._allowed).keys()
            written = tree.snapshot(name for name in changes if not is_within(name, left_out))
            start = tree.trees.commit(written, base, "What setup wrote")
        job.update(base=base, start=start, pending=None)

    def _make_way_for(self, base: str) -> None:
        """Saves and removes the hidden edits to files that `base` changes, which git would refuse to check out."""
        tree = self.tree
        if not self.job.task.base:
            return
        incoming = tree.trees.differing("HEAD", base)
        if hidden := [file for file in self._hidden.edited() if file.name in incoming]:
            self.run.kept_work.copy_hidden(tree, hidden, self.job.task.id)
            tree.git.require("update-index", "--force-remove", "--", *(file.name for file in hidden))
            for file in hidden:
                (tree.top / file.name).unlink()

    def _set_up(self) -> None:
        run, log = self.run, self.job.logs / "setup.log"
        self.job.tell("step", "setup")
        with self._hidden.accounting_for_writes():
            ended = run.processes.run(run.settings.setup, self.tree.project.code.root, log, seconds=run.check_seconds)
        if ended.exit:
            reason = f"The setup command `{run.settings.setup}` failed in a worktree:\n{tail_of(log, 600)}"
            raise run.abort("blocked", reason)

    def _undo(self) -> Undone:
        return undo_in_worktree(self.tree, self.job.task)

    def candidate(self) -> Candidate:
        if self.job.task.is_in_root:
            hidden = self._hidden.edited() + self.run.hidden_in_root.edited()  # which an earlier run may have left
            return self._candidate_in(self.run.root, self.run.root.head, hidden)
        return super().candidate()

    def damage(self) -> list[str]:
        if self.run.protected.have_settings_changed(self.run.project):
            raise self.run.abort("blocked", "planner's settings have changed. Look at them, and run again.")
        return super().damage() or self.run.protected.damage(self.run.project)

    def mend_plan(self) -> None:
        if not self.run.protected.have_settings_changed(self.run.project):  # which a person did
            super().mend_plan()

    def take_in_records(self, records: list[Record]) -> None:
        if records:
            in_worktree, _ = find_item(Plan(self.tree.project), self.job.task)
            self.run.recorder.take_over(self.job.task, in_worktree, records)
        project = self.run.project
        for name in self.run.protected.changed_prd(self.tree.project):  # that is for a person to judge
            target = project.root / name
            if name in self.run.protected.changed_prd(project):
                target = self.job.logs / Path(name).name
            project.disk.write(target, project.disk.read(self.tree.project.root / name))
            self.run.warn(f"An agent's edit to {name} is in {project.disk.display_path(target)}.")

    @contextmanager
    def attempt(self) -> Iterator[None]:
        with self._held:
            yield

    def leave_queue(self) -> None:
        self._held.close()

    def for_checks(self, candidate: Candidate) -> WorkingTree:
        run = self.run
        if self.job.task.is_in_root:
            return run.root
        self._join_queue()
        if manifests := [name for name in candidate.files if is_manifest(name)]:
            run.warn_once(f"{self.job.task.id} changes {listing(manifests, 3)}, so its checks run in its worktree.")
        elif self._do_checks_pass_in_root():
            self._write_into_root(candidate)
            return run.root
        else:
            run.warn_once("The checks fail in the project's folder without new work, so they run in the worktrees.")
        self._catch_up(candidate)
        return self.tree

    def _do_checks_pass_in_root(self) -> bool:
        if self.run.do_checks_pass_in_root is None:
            self.job.tell("step", "checks")
            check_root(self.run)
            self._require_root_at_rest()  # a person has had time to use it
        return bool(self.run.do_checks_pass_in_root)

    def _join_queue(self) -> None:
        self._held.enter_context(self.run.merge_queue)
        self._require_root_at_rest()

    def _require_root_at_rest(self) -> None:
        run = self.run
        with run.lock:
            run.require_its_branch()
            if run.root.is_merging:
                raise run.abort("blocked", f"{self.job.task.id} cannot land. {MERGING}")
            run.require_clean_root()

    def bring_in(self, candidate: Candidate) -> list[str]:
        if self.job.task.is_in_root:
            return list(candidate.files)
        self._join_queue()
        return self._write_into_root(candidate)

    def _write_into_root(self, candidate: Candidate) -> list[str]:
        run, root = self.run, self.run.root
        self._merged = self._merge(candidate, root.head)
        files = root.trees.differing(root.head, self._merged)
        if candidate.files and not files:
            self._move_to(root.head, None)
            raise TryAgain("the same changes have landed meanwhile")
        with run.lock:
            root.spared.update(root.ignored())
            if in_the_way := _in_the_way(root, files) or run.personal_files.files_within(files):
                raise AttemptFailed(
                    f"Landing would replace {listing(in_the_way, 5)} in the project's folder, which git does not "
                    "track there. Leave that out of the work."
                )
            self.job.update(is_in_root=True)
            self._brought = list(files)
            self._held.callback(self._take_out)
            root.write_files(self._merged, files)
            if missing := sorted(files.keys() - root.changes().keys()):
                reason = (
                    f"{listing(missing, 5)} cannot be brought from a worktree. Run {self.job.task.id} without --jobs."
                )
                raise run.abort("blocked", reason)
        return list(files)

    @contextmanager
    def checking(self) -> Iterator[None]:
        if not self.job.task.is_in_root:
            with super().checking():
                yield
            return
        with self.run.hidden_in_root.accounting_for_writes():
            yield
        for name, is_new in self.run.root.changes().items():
            if self._is_ours(name):
                continue
            if not is_new:
                raise self.run.abort("blocked", f"Something else has changed {name}. Commit or stash that.")
            self.run.root.spared.add(name)

    def _is_ours(self, name: str) -> bool:
        """Whether a change in the project's folder comes from the work or its checks. Any other may be a person's."""
        return name in self._brought or not possibly_personal(self.run.root, [name], self.run.check_outputs)

    def _take_out(self) -> None:
        """Takes the work out of the project's folder. What a person or a hook wrote meanwhile stays, or is kept."""
        run, root, job = self.run, self.run.root, self.job
        with run.lock:
            if job.has_verdict:
                return
            now = root.snapshot(self._brought)
            if not root.trees.differing(self._merged, now).keys().isdisjoint(self._brought):
                kept = root.trees.keep(root.trees.commit(now, root.head), job.task.id)
                job.note_kept(kept)
                run.warn(
                    f"The files of {job.task.id} were changed while it was landing. The changes are kept on {kept}."
                )
            root.write_files("HEAD", self._brought)
            root.write_files("HEAD", [name for name in root.changes() if self._is_ours(name)])
            job.update(is_in_root=False)

    def put_aside(self) -> str | None:
        return keep_worktrees_work(self.tree, self.job.task, self.run.kept_work)

    def close(self) -> None:
        """Removes the worktree if it has edits that no commit holds, which the next subtask must not meet."""
        if hidden := self._hidden.edited():
            self.run.kept_work.copy_hidden(self.tree, hidden, self.job.task.id)
            remove_worktree(self.run.project, self.tree.top)


def _in_the_way(root: WorkingTree, files: dict[str, str]) -> list[str]:
    """What no commit holds, and would be written over or deleted by these changes."""
    found = [file.name for file in hidden_in_tracked_paths(root) if file.name in files]
    for name, letter in files.items():
        if letter == "T" and _is_checked_out_submodule(root.top / name):
            found.append(name)
        elif letter == "A":
            found += _in_the_way_of_new_file(root, name, files)
    return sorted(set(found))


def _is_checked_out_submodule(path: Path) -> bool:
    return (path / ".git").exists() and not path.is_symlink()


def _in_the_way_of_new_file(root: WorkingTree, name: str, files: dict[str, str]) -> list[str]:
    nearest = name
    while nearest and not os.path.lexists(root.top / nearest):
        nearest = os.path.dirname(nearest)
    is_folder = os.path.isdir(root.top / nearest) and not os.path.islink(root.top / nearest)
    if is_folder and nearest == name:
        return root.git.names("ls-files", "-z", "--others", "--directory", "--", f":(literal){name}")
    if is_folder or files.get(nearest) == "D":
        return []
    return [nearest]
