"""What an edit to the PRD's questions does to the work. It comes last, since the same delta may state the answer."""

from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.delta.changes import ADDED, MODIFIED, REMOVED
from planner.core.delta.effects import Effect
from planner.core.delta.links import LinkedSubtask, PendingEdit
from planner.core.delta.triage import FORCED
from planner.core.delta.unlinked_work import fresh_units
from planner.core.delta.workspace import Workspace
from planner.core.draft.decisions import work_concerned
from planner.core.journal.links import FOLLOW_UP, TextEdit
from planner.core.prd.decisions import PrdQuestion, questions_in
from planner.core.prd.document import Role, Section
from planner.core.prd.targets import Target, join_units

_UNDECIDED = "It decides no question. An answer counts once it is marked, as with “Decided:”."
_NOTHING_NEW = "It only drops or moves questions, which asks for nothing."
_FOR_FINISHED_WORK = "It decides a question that bears on finished work."
_FOR_OPEN_WORK = "It decides a question that bears on no finished work. Briefs give it to the open work."
_FOR_UNKNOWN_WORK = "It decides a question, and planner cannot tell which work that bears on."


def is_about_questions(delta: Workspace, effect: Effect) -> bool:
    """Whether nothing but questions changed. A subtask that was made for their very text is treated as any other."""
    change = effect.change
    if not change.target or change.kind not in (ADDED, MODIFIED, REMOVED):
        return False
    if effect.decision == FORCED or effect.new_work:
        return False
    if any(work.is_ordinary for work in delta.old_links.covering(change.touched)):
        return False
    if change.kind == REMOVED:
        return _holds_only_questions(change.target.section)
    if fresh := fresh_units(change, delta.matching):
        asked = {unit for question in questions_in(change.target.section) for unit in question.units}
        others = [unit for unit in fresh if unit not in asked]
        return len(others) < len(fresh) and all(unit.role is not Role.RULE for unit in others)
    return change.old is not None and _holds_only_questions(change.old.section)


def _holds_only_questions(section: Section) -> bool:
    """Whether it has questions, and no rules beside them."""
    return section.role is Role.CONTEXT and bool(questions_in(section))


def follow_decisions(delta: Workspace, effects: list[Effect]) -> None:
    decided = []
    for effect in effects:
        questions = _edited_questions(delta, effect)
        effect.reason = _UNDECIDED if questions else _NOTHING_NEW
        for question in questions:
            if question.is_decided:
                decided.append((effect, question))
            elif waiting := _open_follow_ups(delta, question):  # so that a decision can be taken back
                delta.updater.edited(effect, _target_of(question), _edit_to(delta, effect, question), waiting)
    works = [work for work in (*delta.works, *delta.updater.new_work) if work.is_ordinary and work.status != OBSOLETE]
    passages = [(work.title, work.node.get("context_scope") or "") for work in works]
    reached = work_concerned([decision.key for _, decision in decided], passages)
    for (effect, decision), positions in zip(decided, reached, strict=True):
        finished = [works[position] for position in sorted(positions) if works[position].status == COMPLETE]
        if finished:
            _follow_up(delta, effect, decision, finished)
            effect.reason = _FOR_FINISHED_WORK
        elif not positions and any(work.status == COMPLETE for work in works):
            _follow_up(delta, effect, decision, [])
            effect.reason = _FOR_UNKNOWN_WORK
        elif not effect.makes_work:
            effect.reason = _FOR_OPEN_WORK


def _edited_questions(delta: Workspace, effect: Effect) -> list[PrdQuestion]:
    if not effect.change.new:
        return []
    fresh = set(fresh_units(effect.change, delta.matching))
    return [question for question in questions_in(effect.change.new.section) if not fresh.isdisjoint(question.units)]


def _follow_up(delta: Workspace, effect: Effect, decision: PrdQuestion, finished: list[LinkedSubtask]) -> None:
    target, edit = _target_of(decision), _edit_to(delta, effect, decision)
    waiting = _open_follow_ups(delta, decision)
    ids = {work.id for work in finished}
    shared = [work for work in delta.updater.new_work if work.kind == FOLLOW_UP and ids & set(work.link.follows)]
    if shared and not waiting:
        delta.updater.join(effect, shared[0], PendingEdit(target, edit), finished)
    else:
        delta.updater.edited(effect, target, edit, finished + waiting)


def _open_follow_ups(delta: Workspace, question: PrdQuestion) -> list[LinkedSubtask]:
    linked = delta.new_links.covering([_target_of(question)])
    return [work for work in linked if work.kind == FOLLOW_UP and work.is_open]


def _target_of(question: PrdQuestion) -> Target:
    first = question.units[0]
    if question.heading:
        return Target(first.section)
    return Target(first.section, first)


def _edit_to(delta: Workspace, effect: Effect, question: PrdQuestion) -> TextEdit:
    if question.heading:
        return effect.change.as_text_edit()
    backward = delta.matching.units.backward
    earlier = [backward[unit] for unit in question.units if unit in backward]
    if not earlier:
        return TextEdit("", question.text, "")
    # The wording of a question whose answer is a unit of its own would not show that the answer changed.
    wording = Target(earlier[0].section, earlier[0]).wording if len(question.units) == 1 else ""
    return TextEdit(join_units(earlier), question.text, wording)
