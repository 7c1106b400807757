"""What each change does to the work, and why."""

from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.delta.additions import draft_feature
from planner.core.delta.changes import ADDED, MODIFIED, MOVED, REMOVED, RENAMED, Change
from planner.core.delta.editorial import editorial_reason
from planner.core.delta.effects import Effect
from planner.core.delta.fates import Fate
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.removals import remove_text
from planner.core.delta.returned_requirements import gone_text
from planner.core.delta.terms import Term
from planner.core.delta.triage import FORCED
from planner.core.delta.unlinked_work import edits_a_rule, fresh_units, requirements_cited
from planner.core.delta.workspace import Workspace
from planner.core.draft.feature import DraftFeature
from planner.core.draft.rules import area_of
from planner.core.draft.subtask_text import target_title
from planner.core.hashes import fingerprint
from planner.core.prd.document import Genre, Role, Section, Unit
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


def reason_to_dismiss(delta: Workspace, change: Change) -> str | None:
    """Says why a change asks for nothing, if it is only editorial. To take up what was put off is not."""
    if change.kind != MODIFIED:
        return None
    if not change.new or not change.old:
        return None
    has_become_work = change.new in delta.feature_at and change.old not in delta.old_feature_at
    if has_become_work and change.old.is_put_off:
        return None
    return editorial_reason(change, delta.matching.new)


def update_work(delta: Workspace, effect: Effect) -> None:
    change = effect.change
    affected = delta.old_links.covering(change.touched)
    if change.term:
        _replace_term(delta, effect, change.term, affected)
    elif change.kind == REMOVED:
        remove_text(delta, effect)
    elif change.new and not effect.new_work:
        _edit(delta, effect, change.new, affected)
    if effect.decision == FORCED and not effect.makes_work:
        _force(delta, effect)
    if not effect.reason:
        effect.reason = _reason(effect, is_linked=bool(affected))


def _replace_term(delta: Workspace, effect: Effect, term: Term, affected: list[LinkedSubtask]) -> None:
    sections = [target.section for target in effect.change.touched]
    may_be_built = bool(affected) or any(section.role in (Role.WORK, Role.RULE) for section in sections)
    if may_be_built or effect.decision == FORCED:
        places = delta.matching.follow([Target(section, whole=True) for section in sections])
        delta.updater.replaced(effect, term, affected, places)


def _edit(delta: Workspace, effect: Effect, target: Target, linked: list[LinkedSubtask]) -> None:
    change = effect.change
    if change.kind not in (ADDED, MODIFIED):
        return
    if change.kind == MODIFIED and _is_no_work_for_now(delta, target):
        was_work = change.old in delta.old_feature_at
        effect.reason = "The PRD puts it off. What was built for it stays." if was_work else ""
        return
    affected = [work for work in linked if work.status != OBSOLETE and work not in effect.outcomes]
    if effect.outcomes and not affected:
        return
    reached = affected or _reached_without_a_link(delta, effect, target)
    edit = change.as_text_edit()
    if not reached:
        if change.kind == MODIFIED and _asks_for_work(delta, change, target):
            delta.updater.edited(effect, target, edit, [])
        return
    if change.kind == MODIFIED and delta.updater.joined_replacement(effect, target, edit, affected):
        return
    delta.updater.edited(effect, target, edit, reached)


def _is_no_work_for_now(delta: Workspace, target: Target) -> bool:
    return target.is_put_off and target not in delta.feature_at


def _reached_without_a_link(delta: Workspace, effect: Effect, target: Target) -> list[LinkedSubtask]:
    """Finds the work that an edit to a rule or to a note bears on, and gives the effect its reason."""
    change = effect.change
    fresh = fresh_units(change, delta.matching)
    if change.kind == ADDED and _are_lost_rules(delta, fresh):
        effect.reason = "It is a rule that was lost with most of the PRD, and is back."
        return []
    if edits_a_rule(change, fresh):
        reached = _finished_under(delta, target.section)
        if not reached:
            effect.reason = _RULE_ALONE
            return []
        effect.reason = "It changes a rule that finished work was built under."
    elif cited := requirements_cited(fresh, delta.labelled):
        places = [place for label in cited for place in delta.labelled[label].targets]
        reached = [work for work in delta.new_links.covering(places) if work.is_ordinary]
        effect.reason = "It is a note on a requirement, and reaches that requirement's work."
    elif reached := _work_beside(delta, change, fresh):
        effect.reason = "It changes text that goes with a feature, and reaches that feature's work."
    else:
        return []
    return reached + [work for work in delta.new_links.covering([target]) if work.is_open]


def _are_lost_rules(delta: Workspace, units: list[Unit]) -> bool:
    return bool(units) and all(fingerprint(unit.key) in delta.lost_rules for unit in units)


def _finished_under(delta: Workspace, rule: Section) -> list[LinkedSubtask]:
    works = delta.works
    if area := area_of(rule):
        works = delta.new_links.covering(requirements_in([Target(area, whole=True)]))
    return [work for work in works if work.status == COMPLETE and work.is_ordinary]


def _work_beside(delta: Workspace, change: Change, fresh: list[Unit]) -> list[LinkedSubtask]:
    """Finds the work whose briefs hold an edited table, list or formula, or a sentence with a changed figure."""
    if change.kind != MODIFIED:
        return []
    units = [unit for unit in fresh if unit.role is Role.WORK and not unit.is_requirement]
    keeps_its_figures = _figures(change.old_units) <= _figures(change.new_units)
    if keeps_its_figures:
        units = [unit for unit in units if unit.kind not in ("para", "quote", "header")]
    works: list[LinkedSubtask] = []
    for unit in units:
        place = delta.fates.get(Target(unit.section, unit))
        if place and place.fate is Fate.BRIEF:
            works += place.works
    return [work for work in dict.fromkeys(works) if work.is_ordinary and work not in delta.newly_drafted]


def _figures(units: list[Unit]) -> set[str]:
    return {figure for unit in units for figure in figures(unit.key)}


def _asks_for_work(delta: Workspace, change: Change, target: Target) -> bool:
    """Whether an edit to text that has no work calls for some."""
    if target in delta.feature_at:
        return True
    fresh = [unit for unit in fresh_units(change, delta.matching) if unit.role is Role.WORK]
    if any(unit.kind == "item" or _introduces_nothing(unit) for unit in fresh):
        return True
    return target.section.role is Role.CONTEXT and _count_demands(change.after) > _count_demands(change.before)


def _introduces_nothing(unit: Unit) -> bool:
    """Whether it is a paragraph of work that no requirement or subsection follows."""
    section = unit.section
    if unit.kind != "para" or section.reading.genre not in (Genre.REQUIREMENTS, Genre.PROSE):
        return False
    return not section.children and all(other.line < unit.line for other in section.requirements)


def _force(delta: Workspace, effect: Effect) -> None:
    """Makes work for a change that made none, as --work asks."""
    change = effect.change
    touched = change.touched
    if not touched and change.old:
        touched = [change.old]
    finished = [work for work in delta.old_links.covering(touched) if work.status == COMPLETE]
    if change.new and change.kind == ADDED:
        draft_feature(delta, DraftFeature(target_title(change.new), [change.new]), [effect])
    elif change.new:
        delta.updater.edited(effect, change.new, change.as_text_edit(), finished)
    elif change.old:
        delta.updater.retire(effect, [gone_text(change.old)], finished)
    effect.reason = ""


def _count_demands(text: str) -> int:
    return len([match for match in matches(terms(text)) if "words.demand" in match.lists])


def _reason(effect: Effect, *, is_linked: bool) -> str:
    change = effect.change
    if effect.makes_work:
        if effect.decision == FORCED:
            return "Work was asked for with --work."
        return _WORK_REASONS[change.kind]
    if change.kind not in (ADDED, MODIFIED, REMOVED):
        return "The text is the same, and its links follow it."
    if effect.outcomes or effect.new_work:
        return "It only changes a status, so nothing new has to be built."
    if is_linked:
        return "The work linked to it is Obsolete."
    role = change.target.part.role if change.target else Role.CONTEXT
    if role is Role.RULE:
        return "It is a rule or a description, and asks for nothing new."
    if role not in (Role.WORK, Role.DETAIL):
        return "It is context or out of scope."
    if change.kind == REMOVED:
        return "No work is linked to it."
    return "It only introduces the text beneath it."
