"""Planning a delta: what an edited PRD means for a backlog. Nothing that is passed in is changed."""

from dataclasses import dataclass, replace

from planner.core.backlog.changes import BacklogChange, Placement
from planner.core.backlog.nodes import number
from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.backlog.tree import Backlog, Item
from planner.core.delta.changes import ADDED, MODIFIED, REMOVED, Change, Comparison
from planner.core.delta.effects import Effect
from planner.core.delta.followups import new_phase, wording_of
from planner.core.delta.links import LinkedSubtask, LinkIndex, PendingEdit
from planner.core.delta.returns import find_returns, gone_text
from planner.core.delta.updating import WorkUpdater
from planner.core.draft.dependencies import add_stated_dependencies
from planner.core.draft.drafted import Drafted
from planner.core.draft.requirements import draft_requirements
from planner.core.draft.restatements import MAY_REPEAT
from planner.core.draft.wording import scope_of
from planner.core.fields import Json
from planner.core.hashing import fingerprint
from planner.core.journal.applying import apply_changes
from planner.core.journal.links import FOLLOW_UP, RETIRE, TextEdit
from planner.core.prd.document import Role
from planner.core.prd.labels import canonical_label
from planner.core.prd.targets import Target, holder_of, selectors_of, with_prose
from planner.core.prd.vocabulary import matches, terms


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


def _by_target(entries: list[Drafted]) -> dict[Target, Drafted]:
    return {target: entry for entry in entries for target in entry.targets}


class _Planner:
    def __init__(self, backlog: Backlog, works: list[LinkedSubtask], comparison: Comparison, reopen: bool) -> None:
        self._backlog, self._works, self._matching = backlog, works, comparison.matching
        self._updater = WorkUpdater(backlog, works, reopen=reopen)
        self._entries = draft_requirements(self._matching.new)
        self._drafts = _by_target(self._entries)
        self._old_drafts = _by_target(draft_requirements(self._matching.old))
        self._old_targets = {work: work.targets for work in works}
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
            if not follow([target]) and work.kind in (None, FOLLOW_UP) and not self._is_still_stated(target):
                edits = [entry.edit for entry in work.pending if entry.target == target]
                work.link = work.link._replace(gone=[*work.link.gone, gone_text(target)._replace(pending=edits)])
        work.targets = follow(work.targets)
        work.pending = [
            PendingEdit(moved, entry.edit) for entry in work.pending for moved in follow([entry.target])[:1]
        ]

    def _draft_new_work(self, added: dict[Target, Effect]) -> None:
        """Draft what was added, and what an edit turned into work. Text that nobody edited makes none."""
        was_work = set(self._matching.follow(with_prose(list(self._old_drafts))))
        edited = {effect.change.new: effect for effect in self._effects if effect.change.new} | added
        linked = LinkIndex(self._works)
        for entry in self._entries:
            covering = linked.covering(with_prose(entry.targets))
            new = [target for target in entry.targets if target in added]
            if covering and not new:
                continue
            if covering:
                self._extend(entry, {target: added[target] for target in new}, covering)
            elif new or was_work.isdisjoint(entry.targets):
                causes = [added[target] for target in new] or _edits_around(entry.targets[0], edited)[:1]
                if causes:
                    self._draft(entry, causes)

    def _extend(self, entry: Drafted, new: dict[Target, Effect], covering: list[LinkedSubtask]) -> None:
        """More text about a feature that has work. A new requirement never hides in another's subtask."""
        for part in (entry, *entry.restatements):
            targets = [target for target in part.own if target in new]
            if part.own[0] in new and part.genre not in MAY_REPEAT and not _has_same_id(part, entry):
                self._draft(replace(part, restatements=[]), [new[target] for target in targets])
                continue
            for target in targets:
                self._link_to(target, covering)
                if part.genre in MAY_REPEAT and not part.is_leftovers:
                    new[target].reason = f"It restates “{entry.title}”, and is linked to that work."
                else:
                    self._updater.edited(new[target], target, TextEdit("", target.text, ""), covering)

    def _draft(self, entry: Drafted, causes: list[Effect]) -> None:
        node = entry.node()
        first, *others = dict.fromkeys(causes)
        work = self._updater.add(first, LinkedSubtask(node, entry.link(node), entry.targets))
        self._drafted_from[work] = entry
        for effect in others:
            effect.new_work.append(work)

    def _link_to(self, target: Target, works: list[LinkedSubtask]) -> None:
        for work in works:
            if not work.kind and not work.targets[0].whole and target not in work.targets:
                work.targets.append(target)

    def _remove(self, effect: Effect) -> None:
        """Work is retired with its requirement, and not with one of several statements of it."""
        gone = [target for target in effect.change.touched if not self._is_still_stated(target)]
        self._updater.removed(effect, {target: self._before.covering([target]) for target in gone})
        if len(gone) < len(effect.change.touched) and not effect.outcomes:
            effect.reason = "The PRD still states this elsewhere."

    def _is_still_stated(self, target: Target) -> bool:
        entry = self._old_drafts.get(target) or self._old_drafts.get(holder_of(target.unit) if target.unit else target)
        if not entry or not entry.restatements:
            return False
        standing = [part for part in (entry, *entry.restatements) if self._matching.follow(part.own[:1])]
        stays_linked = self._before.covering([target]) == self._before.covering([part.own[0] for part in standing])
        return stays_linked and any(part is entry or part.genre not in MAY_REPEAT for part in standing)

    def _update_work(self, effect: Effect) -> None:
        change = effect.change
        affected = self._before.covering(change.touched)
        if change.term:
            places = self._matching.follow([Target(target.section, whole=True) for target in change.touched])
            if affected or any(target.section.role is Role.WORK for target in change.touched):
                self._updater.replaced(effect, change.term, affected, places)
        elif change.kind == REMOVED:
            self._remove(effect)
        elif change.kind == MODIFIED and change.new:
            self._complete_if_marked(effect, affected)
            if not change.only_box and (affected or (self._asks_for_work(change) and not effect.new_work)):
                edit = TextEdit(change.before, change.after, change.wording_before)
                self._updater.edited(
                    effect, change.new, edit, [work for work in affected if work not in effect.outcomes]
                )
        if not effect.outcomes and not effect.new_work and not effect.reason:
            effect.reason = _reason(change, bool(affected))

    def _asks_for_work(self, change: Change) -> bool:
        """For an edit to text that has no work."""
        if change.new in self._drafts:
            return True
        role = change.new.section.role if change.new else None
        return role is Role.CONTEXT and _demands(change.after) > _demands(change.before)

    def _complete_if_marked(self, effect: Effect, affected: list[LinkedSubtask]) -> None:
        for work in affected:
            old, new = self._entries_of(work)
            is_marked = old and new and new.attributes.is_done and not old.attributes.is_done
            if (
                is_marked
                and new
                and work.is_open
                and work.item
                and not work.kind
                and set(work.targets) <= set(with_prose(new.targets))
            ):
                self._updater.set_status(work, COMPLETE)
                effect.outcomes[work] = "is Complete, as the PRD marks it done"

    def _entries_of(self, work: LinkedSubtask) -> tuple[Drafted | None, Drafted | None]:
        """The feature that a subtask builds, as the old PRD and the new one state it."""
        old, new = self._old_targets.get(work, []), work.targets
        return self._old_drafts.get(old[0]) if old else None, self._drafts.get(new[0]) if new else None

    def _reads_differently(self, work: LinkedSubtask) -> bool:
        old = self._old_targets[work]
        return bool(old and work.targets) and scope_of(old) != scope_of(work.targets)

    def _rewrite_carried_work(self) -> None:
        affected = {work for effect in self._effects for work in effect.outcomes}
        for work in self._works:
            if not work.item:
                continue
            if selectors_of(work.targets) != work.item.selectors:
                self._backlog.set(work.item, "prd_selectors", selectors_of(work.targets))
            old, new = self._entries_of(work)
            if old and new and old.rank != new.rank:
                work.link = work.link._replace(rank=new.rank)
            if work.is_open and work.link.drafted and (work in affected or self._reads_differently(work)):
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
        is_own = entry is not None and entry.targets[0] == work.targets[0]
        return {"title": entry.title if entry and is_own else work.title, "context_scope": scope_of(work.targets)}

    def _add_new_work(self, session_number: str) -> None:
        new_work = self._updater.new_work
        if not new_work:
            return
        self._updater.word_new_follow_ups()
        self._backlog.add(None, number(new_phase(new_work, session_number), self._backlog.next_id(None)))
        drafted = {work.id: entry for work, entry in self._drafted_from.items()}
        carried = {
            work.id: self._drafts[work.targets[0]]
            for work in self._works
            if work.item and not work.kind and work.targets and work.targets[0] in self._drafts
        }
        add_stated_dependencies(self._backlog, carried | drafted, only=drafted)


def _edits_around(target: Target, edited: dict[Target, Effect]) -> list[Effect]:
    """The changes to a text, and to the headings above it, that can make it read as work."""
    headings = [Target(section) for section in (target.section, *target.section.ancestors())]
    renamed = [
        edited[heading] for heading in headings if heading in edited and _changes_heading(edited[heading].change)
    ]
    return [edited[target], *renamed] if target in edited else renamed


def _changes_heading(change: Change) -> bool:
    return not change.old or not change.new or change.old.section.role is not change.new.section.role


def _has_same_id(part: Drafted, entry: Drafted) -> bool:
    others = [other for other in (entry, *entry.restatements) if other is not part]
    return bool(part.label) and any(canonical_label(other.label) == canonical_label(part.label) for other in others)


def _demands(text: str) -> int:
    return len([match for match in matches(terms(text)) if "words.demand" in match.lists])


def _reason(change: Change, is_linked: bool) -> str:
    target = change.new or change.old
    if change.kind not in (ADDED, MODIFIED, REMOVED):
        return "The text is the same, and its links follow it."
    if change.only_box:
        return "Only its box changed, and statuses are kept."
    if is_linked:
        return "The work linked to it is Obsolete."
    if not target or (target.unit or target.section).role not in (Role.WORK, Role.DETAIL):
        return "It is context or out of scope. If it does call for work, `planner add` that."
    return "No work is linked to it." if change.kind == REMOVED else "It only introduces the text beneath it."
