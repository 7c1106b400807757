"""One attempt at a subtask, as the gates see it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from planner.core.journal.evidence import Review, Tested
from planner.core.journal.proof import Checked
from planner.runner.agent import Turn
from planner.runner.checkout.base import Candidate, Checkout
from planner.runner.job import Job
from planner.runner.reports import TestRun
from planner.store.working_tree import WorkingTree


@dataclass
class Attempt:
    job: Job
    checkout: Checkout
    tick: int  # in the checkout's plan, what comes after this was written during the turn
    turn: Turn
    candidate: Candidate
    git_mistakes: list[str] = field(default_factory=list)  # what the agent did with git that cost it some of its work
    checked: Checked | None = None
    checked_in: WorkingTree | None = None  # the place where its checks decided
    test_run: TestRun | None = None  # and how its tests went there
    tested: Tested | None = None
    lacks_a_test: str | None = None  # in words for the builder; only a reviewer can waive it
    existing: Sequence[str] = ()  # the paths that are said to do what the subtask asks already
    review: Review | None = None

    @property
    def files_in_code(self) -> dict[str, str]:
        """The candidate's files, named from where the checks run."""
        prefix = self.job.run.project.code.prefix
        return {name.removeprefix(prefix): letter for name, letter in self.candidate.files.items()}

    @property
    def has_work(self) -> bool:
        """Whether the agent changed anything, even something that cannot be committed."""
        if self.candidate.refused or self.candidate.hidden:
            return True
        return any(name not in self.job.written_by_checks for name in self.candidate.files)

    @property
    def is_confirmed(self) -> bool:
        return bool(self.review and self.review.confirms)

    @property
    def is_only_claimed(self) -> bool:
        """Whether nothing but the builder's word says that the work is there."""
        return bool(self.existing) and not self.is_confirmed

    @property
    def is_proved(self) -> bool:
        """Whether the checks passed, on work that is all in the commit."""
        if self.candidate.hidden or self.is_only_claimed:
            return False
        return self.checked is not None
