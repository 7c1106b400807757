"""Work follows the PRD when that marks its requirement done, puts it off or takes it up again."""

from planner.core.backlog.status import COMPLETE, OBSOLETE, PLANNED
from planner.core.delta.effects import Effect
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.substance import tokens
from planner.core.delta.workspace import Workspace, is_put_off
from planner.core.draft.feature import DraftFeature
from planner.core.journal.links import TextEdit
from planner.core.prd.targets import Target, with_prose


def take_statuses(delta: Workspace) -> set[Effect]:
    """Returns the effects that need nothing more."""
    causes = {effect.change.new: effect for effect in delta.effects if effect.change.new}
    settled = set()
    for work in delta.works:
        if not work.item or not work.targets or work.kind:
            continue
        old, new = delta.entries_of(work)
        first = work.targets[0]
        places = [*work.targets, *(Target(section) for section in (first.section, *first.section.ancestors()))]
        effect = next(filter(None, map(causes.get, places)), None)
        if not effect:
            continue
        if new and work.link.put_off:
            _take_up(delta, effect, work)
            if effect.change.new == first:
                settled.add(effect)
        elif old and not new and is_put_off(first):
            _put_off(delta, effect, work)
        elif old and new and work.is_open and _is_newly_done(old, new, work):
            delta.updater.set_status(work, COMPLETE)
            effect.outcomes[work] = "is Complete, as the PRD marks it done"
    return settled


def _is_newly_done(old: DraftFeature, new: DraftFeature, work: LinkedSubtask) -> bool:
    builds_only_this = set(work.targets) <= set(with_prose(new.targets))
    return bool(new.tags.is_done) and not old.tags.is_done and builds_only_this


def _put_off(delta: Workspace, effect: Effect, work: LinkedSubtask) -> None:
    if work.status in (PLANNED, COMPLETE):
        work.link = work.link._replace(put_off=delta.old_targets[work][0].text)
    if work.status == PLANNED:
        delta.updater.set_status(work, OBSOLETE)
        effect.outcomes[work] = "is Obsolete, as the PRD puts it off"


def _take_up(delta: Workspace, effect: Effect, work: LinkedSubtask) -> None:
    """Finished work gets a follow-up only if the text is not the one that it was built on."""
    built_on, target = work.link.put_off, work.targets[0]
    work.link = work.link._replace(put_off="")
    effect.reason = "The PRD no longer puts it off."
    if work.status == OBSOLETE:
        delta.updater.set_status(work, PLANNED)
        effect.outcomes[work], effect.changes_open_work = "is Planned again", True
    elif tokens(built_on) != tokens(target.text):
        delta.updater.edited(effect, target, TextEdit(built_on, target.text, ""), [work])
