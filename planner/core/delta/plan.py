"""Planning a delta: what an edited PRD means for a backlog. Nothing that is passed in is changed."""

from dataclasses import dataclass, replace

from planner.core.backlog.changes import BacklogChange, Placement
from planner.core.backlog.status import OBSOLETE
from planner.core.backlog.tree import Backlog
from planner.core.delta.additions import add_dependencies, add_new_work, added_by, draft_new_work
from planner.core.delta.carried_work import rewrite_carried_work
from planner.core.delta.changes import Comparison
from planner.core.delta.decisions import follow_decisions, is_about_questions
from planner.core.delta.edits import reason_to_dismiss, update_work
from planner.core.delta.effects import Effect
from planner.core.delta.links import LinkedSubtask, PendingEdit
from planner.core.delta.removals import follow_links, guard_against_mass_loss
from planner.core.delta.returned_requirements import find_returns
from planner.core.delta.statuses import take_statuses
from planner.core.delta.triage import FORCED, NO_TRIAGE, SKIPPED, Triage
from planner.core.delta.workspace import Workspace
from planner.core.journal.apply import apply_changes
from planner.core.prd.targets import Target

_SKIPPED = "It was skipped: the built work is taken to match the new text."


@dataclass(frozen=True)
class DeltaPlan:
    changes: list[BacklogChange]  # what `apply` does to the backlog
    effects: list[Effect]
    carried: list[LinkedSubtask]  # the earlier work, linked to the new PRD
    new_work: list[LinkedSubtask]
    unknown: list[LinkedSubtask]  # the earlier work that has no link, and so may or may not be affected
    warnings: list[str]
    stated: list[Target]  # the text that a draft of the new PRD would plan

    @property
    def new_phases(self) -> list[str]:
        return [change.item.id for change in self.changes if isinstance(change, Placement) and not change.parent]

    @property
    def own_work(self) -> list[LinkedSubtask]:
        """The subtasks of the backlog once the plan is applied."""
        return [work for work in (*self.carried, *self.new_work) if not work.inherited]

    @property
    def untouched(self) -> list[LinkedSubtask]:
        touched = {work for effect in self.effects for work in effect.outcomes}.union(self.unknown)
        return [work for work in self.carried if not work.inherited and work not in touched]

    def apply(self, backlog: Backlog) -> None:
        apply_changes(backlog, self.changes)


def plan_delta(
    backlog: Backlog,
    works: list[LinkedSubtask],
    comparison: Comparison,
    session_number: str,
    *,
    reopen: bool = False,
    triage: Triage = NO_TRIAGE,
) -> DeltaPlan:
    scratch = backlog.copy()
    delta = Workspace(scratch, [_copied(work, scratch) for work in works], comparison, reopen)
    settled = _dismiss(delta, triage)  # the effects that need nothing more
    unknown = [work for work in delta.works if work.is_unlinked and work.status != OBSOLETE]
    added = _follow_the_text(delta)
    settled |= take_statuses(delta)
    draft_new_work(delta, added, settled)
    _update_existing_work(delta, [effect for effect in delta.effects if effect not in settled])
    warnings = guard_against_mass_loss(delta)
    rewrite_carried_work(delta)
    add_new_work(delta, session_number)
    add_dependencies(delta)
    return DeltaPlan(
        changes=delta.backlog.unsaved,
        effects=delta.effects,
        carried=delta.works,
        new_work=delta.updater.new_work,
        unknown=unknown,
        warnings=warnings,
        stated=list(delta.feature_at),
    )


def _copied(work: LinkedSubtask, backlog: Backlog) -> LinkedSubtask:
    pending = [PendingEdit(entry.target, entry.edit) for entry in work.pending]
    copy = replace(work, targets=list(work.targets), pending=pending)
    if work.item:
        copy.item = backlog.items[work.id]
        copy.node = copy.item.node
    return copy


def _dismiss(delta: Workspace, triage: Triage) -> set[Effect]:
    """Records what a person decided, and returns the effects that were skipped or are only editorial."""
    dismissed = set()
    for effect, decision in zip(delta.effects, triage.decisions(len(delta.effects)), strict=True):
        effect.decision = decision
        if decision == SKIPPED:
            effect.reason = _SKIPPED
            dismissed.add(effect)
        elif decision == FORCED:
            continue
        elif reason := reason_to_dismiss(delta, effect.change):
            effect.reason = reason
            dismissed.add(effect)
    return dismissed


def _follow_the_text(delta: Workspace) -> dict[Target, Effect]:
    """Links the work to the new PRD, also where a requirement has come back. Returns the text that is new."""
    added = {target: effect for effect in delta.effects for target in added_by(delta, effect.change)}
    returns = find_returns(delta.works, list(added))
    for work in delta.works:
        follow_links(delta, work)
    new = {}
    for target, effect in added.items():
        if target in returns and delta.updater.returned(effect, target, returns[target]):
            continue
        new[target] = effect
    return new


def _update_existing_work(delta: Workspace, effects: list[Effect]) -> None:
    on_questions = []
    for effect in effects:
        if is_about_questions(delta, effect):
            on_questions.append(effect)
        else:
            update_work(delta, effect)
    follow_decisions(delta, on_questions)
