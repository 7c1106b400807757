"""Work follows the PRD when that marks its requirement done, puts it off or takes it up again."""

from planner.core.backlog.status import COMPLETE, OBSOLETE, PLANNED
from planner.core.delta.effects import Effect
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.substance import tokens
from planner.core.delta.workspace import Workspace
from planner.core.draft.feature import DraftFeature
from planner.core.journal.links import TextEdit
from planner.core.prd.targets import Target, with_prose


def take_statuses(delta: Workspace) -> set[Effect]:
    """Gives work the status that the PRD now states for it. Returns the effects that need nothing more."""
    causes = {effect.change.new: effect for effect in delta.effects if effect.change.new}
    settled = set()
    for work in delta.works:
        if not work.is_ordinary_item or not work.targets:
            continue
        effect = _cause_for(work, causes)
        if not effect:
            continue
        old, new = delta.features_of(work)
        if new and work.link.put_off:
            _take_up(delta, effect, work)
            if effect.change.new == work.targets[0]:
                settled.add(effect)
        elif not old:
            continue
        elif not new and work.targets[0].is_put_off:
            _put_off(delta, effect, work)
        elif new and _is_newly_done(old, new, work):
            delta.updater.set_status(work, COMPLETE)
            effect.outcomes[work] = "is Complete, as the PRD marks it done"
    return settled


def _cause_for(work: LinkedSubtask, causes: dict[Target, Effect]) -> Effect | None:
    """Finds the change to a subtask's text, or else to the nearest heading above that."""
    section = work.targets[0].section
    for place in (*work.targets, Target(section), *map(Target, section.ancestors())):
        if place in causes:
            return causes[place]
    return None


def _is_newly_done(old: DraftFeature, new: DraftFeature, work: LinkedSubtask) -> bool:
    if old.tags.is_done or not new.tags.is_done:
        return False
    builds_only_this = set(work.targets) <= set(with_prose(new.targets))
    return work.is_open and builds_only_this


def _put_off(delta: Workspace, effect: Effect, work: LinkedSubtask) -> None:
    if work.status in (PLANNED, COMPLETE):
        work.link = work.link._replace(put_off=delta.old_targets[work][0].text)
    if work.status == PLANNED:
        delta.updater.set_status(work, OBSOLETE)
        effect.outcomes[work] = "is Obsolete, as the PRD puts it off"


def _take_up(delta: Workspace, effect: Effect, work: LinkedSubtask) -> None:
    """Revives work that was put off. If it is finished, it gets a follow-up only for text that has changed since."""
    built_on, target = work.link.put_off, work.targets[0]
    work.link = work.link._replace(put_off="")
    effect.reason = "The PRD no longer puts it off."
    if work.status == OBSOLETE:
        delta.updater.set_status(work, PLANNED)
        effect.outcomes[work], effect.changes_open_work = "is Planned again", True
    elif tokens(built_on) != tokens(target.text):
        delta.updater.edited(effect, target, TextEdit(built_on, target.text, ""), [work])
