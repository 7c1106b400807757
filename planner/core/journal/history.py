"""What the journal says of one item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from planner.core.backlog.changes import Placement
from planner.core.backlog.order import BLOCKED, USUAL_HANDLING, Handling
from planner.core.backlog.status import CLOSED, COMPLETE, FAILED, IMPLEMENTING, IN_PROGRESS, read_status
from planner.core.backlog.tree import Item
from planner.core.journal.evidence import Tested
from planner.core.journal.links import NO_LINK, PrdLink
from planner.core.journal.proof import PROVED, UNCHECKED, CheckChange
from planner.core.journal.records import ATTEMPT, MERGE, RUN, START, HandlingChange, Record

_CARRYING_OPS = (MERGE, START, "reconcile", "restore")  # their changes were first made elsewhere


class Question(NamedTuple):
    """Work is blocked with a note, and freed with another."""

    asked: tuple[str, ...]  # several, if it was asked anew before any answer came
    answered_by: Record | None = None


@dataclass(eq=False, slots=True)
class ItemHistory:
    """The ledger fills this in as it replays the records."""

    id: str
    title: str
    identities: list[str]  # its own first, then those of other branches' items that became one with it
    earlier_titles: tuple[str, ...] = ()
    introduced_by: str = ""  # a record's id
    introduced_in: str = ""  # a session's key
    first_text: str | None = None  # its scope or description, if a record added it
    last_text: str | None = None
    added_under: str = ""  # its parent's title, if a record added it
    parent: "ItemHistory | None" = None  # likewise
    status: str = ""  # as stored
    present: bool = False
    removed_by: Record | None = None
    removed_as: Placement | None = None
    lost: Record | None = None  # the outside edit that dropped it, until that is restored or accepted
    set_back: Record | None = None  # the outside edit that reopened it, likewise
    link: PrdLink = NO_LINK
    user_handling: Handling = USUAL_HANDLING  # the PRD's part is in the link
    hold_reasons: Sequence[str] = ()  # all that it has had
    questions: Sequence[Question] = ()  # oldest first
    touched: bool = False
    started: str | None = None
    finished: str | None = None
    step: str | None = None
    attempts: int = 0
    error: str | None = None
    tokens: int = 0
    cost: float = 0
    failures: int = 0  # of `run`'s attempts, since a run last failed it or landed it
    checks: Mapping[str, bool] | None = None  # each command, and whether a person has accepted it
    proof: str = UNCHECKED
    proof_trees: Sequence[str] = ()
    passed_by: Sequence[Record] = ()  # those in which its checks passed, since its status last changed
    tested: Tested | None = None  # like the next two, only of the work as it was last finished or tried
    reviewed_by: Record | None = None
    existing: Sequence[str] = ()
    begun_by: Record | None = None
    finished_by: Record | None = None
    item: Item | None = None  # the item that it is now, if the backlog still has it
    became: "ItemHistory | None" = None

    @property
    def identity(self) -> str:
        return self.identities[0]

    @property
    def handling(self) -> Handling:
        return self.link.applied_to(self.user_handling)

    def note_handling(self, change: HandlingChange, record: Record) -> None:
        self.touched = True
        if change.hold and change.reason:
            self.hold_reasons = [*self.hold_reasons, change.reason]
        if change.hold == BLOCKED and change.reason:
            self._note_question(change.reason)
        elif change.hold == "" and record.note:
            self._note_answer(record)
        if change.priority is not None:
            self.user_handling = self.user_handling._replace(priority=change.priority)
        if change.manual is not None:
            self.user_handling = self.user_handling._replace(is_manual=change.manual)
        if change.hold is not None:
            self.user_handling = self.user_handling._replace(hold=change.hold or None, hold_reason=change.reason)

    def _note_question(self, text: str) -> None:
        """Adds a question, but only once: a run records its agent's question a second time."""
        if not self.questions or self.questions[-1].answered_by:
            self.questions = [*self.questions, Question((text,))]
        elif text not in self.questions[-1].asked:
            self.questions = [*self.questions[:-1], Question((*self.questions[-1].asked, text))]

    def _note_answer(self, record: Record) -> None:
        """A note that ends the work, and does not free it, is no answer."""
        if read_status(self.status) in (*CLOSED, FAILED):
            return
        if self.questions and not self.questions[-1].answered_by:
            self.questions = [*self.questions[:-1], self.questions[-1]._replace(answered_by=record)]

    def note_check(self, change: CheckChange) -> None:
        self.touched = True
        checks = dict(self.checks or {})
        if change.is_removed:
            checks.pop(change.command, None)
        elif not checks.get(change.command):
            checks[change.command] = change.is_accepted
            if change.is_accepted and self.proof == PROVED:
                self.proof = UNCHECKED  # the new check has not run
        self.checks = checks

    def note_status(self, before: str, after: str, record: Record) -> None:
        if after in IN_PROGRESS and not self.started:
            self.started, self.begun_by = record.time, record
        if _starts_an_attempt(before, after) and not self._is_attempt_counted(record):
            self.attempts += 1
        if self._restarts_the_failures(before, after, record):
            self.failures = 0
        self.finished = record.time if after == COMPLETE else None
        if after == COMPLETE:
            if self.finished_by and record.op in _CARRYING_OPS:
                return  # the work was finished on another branch, and keeps the evidence from there
            self.finished_by = record
        self.proof = UNCHECKED  # until this record, or a later one, says otherwise
        self.passed_by = ()
        self.tested, self.reviewed_by, self.existing = None, None, ()

    def _is_attempt_counted(self, record: Record) -> bool:
        """A run counts its own attempts, and another branch's were counted by that branch's records."""
        if record.op in _CARRYING_OPS:
            return self.attempts > 0
        return record.op in (ATTEMPT, RUN)

    def _restarts_the_failures(self, before: str, after: str, record: Record) -> bool:
        """A run marks work Complete before it commits, and takes that back itself if the commit is refused."""
        if record.op == RUN:
            return after == FAILED
        if not self.finished_by:
            return False
        return before == COMPLETE and self.finished_by.op == RUN

    def note_details(self, record: Record) -> None:
        """Takes in what a record that names the item says of it: its cost, its error, its evidence and so on."""
        self.touched = True
        if record.op == "reset":
            self.started = self.finished = self.step = self.error = None
            self.cost = self.attempts = self.tokens = self.failures = 0
        if record.op == ATTEMPT:
            self.attempts += 1
        is_failed_attempt = record.op == RUN and record.error
        if is_failed_attempt and read_status(self.status) != FAILED:
            self.failures += 1
        self.note_evidence(record)
        self.existing = record.existing or self.existing
        self.cost += record.cost or 0
        self.step = record.step or self.step
        self.error = record.error or self.error
        self.tokens += record.tokens or 0

    def note_evidence(self, record: Record) -> None:
        self.tested = record.tested or self.tested
        if record.review:
            self.reviewed_by = record

    def merge_in(self, other: "ItemHistory") -> None:
        """Takes over the history of another branch's item, which has become one with this."""
        other.became = self
        self.identities += other.identities
        self.tokens += other.tokens
        self.cost += other.cost
        self.checks = {**(other.checks or {}), **(self.checks or {})}
        self.attempts += other.attempts
        self.hold_reasons = [*self.hold_reasons, *other.hold_reasons]
        self.questions = [*other.questions, *self.questions]
        self.step = self.step or other.step
        self.error = self.error or other.error
        if self.user_handling == USUAL_HANDLING:
            self.user_handling = other.user_handling
        other.cost = other.tokens = other.attempts = 0


def _starts_an_attempt(before: str, after: str) -> bool:
    """Work that ends without having been marked Implementing was attempted too."""
    if after == IMPLEMENTING:
        return True
    return after in (COMPLETE, FAILED) and before != IMPLEMENTING
