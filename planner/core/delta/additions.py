"""New work for what the PRD did not ask for before."""

from dataclasses import replace

from planner.core.backlog.nodes import number
from planner.core.backlog.status import OBSOLETE, PLANNED
from planner.core.delta.changes import ADDED, MODIFIED, Change
from planner.core.delta.effects import Effect
from planner.core.delta.followups import new_phase
from planner.core.delta.links import LinkedSubtask, LinkIndex
from planner.core.delta.workspace import Workspace
from planner.core.draft.citations import states_other_dependencies
from planner.core.draft.dependencies import add_stated_dependencies
from planner.core.draft.feature import DraftFeature
from planner.core.draft.restatements import MAY_REPEAT
from planner.core.draft.similarity import keywords
from planner.core.draft.subtask_text import work_text
from planner.core.journal.links import RETIRE, REVIEW, TextEdit
from planner.core.prd.document import Genre
from planner.core.prd.requirement_ids import canonical_label
from planner.core.prd.targets import Target, with_prose


def added_by(delta: Workspace, change: Change) -> list[Target]:
    """Returns the text that a change adds. A new section comes with each requirement in it that is new too."""
    if change.kind != ADDED or not change.new:
        return []
    if change.new.unit:
        return [change.new]
    new_units = [unit for unit in change.new.section.requirements if unit not in delta.matching.units.backward]
    return [change.new, *(Target(unit.section, unit) for unit in new_units)]


def draft_new_work(delta: Workspace, added: dict[Target, Effect], settled: set[Effect]) -> None:
    """Drafts what was added, and what an edit turned into work. Text that nobody edited makes none."""
    was_work = set(delta.matching.follow(with_prose(list(delta.old_feature_at))))
    added = {target: effect for target, effect in added.items() if effect not in settled}
    edited = {effect.change.new: effect for effect in delta.effects if effect.change.new and effect not in settled}
    edited |= added
    linked = LinkIndex(delta.works)
    for feature in delta.features:
        covering = linked.covering(with_prose(feature.targets))
        new = {target: added[target] for target in feature.targets if target in added}
        causes = []
        if any(work.status != OBSOLETE for work in covering):
            _extend(delta, feature, new, covering)
        elif covering:  # all its work was dropped
            effects = [edited[target] for target in feature.targets if target in edited]
            causes = [effect for effect in effects if _asks_anew(effect.change)]
        elif new:
            causes = list(new.values())
        elif was_work.isdisjoint(feature.targets):
            causes = _edits_around(feature.targets[0], edited)[:1]
        if causes:
            draft_feature(delta, feature, causes)


def _extend(delta: Workspace, feature: DraftFeature, new: dict[Target, Effect], covering: list[LinkedSubtask]) -> None:
    """Takes in more text about a feature that has work. A new requirement never hides in another's subtask."""
    for statement in feature.statements:
        targets = [target for target in statement.own if target in new]
        if statement.own[0] in new and not _only_repeats(statement, feature):
            draft_feature(delta, replace(statement, restatements=[]), [new[target] for target in targets])
            continue
        for target in targets:
            _link_to(target, covering)
            if statement.genre in MAY_REPEAT and not statement.is_leftovers:
                new[target].reason = f"It restates “{feature.title}”, and is linked to that work."
            else:
                delta.updater.edited(new[target], target, TextEdit("", target.text, ""), covering)


def draft_feature(delta: Workspace, feature: DraftFeature, causes: list[Effect]) -> None:
    node = feature.node()
    first, *others = dict.fromkeys(causes)
    work = delta.updater.add(first, LinkedSubtask(node, feature.link(node), feature.targets))
    delta.newly_drafted[work] = feature
    for effect in others:
        effect.new_work.append(work)


def _link_to(target: Target, works: list[LinkedSubtask]) -> None:
    for work in works:
        if not work.is_ordinary or work.targets[0].whole:
            continue
        if target not in work.targets:
            work.targets.append(target)


def add_new_work(delta: Workspace, session_number: str) -> None:
    new_work = delta.updater.new_work
    if not new_work:
        return
    delta.updater.word_new_follow_ups()
    delta.backlog.add(None, number(new_phase(new_work, session_number), delta.backlog.next_id(None)))
    for review in (work for work in new_work if work.kind == REVIEW):
        for work in (work for work in new_work if work.kind == RETIRE):
            delta.backlog.set(delta.backlog.items[work.id], "dependencies", [review.id])


def add_dependencies(delta: Workspace) -> None:
    """Adds the dependencies that the PRD states for new work, and for unstarted work whose text was edited."""
    new = {work.id: feature for work, feature in delta.newly_drafted.items()}
    edited = set()
    for effect in delta.effects:
        unstarted = [work.id for work in effect.outcomes if work.status == PLANNED]
        if unstarted and states_other_dependencies(effect.change.before, effect.change.after):
            edited.update(unstarted)
    if not new and not edited:
        return
    carried = {}
    for work in delta.works:
        _, feature = delta.features_of(work)
        if feature and work.is_ordinary_item:
            carried[work.id] = feature
    add_stated_dependencies(delta.backlog, carried | new, only=edited.union(new))


def _asks_anew(change: Change) -> bool:
    if change.kind in (ADDED, MODIFIED):
        return True
    return change.old is not None and change.old.is_put_off


def _edits_around(target: Target, edited: dict[Target, Effect]) -> list[Effect]:
    """Finds the changes to a text, and to the headings above it, that can make it read as work."""
    headings = [Target(section) for section in (target.section, *target.section.ancestors())]
    renamed = [edited[heading] for heading in headings if heading in edited and _changes_role(edited[heading].change)]
    if target in edited:
        return [edited[target], *renamed]
    return renamed


def _changes_role(change: Change) -> bool:
    if not change.old or not change.new:
        return True
    return change.old.section.role is not change.new.section.role


def _only_repeats(statement: DraftFeature, feature: DraftFeature) -> bool:
    """Whether a statement adds nothing. A line that only resembles a feature, as `Video uploads` does, may be new."""
    others = [other for other in feature.statements if other is not statement]
    if statement.label and canonical_label(statement.label) in {canonical_label(other.label) for other in others}:
        return True
    if statement.genre not in MAY_REPEAT:
        return False
    if statement.is_leftovers or statement.genre is Genre.CRITERIA:
        return True
    words = set(keywords(statement.title))
    new_words = words.difference(*(keywords(work_text(target)) for other in others for target in other.own))
    return not new_words or 3 * len(new_words) < len(words)
