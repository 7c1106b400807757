"""The ways in which an attempt ends without landing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from planner.core.backlog.order import Handling, hold_in_words
from planner.core.journal.evidence import Review
from planner.core.journal.proof import Checked
from planner.hosts.replies import Reply
from planner.runner.checks import CheckResult


@dataclass(eq=False)
class AttemptFailed(Exception):
    """A gate refused the work. The next attempt is told the error."""

    error: str
    checked: Checked | None = None
    results: Sequence[CheckResult] = ()
    review: Review | None = None


class Interruption(NamedTuple):
    """A turn that trouble with its host has cut off. The next turn carries on the same attempt."""

    agent: str
    reply: Reply


class TryAgain(Exception):
    """The agent gets another turn, which costs no attempt."""

    def __init__(self, reason: str, for_the_agent: str = "", interruption: Interruption | None = None) -> None:
        self.reason, self.for_the_agent, self.interruption = reason, for_the_agent, interruption


class Aborted(Exception):
    """The subtask gets no verdict, and is given back."""

    def __init__(self, hold: Handling | None = None, outcome: str = "is Planned again") -> None:
        self.hold = hold
        self.outcome = hold_in_words(hold) if hold else outcome
        self.uncounted_after: int | None = None  # a tick, after which no attempt counts
