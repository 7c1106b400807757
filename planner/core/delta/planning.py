"""Planning a delta: what an edited PRD means for a backlog. Nothing that is passed in is changed."""

import re
from dataclasses import dataclass, replace

from planner.core.backlog.changes import BacklogChange, Placement
from planner.core.backlog.nodes import number
from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.backlog.tree import Backlog, Item
from planner.core.delta.changes import ADDED, MODIFIED, REMOVED, Change, Comparison
from planner.core.delta.effects import Effect
from planner.core.delta.followups import new_phase, wording_of
from planner.core.delta.links import LinkedSubtask, LinkIndex, PendingEdit, drafted_mark
from planner.core.delta.returns import find_returns, gone_text
from planner.core.delta.updating import WorkUpdater
from planner.core.draft.outline import add_stated_dependencies, label_of
from planner.core.draft.requirements import Drafted, draft_requirements
from planner.core.fields import Json
from planner.core.hashing import fingerprint
from planner.core.journal.applying import apply_changes
from planner.core.journal.links import FOLLOW_UP, RETIRE, PrdLink, TextEdit
from planner.core.prd.document import Role
from planner.core.prd.targets import Target, selectors_of


@dataclass(frozen=True)
class DeltaPlan:
    changes: list[BacklogChange]  # what `apply` does to the backlog
    effects: list[Effect]
    carried: list[LinkedSubtask]  # the earlier work, linked to the new PRD
    new_work: list[LinkedSubtask]
    unknown: list[LinkedSubtask]  # the earlier work that has no link, and so may or may not be affected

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
    backlog: Backlog, works: list[LinkedSubtask], comparison: Comparison, session_number: str, *, reopen: bool = False
) -> DeltaPlan:
    scratch = backlog.copy()
    return _Planner(scratch, [_copied(work, scratch) for work in works], comparison, reopen).plan(session_number)


def _copied(work: LinkedSubtask, backlog: Backlog) -> LinkedSubtask:
    item = backlog.items[work.id] if work.item else None
    pending = [PendingEdit(entry.target, entry.edit) for entry in work.pending]
    return replace(work, node=item.node if item else work.node, item=item, targets=list(work.targets), pending=pending)


class _Planner:
    def __init__(self, backlog: Backlog, works: list[LinkedSubtask], comparison: Comparison, reopen: bool) -> None:
        self._backlog, self._works, self._matching = backlog, works, comparison.matching
        self._updater = WorkUpdater(backlog, works, reopen=reopen)
        self._drafts = {entry.targets[0]: entry for entry in draft_requirements(self._matching.new)}
        self._drafted_from: dict[LinkedSubtask, Drafted] = {}
        self._effects = [Effect(change) for change in comparison.changes]
        self._before = LinkIndex(works)

    def plan(self, session_number: str) -> DeltaPlan:
        unknown = [work for work in self._works if work.is_unlinked and work.status != OBSOLETE]
        added = {target: effect for effect in self._effects for target in self._added_by(effect.change)}
        returns = find_returns(self._works, list(added))
        for work in self._works:
            self._follow(work)
        for target in [target for target in added if target in returns]:
            if self._updater.returned(added[target], target, returns[target]):
                del added[target]
        self._draft_new_work(added)
        for effect in self._effects:
            self._update_work(effect)
        self._rewrite_carried_work()
        self._add_new_work(session_number)
        return DeltaPlan(self._backlog.unsaved, self._effects, self._works, self._updater.new_work, unknown)

    def _added_by(self, change: Change) -> list[Target]:
        if change.kind != ADDED or not change.new:
            return []
        inside = () if change.new.unit else change.new.section.requirements
        new_units = [unit for unit in inside if unit not in self._matching.units.backward]
        return [change.new, *(Target(unit.section, unit) for unit in new_units)]

    def _follow(self, work: LinkedSubtask) -> None:
        follow = self._matching.follow
        for target in work.targets:
            if not follow([target]) and work.kind in (None, FOLLOW_UP):
                edits = [entry.edit for entry in work.pending if entry.target == target]
                work.link = work.link._replace(gone=[*work.link.gone, gone_text(target)._replace(pending=edits)])
        work.targets = follow(work.targets)
        work.pending = [
            PendingEdit(moved, entry.edit) for entry in work.pending for moved in follow([entry.target])[:1]
        ]

    def _draft_new_work(self, added: dict[Target, Effect]) -> None:
        """Draft what was added, and what was only context before and now asks for work."""
        old_targets = [target for entry in draft_requirements(self._matching.old) for target in entry.targets]
        was_work = set(self._matching.follow(old_targets))
        effects = {effect.change.new: effect for effect in self._effects} | added
        linked = LinkIndex(self._works)
        for target, entry in self._drafts.items():
            covering = linked.covering([target])
            nearest = (target, *(Target(section) for section in (target.section, *target.section.ancestors())))
            cause = next((effects[place] for place in nearest if place in effects), None)
            new_criteria = [criteria for criteria in entry.targets[1:] if criteria in added]
            if cause and (target in added or (target not in was_work and not covering)):
                work = self._draft(cause, entry)
                for criteria in new_criteria:
                    added[criteria].new_work.append(work)
            else:
                for criteria in new_criteria:
                    self._add_criteria(added[criteria], criteria, covering)

    def _draft(self, cause: Effect, entry: Drafted) -> LinkedSubtask:
        node = entry.node()
        work = self._updater.add(cause, LinkedSubtask(node, PrdLink(drafted=drafted_mark(node)), list(entry.targets)))
        self._drafted_from[work] = entry
        return work

    def _add_criteria(self, effect: Effect, criteria: Target, covering: list[LinkedSubtask]) -> None:
        for work in covering:
            if not work.kind and not work.targets[0].whole:
                work.targets.append(criteria)
        self._updater.edited(effect, criteria, TextEdit("", criteria.text, ""), covering)

    def _update_work(self, effect: Effect) -> None:
        change = effect.change
        affected = self._before.covering(change.touched)
        if change.term:
            places = self._matching.follow([Target(target.section, whole=True) for target in change.touched])
            if affected or any(target.section.role is Role.WORK for target in change.touched):
                self._updater.replaced(effect, change.term, affected, places)
        elif change.kind == REMOVED:
            self._updater.removed(effect, {target: self._before.covering([target]) for target in change.touched})
        elif change.kind == MODIFIED and change.new:
            self._complete_if_ticked(effect, affected)
            if not change.only_box and (affected or (self._asks_for_work(change) and not effect.new_work)):
                edit = TextEdit(change.before, change.after, change.wording_before)
                self._updater.edited(
                    effect, change.new, edit, [work for work in affected if work not in effect.outcomes]
                )
        if not effect.outcomes and not effect.new_work:
            effect.reason = _reason(change, bool(affected))

    def _asks_for_work(self, change: Change) -> bool:
        role = change.new.section.role if change.new else None
        if change.new in self._drafts or role in (Role.WORK, Role.CRITERIA):
            return True
        return role is Role.CONTEXT and _demands(change.after) > _demands(change.before)

    def _complete_if_ticked(self, effect: Effect, affected: list[LinkedSubtask]) -> None:
        old, new = effect.change.old, effect.change.new
        if not (old and old.unit and new and new.unit) or old.unit.checked or not new.unit.checked:
            return
        for work in affected:
            if work.is_open and work.item and work.targets == [new]:
                self._updater.set_status(work, COMPLETE)
                effect.outcomes[work] = "is Complete, as its box was ticked"

    def _rewrite_carried_work(self) -> None:
        for work in self._works:
            if not work.item:
                continue
            if selectors_of(work.targets) != work.item.selectors:
                self._backlog.set(work.item, "prd_selectors", selectors_of(work.targets))
            if work.is_open and work.link.drafted:
                self._draft_again(work, work.item)
        self._backlog.roll_up(self._updater.restatused)

    def _draft_again(self, work: LinkedSubtask, item: Item) -> None:
        """Rewrite a title or scope that still is as planner wrote it."""
        for key, value in self._fresh_wording(work).items():
            if fingerprint(work.node.get(key) or "") == work.link.drafted.get(key):
                self._backlog.set(item, key, value)
                work.link = work.link._replace(drafted={**work.link.drafted, key: fingerprint(value)})

    def _fresh_wording(self, work: LinkedSubtask) -> Json:
        if work.kind:
            has_subject = work.link.gone if work.kind == RETIRE else work.targets
            return wording_of(work) if has_subject else {}
        if not work.targets or work.targets[0].whole:
            return {}
        entry = self._drafts.get(work.targets[0])
        again = Drafted(entry.title if entry else work.title, work.targets)
        return {"title": again.title, "context_scope": again.scope}

    def _add_new_work(self, session_number: str) -> None:
        new_work = self._updater.new_work
        if not new_work:
            return
        self._updater.word_new_follow_ups()
        self._backlog.add(None, number(new_phase(new_work, session_number), self._backlog.next_id(None)))
        labels = {
            label_of(self._drafts[work.targets[0]]): work.id
            for work in (*self._works, *new_work)
            if work.link.drafted and not work.kind and work.targets and work.targets[0] in self._drafts
        }
        add_stated_dependencies(self._backlog, {work.id: entry for work, entry in self._drafted_from.items()}, labels)


def _demands(text: str) -> int:
    return len(re.findall(r"(?i)\b(?:must|shall)\b", text))


def _reason(change: Change, is_linked: bool) -> str:
    target = change.new or change.old
    if change.kind not in (ADDED, MODIFIED, REMOVED):
        return "The text is the same, and its links follow it."
    if change.only_box:
        return "Only its box changed, and statuses are kept."
    if is_linked:
        return "The work linked to it is Obsolete."
    if not target or target.section.role not in (Role.WORK, Role.CRITERIA):
        return "It is context or out of scope. If it does call for work, `planner add` that."
    return "No work is linked to it." if change.kind == REMOVED else "It only introduces the text beneath it."
