"""One attempt at a subtask, as the gates see it."""

from dataclasses import dataclass, field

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
