"""What one change to the PRD does to the work."""

from dataclasses import dataclass, field

from planner.core.backlog.status import COMPLETE
from planner.core.delta.changes import Change
from planner.core.delta.links import LinkedSubtask
from planner.core.draft.subtask_text import target_title
from planner.core.journal.effects import RecordedEffect, WorkOutcome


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
        target = change.new or change.old
        unit = target.unit if target else None
        new_section = change.new.section if change.new else change.home
        old_section = change.old.section if change.old else change.home
        return RecordedEffect(
            kind=change.kind,
            title=target.section.display_title if target else f"“{change.before}” is now “{change.after}”",
            selector=new_section.selector if new_section else None,
            old_selector=old_section.selector if old_section else None,
            requirement=target_title(target) if target and unit else None,
            requirement_id=unit.label if unit and unit.label else None,
            line=max(change.new.line, 1) if change.new else None,
            old_line=max(change.old.line, 1) if change.old else None,
            term=[change.term.old, change.term.new] if change.term else [],
            details=change.details,
            old_text=change.before,
            new_text=change.after,
            reason=self.reason,
            makes_work=self.makes_work,
            decision=self.decision,
            work=[outcome_of(work, outcome) for work, outcome in self.outcomes.items()],
            new_work=[outcome_of(work, "is new") for work in self.new_work],
        )


def outcome_of(work: LinkedSubtask, outcome: str) -> WorkOutcome:
    return WorkOutcome(work.as_mention(), work.status, outcome)
