"""What each change does to the work, and why."""

from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.delta.additions import draft_entry
from planner.core.delta.changes import ADDED, MODIFIED, MOVED, REMOVED, RENAMED, Change
from planner.core.delta.editorial import editorial_reason
from planner.core.delta.effects import Effect
from planner.core.delta.fates import Fate
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.removals import remove_text
from planner.core.delta.returned_requirements import gone_text
from planner.core.delta.triage import FORCED
from planner.core.delta.unlinked_work import edits_a_rule, fresh_units, requirements_cited
from planner.core.delta.workspace import Workspace, is_put_off
from planner.core.draft.feature import DraftFeature
from planner.core.draft.rules import area_of
from planner.core.draft.subtask_text import target_title
from planner.core.hashes import fingerprint
from planner.core.journal.links import TextEdit
from planner.core.prd.document import Genre, Role, Unit
from planner.core.prd.targets import Target, requirements_in
from planner.core.prd.vocabulary import matches, terms
from planner.core.prd.words import figures

_WORK_REASONS = {
    ADDED: "It asks for something new.",
    MODIFIED: "It changes what is asked for.",
    REMOVED: "Work was finished for it, and it is gone.",
    RENAMED: "Its heading now makes it work.",
    MOVED: "Its new place makes it work.",
}
_RULE_ALONE = "It changes a rule that no finished work is under. Briefs give it to the open work."


def dismissal(delta: Workspace, change: Change) -> str:
    if change.kind != MODIFIED or not change.new or not change.old:
        return ""
    has_become_work = change.new in delta.drafts and change.old not in delta.old_drafts
    return "" if has_become_work and is_put_off(change.old) else editorial_reason(change, delta.matching.new) or ""


def update_work(delta: Workspace, effect: Effect) -> None:
    change = effect.change
    affected = delta.before.covering(change.touched)
    if change.term:
        places = delta.matching.follow([Target(target.section, whole=True) for target in change.touched])
        is_built = any(target.section.role in (Role.WORK, Role.RULE) for target in change.touched)
        if affected or is_built or effect.decision == FORCED:
            delta.updater.replaced(effect, change.term, affected, places)
    elif change.kind == REMOVED:
        remove_text(delta, effect)
    elif change.new and not effect.new_work and not _explain_deferral(delta, effect):
        _edit(
            delta,
            effect,
            change.new,
            [work for work in affected if work not in effect.outcomes and work.status != OBSOLETE],
        )
    if effect.decision == FORCED and not effect.makes_work:
        _force(delta, effect)
    effect.reason = effect.reason or _reason(effect, bool(affected))


def _edit(delta: Workspace, effect: Effect, target: Target, affected: list[LinkedSubtask]) -> None:
    change = effect.change
    if change.kind not in (ADDED, MODIFIED) or (effect.outcomes and not affected):
        return
    edit = TextEdit(change.before, change.after, change.wording_before)
    reached = _reached_by(delta, effect, target)
    if (
        change.kind == MODIFIED
        and (affected or reached)
        and delta.updater.joined_replacement(effect, target, edit, affected)
    ):
        return
    if affected or reached or (change.kind == MODIFIED and _asks_for_work(delta, change)):
        delta.updater.edited(effect, target, edit, affected or reached)


def _reached_by(delta: Workspace, effect: Effect, target: Target) -> list[LinkedSubtask]:
    """The work that an edit to a rule or to a note bears on."""
    fresh = fresh_units(effect.change, delta.matching)
    if any(work.status != OBSOLETE for work in delta.before.covering(effect.change.touched)):
        return []
    if effect.change.kind == ADDED and fresh and all(fingerprint(unit.key) in delta.lost_rules for unit in fresh):
        effect.reason = "It is a rule that was lost with most of the PRD, and is back."
        return []
    if edits_a_rule(effect.change, fresh):
        area = area_of(target.section)
        under = delta.now.covering(requirements_in([Target(area, whole=True)])) if area else delta.works
        finished = [work for work in under if work.status == COMPLETE and not work.kind]
        effect.reason = "It changes a rule that finished work was built under." if finished else _RULE_ALONE
        return finished and finished + [work for work in delta.now.covering([target]) if work.is_open]
    if cited := requirements_cited(fresh, delta.labelled):
        effect.reason = "It is a note on a requirement, and reaches that requirement's work."
        places = [place for label in cited for place in delta.labelled[label].targets]
        reached = [work for work in delta.now.covering(places) if not work.kind]
        return reached + [work for work in delta.now.covering([target]) if work.is_open]
    if beside := _work_beside(delta, effect.change, fresh):
        effect.reason = "It changes text that goes with a feature, and reaches that feature's work."
        return beside + [work for work in delta.now.covering([target]) if work.is_open]
    return []


def _work_beside(delta: Workspace, change: Change, fresh: list[Unit]) -> list[LinkedSubtask]:
    """The work whose briefs hold an edited table, list or formula, or a sentence with a changed figure."""
    if change.kind != MODIFIED:
        return []
    changes_a_figure = not _figures(change.units[0]) <= _figures(change.units[1])
    works: list[LinkedSubtask] = []
    for unit in fresh:
        is_plain_prose = unit.kind in ("para", "quote", "header") and not changes_a_figure
        if unit.role is Role.WORK and not unit.is_requirement and not is_plain_prose:
            place = delta.fates.get(Target(unit.section, unit))
            if place and place.fate is Fate.BRIEF:
                works += place.works
    return [work for work in dict.fromkeys(works) if not work.kind and work not in delta.drafted_from]


def _figures(units: list[Unit]) -> set[str]:
    return {figure for unit in units for figure in figures(unit.key)}


def _asks_for_work(delta: Workspace, change: Change) -> bool:
    """For an edit to text that has no work."""
    if change.new in delta.drafts:
        return True
    fresh = [unit for unit in fresh_units(change, delta.matching) if unit.role is Role.WORK]
    if any(unit.kind == "item" or _introduces_nothing(unit) for unit in fresh):
        return True
    role = change.new.section.role if change.new else None
    return role is Role.CONTEXT and _demands(change.after) > _demands(change.before)


def _introduces_nothing(unit: Unit) -> bool:
    section = unit.section
    is_last = not section.children and all(other.line < unit.line for other in section.requirements)
    return unit.kind == "para" and is_last and section.reading.genre in (Genre.REQUIREMENTS, Genre.PROSE)


def _explain_deferral(delta: Workspace, effect: Effect) -> bool:
    change = effect.change
    if change.kind == MODIFIED and change.new and is_put_off(change.new) and change.new not in delta.drafts:
        was_work = change.old in delta.old_drafts
        effect.reason = "The PRD puts it off. What was built for it stays." if was_work else ""
        return True
    return False


def _force(delta: Workspace, effect: Effect) -> None:
    change = effect.change
    affected = delta.before.covering(change.touched or ([change.old] if change.old else []))
    finished = [work for work in affected if work.status == COMPLETE]
    if change.new and change.kind == ADDED:
        draft_entry(delta, DraftFeature(target_title(change.new), [change.new]), [effect])
    elif change.new:
        edit = TextEdit(change.before, change.after, change.wording_before)
        delta.updater.edited(effect, change.new, edit, finished)
    elif change.old:
        delta.updater.retire(effect, [gone_text(change.old)], finished)
    effect.reason = ""


def _demands(text: str) -> int:
    return len([match for match in matches(terms(text)) if "words.demand" in match.lists])


def _reason(effect: Effect, is_linked: bool) -> str:
    change = effect.change
    target = change.new or change.old
    if effect.makes_work:
        return "Work was asked for with --work." if effect.decision == FORCED else _WORK_REASONS[change.kind]
    if change.kind not in (ADDED, MODIFIED, REMOVED):
        return "The text is the same, and its links follow it."
    if effect.outcomes or effect.new_work:
        return "It only changes a status, so nothing new has to be built."
    if is_linked:
        return "The work linked to it is Obsolete."
    role = (target.unit or target.section).role if target else Role.CONTEXT
    if role is Role.RULE:
        return "It is a rule or a description, and asks for nothing new."
    if role not in (Role.WORK, Role.DETAIL):
        return "It is context or out of scope."
    return "No work is linked to it." if change.kind == REMOVED else "It only introduces the text beneath it."
