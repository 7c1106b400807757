"""What decides the order of the work, and who may be given it."""

from typing import NamedTuple

SETUP_PHASE, CLOSING_PHASE = -1, 10_000
LATER_RELEASES = 20_000  # added to the number of a phase that comes after the current release
_NO_PHASE, _USUAL_PRIORITY = 9_999, 2
USER_PRIORITIES = ("high", "normal", "low")
BLOCKED, DEFERRED, PROPOSED = "blocked", "deferred", "proposed"


class Rank(NamedTuple):
    """Where the PRD puts a subtask. Lower comes first."""

    phase: int | None = None
    priority: int | None = None

    @property
    def key(self) -> tuple[int, int]:
        """What it sorts by. What the roadmap does not name comes after all that it names for the current release."""
        phase = _NO_PHASE if self.phase is None else self.phase
        priority = _USUAL_PRIORITY if self.priority is None else self.priority
        return phase, priority


class Handling(NamedTuple):
    """What the PRD and the plan's users have said of when a subtask is done, and by whom."""

    phase: int | None = None
    prd_priority: int | None = None
    priority: str | None = None  # a user's
    is_manual: bool = False
    hold: str | None = None  # blocked, deferred or proposed
    hold_reason: str | None = None
    follows: str | None = None  # for a follow-up, the id of the work whose place in the queue it takes

    @property
    def key(self) -> tuple[int, int, int]:
        """What it sorts by. A user's priority comes before the phase, and replaces the PRD's."""
        if self.priority:
            return USER_PRIORITIES.index(self.priority), *Rank(self.phase).key
        return USER_PRIORITIES.index("normal"), *Rank(self.phase, self.prd_priority).key

    def freed(self) -> "Handling":
        if not self.hold:
            return self
        return self._replace(hold=None, hold_reason=None)


USUAL_HANDLING = Handling()


def hold_in_words(handling: Handling) -> str:
    if handling.hold_reason:
        return f"is {handling.hold}: {handling.hold_reason}"
    return f"is {handling.hold}"


def read_hold(typed: str) -> str | None:
    """The hold that a user means by a status, if any."""
    word = "".join(filter(str.isalpha, typed.lower()))
    return {BLOCKED: BLOCKED, "onhold": BLOCKED, "hold": BLOCKED, DEFERRED: DEFERRED}.get(word)


def answer_command(item_id: str) -> str:
    """What frees blocked work, and gives its next agent the answer."""
    return f'planner mark {item_id} planned --note "your answer"'
