"""What the journal says of one item."""

from dataclasses import dataclass

from planner.core.backlog.status import CLOSED, COMPLETE, FAILED, IMPLEMENTING, IN_PROGRESS
from planner.core.backlog.tree import Item
from planner.core.journal.links import NO_LINK, PrdLink
from planner.core.journal.records import Record


@dataclass(eq=False, slots=True)
class ItemHistory:
    id: str
    title: str
    identities: list[str]  # its own first, then those of other branches' items that became one with it
    earlier_titles: tuple[str, ...] = ()
    introduced_by: str = ""  # a record's id
    introduced_in: str = ""  # a session's key
    first_text: str | None = None  # its scope or description, if a record added it
    status: str = ""  # as stored
    present: bool = False
    lost: Record | None = None  # the outside edit that dropped it, until that is restored or accepted
    set_back: Record | None = None  # the outside edit that reopened it, likewise
    link: PrdLink = NO_LINK
    touched: bool = False
    started: str | None = None
    finished: str | None = None
    step: str | None = None
    attempts: int = 0
    error: str | None = None
    tokens: int = 0
    item: Item | None = None  # the item that it is now, if the backlog still has it
    became: "ItemHistory | None" = None

    @property
    def identity(self) -> str:
        return self.identities[0]

    def note_status(self, before: str, after: str, time: str) -> None:
        if after in IN_PROGRESS and not self.started:
            self.started = time
        if starts_an_attempt(before, after):
            self.attempts += 1
        self.finished = time if after == COMPLETE else None

    def note_remarks(self, record: Record) -> None:
        self.touched = True
        if record.op == "reset":
            self.started = self.finished = self.step = self.error = None
            self.attempts = self.tokens = 0
        self.step = record.step or self.step
        self.error = record.error or self.error
        self.tokens += record.tokens or 0

    def absorb(self, other: "ItemHistory") -> None:
        other.became = self
        self.identities += other.identities
        self.tokens += other.tokens
        self.attempts += other.attempts
        self.step = self.step or other.step
        self.error = self.error or other.error
        other.tokens = other.attempts = 0


def starts_an_attempt(before: str, after: str) -> bool:
    """Work that ends without having been marked Implementing was attempted too."""
    if after == IMPLEMENTING:
        return True
    return after in (COMPLETE, FAILED) and before != IMPLEMENTING


def is_setback(before: str, after: str) -> bool:
    return before == COMPLETE and after not in CLOSED
