"""A lapse of proof: the change that was proved is no longer in the code."""

from collections.abc import Iterable
from typing import NamedTuple

from planner.core.hashes import fingerprint
from planner.core.journal.records import Record

AMENDED, REVERTED = "amended", "reverted"


class Lapse(NamedTuple):
    cause: str
    commits: list[str]  # the one that was amended, or those that revert the work
    token: str  # the same after a rebase, and another after a further amend or revert
    is_planned: bool = False  # the work's own retirement or follow-up did it

    @property
    def in_words(self) -> str:
        commits = ", ".join(name[:10] for name in self.commits)
        if self.cause == AMENDED:
            return f"its commit, now {commits}, was amended to another change"
        return f"its change was reverted by {commits}"

    def cure_among(self, passes: Iterable[Record]) -> Record | None:
        """Finds the first pass of the checks that saw this lapse."""
        for record in passes:
            if record.checked and self.token in record.checked.lapses:
                return record
        return None


def lapse_token(finish: Record, cause: str, changes: Iterable[str]) -> str:
    """Names a lapse. `changes` are the fingerprints of the commits that caused it."""
    return fingerprint(" ".join([finish.id, cause, *sorted(changes)]))
