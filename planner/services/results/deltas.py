"""The changes to a PRD and the work that they affect, as results give them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from planner.core.backlog.status import COMPLETE
from planner.core.backlog.tree import Backlog
from planner.core.delta.changes import CHANGE_KINDS, MODIFIED
from planner.core.delta.effects import outcome_of
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.worddiff import Segment, marked, word_diff
from planner.core.journal.effects import RecordedEffect, WorkOutcome


@dataclass
class WorkView:
    id: str
    title: str
    status: str
    outcome: str


@dataclass
class ChangeView:
    kind: str
    title: str
    selector: str | None
    old_selector: str | None
    requirement: str | None  # the requirement inside the section, if the change is to one alone
    requirement_id: str | None
    line: int | None
    old_line: int | None
    term: list[str] | None
    details: list[str]
    old_text: str
    new_text: str
    diff: str
    segments: list[Segment]
    affects: list[str]
    work: list[WorkView]
    new_work: list[WorkView]
    reason: str
    number: int = 0  # as `start --skip` and `--work` take it
    makes_work: bool = False
    decision: str | None = None  # a person's: skipped or forced
    files: list[str] = field(default_factory=list)  # the code that its finished work made
    tests: list[str] = field(default_factory=list)  # and the tests that it brought


def view_effects(effects: Iterable[RecordedEffect], backlog: Backlog | None = None) -> list[ChangeView]:
    return [view_effect(effect, backlog, number) for number, effect in enumerate(effects, 1)]


def view_effect(effect: RecordedEffect, backlog: Backlog | None = None, number: int = 0) -> ChangeView:
    """`backlog` is the one whose work was affected, for its ids."""
    segments = word_diff(effect.old_text, effect.new_text) if effect.kind == MODIFIED else []
    work = [view_outcome(outcome, backlog) for outcome in effect.work]
    return ChangeView(
        kind=effect.kind,
        title=effect.title,
        selector=effect.selector,
        old_selector=effect.old_selector,
        requirement=effect.requirement,
        requirement_id=effect.requirement_id,
        line=effect.line,
        old_line=effect.old_line,
        term=effect.term or None,
        details=effect.details,
        old_text=effect.old_text,
        new_text=effect.new_text,
        diff=marked(segments),
        segments=segments,
        affects=[entry.id for entry in work],
        work=work,
        new_work=[view_outcome(outcome) for outcome in effect.new_work],
        reason=effect.reason,
        number=number,
        makes_work=effect.makes_work or any(work.status != COMPLETE for work in effect.new_work),
        decision=effect.decision,
    )


def view_outcome(outcome: WorkOutcome, backlog: Backlog | None = None) -> WorkView:
    full_id = backlog.full_id(outcome.item.id) if backlog else outcome.item.id
    return WorkView(full_id, outcome.item.title, outcome.status, outcome.outcome)


def view_work(work: LinkedSubtask, outcome: str, backlog: Backlog | None = None) -> WorkView:
    return view_outcome(outcome_of(work, outcome), backlog)


def count_kinds(changes: Iterable[ChangeView | RecordedEffect]) -> dict[str, int]:
    counts = Counter(change.kind for change in changes)
    return {kind: counts[kind] for kind in CHANGE_KINDS if counts[kind]}
