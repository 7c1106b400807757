"""What one change to the PRD does to the work."""

from dataclasses import dataclass, field

from planner.core.backlog.status import COMPLETE
from planner.core.delta.changes import Change
from planner.core.delta.links import LinkedSubtask
from planner.core.draft.subtask_text import target_title
from planner.core.journal.effects import RecordedEffect, WorkOutcome
from planner.core.prd.document import Section
from planner.core.prd.targets import Target


@dataclass(eq=False)
class Effect:
    change: Change
    outcomes: dict[LinkedSubtask, str] = field(default_factory=dict)  # the work it affects, and what becomes of each
    new_work: list[LinkedSubtask] = field(default_factory=list)
    reason: str = ""  # why there is work, or none
    decision: str | None = None  # a person's: skipped or forced
    changes_open_work: bool = False

    @property
    def makes_work(self) -> bool:
        return self.changes_open_work or any(work.status != COMPLETE for work in self.new_work)

    def recorded(self) -> RecordedEffect:
        change = self.change
        title = f"“{change.before}” is now “{change.after}”"
        requirement = requirement_id = None
        if target := change.target:
            title = target.section.display_title
            if target.unit:
                requirement, requirement_id = target_title(target), target.unit.label or None
        selector, line = _place_of(change.new, change.home)
        old_selector, old_line = _place_of(change.old, change.home)
        term = [change.term.old, change.term.new] if change.term else []
        return RecordedEffect(
            kind=change.kind,
            title=title,
            selector=selector,
            old_selector=old_selector,
            requirement=requirement,
            requirement_id=requirement_id,
            line=line,
            old_line=old_line,
            term=term,
            details=change.details,
            old_text=change.before,
            new_text=change.after,
            reason=self.reason,
            makes_work=self.makes_work,
            decision=self.decision,
            work=[outcome_of(work, outcome) for work, outcome in self.outcomes.items()],
            new_work=[outcome_of(work, "is new") for work in self.new_work],
        )


def _place_of(side: Target | None, home: Section | None) -> tuple[str | None, int | None]:
    """Returns the selector and the line of one side of a change. Where the text is absent, `home` is its section."""
    if side:
        return side.section.selector, max(side.line, 1)
    if home:
        return home.selector, None
    return None, None


def outcome_of(work: LinkedSubtask, outcome: str) -> WorkOutcome:
    return WorkOutcome(work.as_mention(), work.status, outcome)
