"""A subtask's change, as git has it."""

from typing import NamedTuple

from planner.core.backlog.status import COMPLETE
from planner.core.backlog.tree import Item
from planner.core.changed_tests import changed_tests
from planner.core.guard.gitignore import Patterns
from planner.core.journal.history import ItemHistory
from planner.core.protection import prefix_of_plan
from planner.services.load.plan import LoadedSession
from planner.services.proof.checks import commands_for
from planner.services.proof.provenance import Provenance
from planner.services.review.questions import Change
from planner.store.git import Git
from planner.store.git_trees import Trees
from planner.store.junit import report_globs
from planner.store.not_code import EXCLUDE_SESSIONS
from planner.store.prd import prd_files
from planner.store.project import Project
from planner.store.refused_files import refused_files
from planner.store.working_tree import WorkingTree, is_within

_PLAIN_DIFF = "-p", "--no-color", "--no-ext-diff", "--no-textconv", "--relative", "--find-renames"


class Work(NamedTuple):
    change: Change
    commit: str | None  # the code to judge; None for the working files


def diff_between(project: Project, *commits: str) -> str:
    """The diff between two commits, or of one, without the plans."""
    paths = ".", EXCLUDE_SESSIONS
    output = Git(project.code).ask("diff-tree", "--no-commit-id", "--root", *_PLAIN_DIFF, *commits, "--", *paths)
    return (output or b"").decode(errors="replace")


def working_files_as_a_commit(project: Project) -> str:
    """Makes a commit on no branch, without what a run would refuse to commit."""
    tree = WorkingTree(project, prd_files(project), report_globs(project))
    changes = tree.changes()
    refused = refused_files(tree, changes, Patterns(list(project.settings.allow_files)))
    return tree.trees.commit(tree.snapshot(name for name in changes if not is_within(name, refused)), tree.head)


def work_of(loaded: LoadedSession, item: Item) -> Work:
    """A subtask's commits, if it is finished and has any. Otherwise all that has changed since it was begun."""
    project, history = loaded.plan.project, loaded.ledger.of(item)
    change = Change("", [], lost_tests=history.tested.lost if history.tested else (), existing=history.existing)
    made = Provenance(loaded).of([history], with_unsure=True)
    if item.status == COMPLETE and made.commits:
        change.diff = "".join(diff_between(project, commit) for commit in made.commits)
        change.files, change.changed_tests = made.files, made.changed_tests
        return Work(change, made.commits[-1])
    if project.commit:
        trees, base, now = Trees(project), project.commit, working_files_as_a_commit(project)
        if item.status != COMPLETE:
            base = _commit_at_beginning(trees, history) or base
        files = {name: how for name, how in trees.differing(base, now).items() if prefix_of_plan(name) is None}
        files = {name.removeprefix(project.code.prefix): how for name, how in files.items()}
        change.diff, change.files = diff_between(project, base, now), list(files)
        change.changed_tests = changed_tests(files, commands_for(loaded, item))
    return Work(change, None)


def _commit_at_beginning(trees: Trees, history: ItemHistory) -> str | None:
    """The commit on which the work was begun, if git still has it."""
    commit = history.begun_by.commit if history.begun_by else None
    if commit and trees.has(commit, ""):
        return commit
    return None
