"""New work for what the PRD did not ask for before."""

from dataclasses import replace

from planner.core.backlog.nodes import number
from planner.core.backlog.status import OBSOLETE, PLANNED
from planner.core.delta.changes import ADDED, MODIFIED, Change
from planner.core.delta.effects import Effect
from planner.core.delta.followups import new_phase
from planner.core.delta.links import LinkedSubtask, LinkIndex
from planner.core.delta.workspace import Workspace, is_put_off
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
    if change.kind != ADDED or not change.new:
        return []
    inside = () if change.new.unit else change.new.section.requirements
    new_units = [unit for unit in inside if unit not in delta.matching.units.backward]
    return [change.new, *(Target(unit.section, unit) for unit in new_units)]


def draft_new_work(delta: Workspace, added: dict[Target, Effect], dismissed: set[Effect]) -> None:
    """Draft what was added, and what an edit turned into work. Text that nobody edited makes none."""
    was_work = set(delta.matching.follow(with_prose(list(delta.old_drafts))))
    edited = {
        effect.change.new: effect for effect in delta.effects if effect.change.new and effect not in dismissed
    } | added
    linked = LinkIndex(delta.works)
    for entry in delta.entries:
        covering = linked.covering(with_prose(entry.targets))
        new = [target for target in entry.targets if target in added]
        if covering and all(work.status == OBSOLETE for work in covering):
            if causes := [
                edited[target] for target in entry.targets if target in edited and _asks_anew(edited[target])
            ]:
                draft_entry(delta, entry, causes)
            continue
        if covering and not new:
            continue
        if covering:
            _extend(delta, entry, {target: added[target] for target in new}, covering)
        elif new or was_work.isdisjoint(entry.targets):
            causes = [added[target] for target in new] or _edits_around(entry.targets[0], edited)[:1]
            if causes:
                draft_entry(delta, entry, causes)


def _extend(delta: Workspace, entry: DraftFeature, new: dict[Target, Effect], covering: list[LinkedSubtask]) -> None:
    """More text about a feature that has work. A new requirement never hides in another's subtask."""
    for part in (entry, *entry.restatements):
        targets = [target for target in part.own if target in new]
        if part.own[0] in new and not _has_same_id(part, entry) and not _says_nothing_new(part, entry):
            draft_entry(delta, replace(part, restatements=[]), [new[target] for target in targets])
            continue
        for target in targets:
            _link_to(target, covering)
            if part.genre in MAY_REPEAT and not part.is_leftovers:
                new[target].reason = f"It restates “{entry.title}”, and is linked to that work."
            else:
                delta.updater.edited(new[target], target, TextEdit("", target.text, ""), covering)


def draft_entry(delta: Workspace, entry: DraftFeature, causes: list[Effect]) -> None:
    node = entry.node()
    first, *others = dict.fromkeys(causes)
    work = delta.updater.add(first, LinkedSubtask(node, entry.link(node), entry.targets))
    delta.drafted_from[work] = entry
    for effect in others:
        effect.new_work.append(work)


def _link_to(target: Target, works: list[LinkedSubtask]) -> None:
    for work in works:
        if not work.kind and not work.targets[0].whole and target not in work.targets:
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
    """Those that the PRD states for new work, and for unstarted work whose text was edited."""
    drafted = {work.id: entry for work, entry in delta.drafted_from.items()}
    edited = {
        work.id
        for effect in delta.effects
        for work in effect.outcomes
        if work.status == PLANNED and states_other_dependencies(effect.change.before, effect.change.after)
    }
    if not drafted and not edited:
        return
    carried = {
        work.id: delta.drafts[work.targets[0]]
        for work in delta.works
        if work.item and not work.kind and work.targets and work.targets[0] in delta.drafts
    }
    add_stated_dependencies(delta.backlog, carried | drafted, only=edited.union(drafted))


def _asks_anew(effect: Effect) -> bool:
    change = effect.change
    return change.kind in (ADDED, MODIFIED) or (change.old is not None and is_put_off(change.old))


def _edits_around(target: Target, edited: dict[Target, Effect]) -> list[Effect]:
    """The changes to a text, and to the headings above it, that can make it read as work."""
    headings = [Target(section) for section in (target.section, *target.section.ancestors())]
    renamed = [
        edited[heading] for heading in headings if heading in edited and _changes_heading(edited[heading].change)
    ]
    return [edited[target], *renamed] if target in edited else renamed


def _changes_heading(change: Change) -> bool:
    return not change.old or not change.new or change.old.section.role is not change.new.section.role


def _says_nothing_new(part: DraftFeature, entry: DraftFeature) -> bool:
    """A summary's line that only resembles a feature, as `Video uploads` does `Uploads`, may be a new one."""
    if part.genre not in MAY_REPEAT:
        return False
    others = [other for other in (entry, *entry.restatements) if other is not part]
    own = set(keywords(part.title))
    novel = own.difference(*(keywords(work_text(target)) for other in others for target in other.own))
    return part.is_leftovers or part.genre is Genre.CRITERIA or 3 * len(novel) < len(own) or not novel


def _has_same_id(part: DraftFeature, entry: DraftFeature) -> bool:
    others = [other for other in (entry, *entry.restatements) if other is not part]
    return bool(part.label) and any(canonical_label(other.label) == canonical_label(part.label) for other in others)
