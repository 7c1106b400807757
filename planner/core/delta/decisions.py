"""What an edit to the PRD's questions does to the work. It comes last, since the same delta may state the answer."""

from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.delta.changes import ADDED, MODIFIED, REMOVED
from planner.core.delta.effects import Effect
from planner.core.delta.links import LinkedSubtask, PendingEdit
from planner.core.delta.triage import FORCED
from planner.core.delta.unlinked_work import fresh_units
from planner.core.delta.workspace import Workspace
from planner.core.draft.decisions import bearing
from planner.core.journal.links import FOLLOW_UP, TextEdit
from planner.core.prd.decisions import PrdQuestion, questions_in
from planner.core.prd.document import Role
from planner.core.prd.targets import Target, join_units

_UNDECIDED = "It decides no question. An answer counts once it is marked, as with “Decided:”."
_NOTHING_NEW = "It only drops or moves questions, which asks for nothing."
_FOR_FINISHED_WORK = "It decides a question that bears on finished work."
_FOR_OPEN_WORK = "It decides a question that bears on no finished work. Briefs give it to the open work."
_FOR_UNKNOWN_WORK = "It decides a question, and planner cannot tell which work that bears on."


def is_about_questions(delta: Workspace, effect: Effect) -> bool:
    """Whether nothing but questions changed. A subtask that was made for their very text is treated as any other."""
    change = effect.change
    target = change.new or change.old
    if not target or change.kind not in (ADDED, MODIFIED, REMOVED) or effect.decision == FORCED or effect.new_work:
        return False
    if any(not work.kind for work in delta.before.covering(change.touched)):
        return False
    asked = {unit for question in questions_in(target.section) for unit in question.units}
    if change.kind == REMOVED:
        return bool(asked) and target.section.role is Role.CONTEXT
    if fresh := fresh_units(change, delta.matching):
        return not asked.isdisjoint(fresh) and all(unit in asked or unit.role is not Role.RULE for unit in fresh)
    return bool(change.old and change.old.section.role is Role.CONTEXT and questions_in(change.old.section))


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
    works = [work for work in (*delta.works, *delta.updater.new_work) if not work.kind and work.status != OBSOLETE]
    passages = [(work.title, work.node.get("context_scope") or "") for work in works]
    reached = bearing([decision.key for _, decision in decided], passages)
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
    return [work for work in delta.now.covering([_target_of(question)]) if work.kind == FOLLOW_UP and work.is_open]


def _target_of(question: PrdQuestion) -> Target:
    first = question.units[0]
    return Target(first.section, None if question.heading else first)


def _edit_to(delta: Workspace, effect: Effect, question: PrdQuestion) -> TextEdit:
    if question.heading:
        return TextEdit(effect.change.before, effect.change.after, effect.change.wording_before)
    backward = delta.matching.units.backward
    earlier = [backward[unit] for unit in question.units if unit in backward]
    if not earlier:
        return TextEdit("", question.text, "")
    # The wording of a question whose answer is a unit of its own would not show that the answer changed.
    wording = Target(earlier[0].section, earlier[0]).wording if len(question.units) == 1 else ""
    return TextEdit(join_units(earlier), question.text, wording)
