"""Keeping a person's stash out of an agent's work."""

from planner.core.first_few import listing
from planner.runner.job import Job
from planner.store.git_stashes import Stash, conflicted_stashes, stashed_files, untracked_in
from planner.store.working_tree import WorkingTree


def half_applied_stashes(job: Job, tree: WorkingTree) -> list[Stash]:
    """The stashes whose pop failed, which leaves a stash listed and some of it in the files."""
    stashes = list(job.run.personal_files.stashes)
    if not stashes:
        return []
    conflicted = conflicted_stashes(tree.git, stashes)
    return [stash for stash in stashes if stash in conflicted or _has_untracked_files_of(job, tree, stash)]


def _has_untracked_files_of(job: Job, tree: WorkingTree, stash: Stash) -> bool:
    """Whether the stash's untracked files are there, which git writes even when it refuses the rest."""
    names = untracked_in(tree.git, stash)
    if not all((tree.top / name).is_file() for name in names):
        return False
    # An empty file may be anyone's.
    written = [name for name in names if (tree.top / name).stat().st_size and not tree.trees.has(job.task.base, name)]
    if not written:
        return False
    return tree.trees.differing(f"{stash.commit}^3", tree.snapshot(written)).keys().isdisjoint(written)


def take_out_stashes(job: Job, tree: WorkingTree, stashes: list[Stash]) -> list[str]:
    """Puts back each file that these stashes change. Returns those that held other changes as well."""
    mixed = []
    for stash in stashes:
        holders = stashed_files(tree.git, stash)
        names = holders.keys() & tree.changes().keys()
        if names:
            job.run.warn(f"A person's stash changes {listing(sorted(names), 5)}, so that was taken out of the work.")
        work = tree.snapshot(names)
        differing = {holder: tree.trees.differing(holder, work) for holder in set(holders.values())}
        if also_edited := [name for name in names if name in differing[holders[name]]]:
            job.note_kept(tree.trees.keep(tree.trees.commit(work, tree.head), job.task.id))
            mixed += also_edited
        tree.write_files(job.task.start, names)
    return sorted(mixed)
