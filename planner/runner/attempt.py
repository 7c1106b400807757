"""One attempt at a subtask, as the gates see it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from planner.core.journal.evidence import Review, Tested
from planner.core.journal.proof import Checked
from planner.runner.agent import Turn
from planner.runner.checkout.base import Candidate, Checkout
from planner.runner.job import Job


@dataclass
class Attempt:
    job: Job
    checkout: Checkout
    tick: int  # in the checkout's plan, what comes after this was written during the turn
    turn: Turn
    candidate: Candidate
    mishaps: list[str] = field(default_factory=list)  # what the agent did with git that cost it some of its work
    checked: Checked | None = None
    tested: Tested | None = None
    lacks_a_test: str | None = None  # in words for the builder; only a reviewer can waive it
    existing: Sequence[str] = ()  # the paths that are said to do what the subtask asks already
    review: Review | None = None
