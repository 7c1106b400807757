"""The diff of work that a run kept on a ref, because it did not land."""

from functools import cached_property
from typing import NamedTuple

from planner.core.prd.memo import remembered
from planner.services.results.attempts import AttemptView
from planner.services.review.changes import diff_between
from planner.store.git import Git
from planner.store.git_trees import CONFLICTS, KEPT
from planner.store.project import Project
from planner.web.excerpts import Excerpt, beginning_of

_LINES_SHOWN = 200


class KeptDiff(NamedTuple):
    ref: str
    diff: Excerpt | None  # None if this clone does not have the ref


class KeptDiffs:
    def __init__(self, project: Project) -> None:
        self._project = project

    def latest_of(self, attempts: list[AttemptView]) -> KeptDiff | None:
        refs = [attempt.kept for attempt in attempts if attempt.kept]
        if not refs:
            return None
        commit = self._commits.get(refs[-1].removeprefix("refs/heads/"))
        if not commit:
            return KeptDiff(refs[-1], None)
        diff = remembered(self._project.parse_memo, ("kept diff", commit), lambda: self._diff_of(commit))
        return KeptDiff(refs[-1], diff)

    def _diff_of(self, commit: str) -> Excerpt:
        return beginning_of(diff_between(self._project, commit), _LINES_SHOWN)

    @cached_property
    def _commits(self) -> dict[str, str]:
        """Anyone may have written the journal, so its names are looked up here, and never given to git."""
        listed = Git(self._project).lines("for-each-ref", "--format=%(refname) %(objectname)", KEPT, CONFLICTS)
        return {name.removeprefix("refs/heads/"): commit for name, commit in map(str.split, listed)}
