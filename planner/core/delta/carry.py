"""Carrying a backlog over to an edited PRD."""

import re

from planner.core.backlog.nodes import number
from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.backlog.tree import Backlog, Json
from planner.core.delta.changes import ADDED, MODIFIED, REMOVED, Change, Comparison
from planner.core.delta.effects import Effect, WorkUpdater
from planner.core.delta.followups import new_phase, wording_of
from planner.core.delta.links import FOLLOW_UP, RETIRE, LinkedSubtask, LinkIndex, drafted_mark
from planner.core.delta.returns import find_returns, gone_entry
from planner.core.draft.outline import add_stated_dependencies, label_of
from planner.core.draft.requirements import Drafted, draft_requirements
from planner.core.hashing import fingerprint
from planner.core.prd.document import Role
from planner.core.prd.targets import Target, selectors_of


class Carry:
    """Changes `backlog` and `works` in place, and keeps what each change did in `effects`."""

    def __init__(
        self,
        backlog: Backlog,
        works: list[LinkedSubtask],
        comparison: Comparison,
        session_number: str,
        *,
        reopen: bool = False,
    ) -> None:
        self._backlog, self._matching = backlog, comparison.matching
        self._rules = WorkUpdater(backlog, works, reopen=reopen)
        self._drafts = {entry.targets[0]: entry for entry in draft_requirements(self._matching.new)}
        self._drafted_from: dict[LinkedSubtask, Drafted] = {}
        self.effects = [Effect(change) for change in comparison.changes]
        self.unknown = [work for work in works if work.is_unlinked and work.status != OBSOLETE]
        self._before = LinkIndex(works)
        added = {target: effect for effect in self.effects for target in self._added_by(effect.change)}
        returns = find_returns(works, list(added))
        for work in works:
            self._follow(work)
        fresh = {
            target: effect
            for target, effect in added.items()
            if target not in returns or not self._rules.returned(effect, target, returns[target])
        }
        self._draft_new_work(fresh, LinkIndex(works))
        for effect in self.effects:
            self._apply(effect)
        self.works = [*works, *self._rules.new_work]
        self._write(works, session_number)

    def _added_by(self, change: Change) -> list[Target]:
        if change.kind != ADDED or not change.new:
            return []
        inside = () if change.new.unit else change.new.section.requirements
        return [
            change.new,
            *(Target(unit.section, unit) for unit in inside if unit not in self._matching.units.backward),
        ]

    def _follow(self, work: LinkedSubtask) -> None:
        follow = self._matching.follow
        for target in work.targets:
            if not follow([target]) and work.kind in (None, FOLLOW_UP):
                edits = [edit for at, edit in work.pending if at == target]
                work.link["gone"] = [
                    *work.link.get("gone", ()),
                    gone_entry(target) | ({"pending": edits} if edits else {}),
                ]
        work.targets = follow(work.targets)
        work.pending = [(moved, edit) for target, edit in work.pending for moved in follow([target])[:1]]

    def _draft_new_work(self, fresh: dict[Target, Effect], linked: LinkIndex) -> None:
        """Draft what was added, and what was only context before and now asks for work."""
        earlier = set(
            self._matching.follow(
                [target for entry in draft_requirements(self._matching.old) for target in entry.targets]
            )
        )
        effects = {effect.change.new: effect for effect in self.effects} | fresh
        for target, entry in self._drafts.items():
            covering = linked.covering([target])
            nearest = (target, *(Target(section) for section in (target.section, *target.section.ancestors())))
            cause = next((effects[at] for at in nearest if at in effects), None)
            if cause and (target in fresh or (target not in earlier and not covering)):
                node = entry.node()
                work = LinkedSubtask(node, {"drafted": drafted_mark(node)}, list(entry.targets))
                self._drafted_from[self._rules.add(cause, work)] = entry
                for criteria in entry.targets[1:]:
                    if criteria in fresh:
                        fresh[criteria].new_work.append(work)
                continue
            for criteria in entry.targets[1:]:
                if criteria in fresh:
                    for work in covering:
                        work.targets += [] if work.kind or work.targets[0].whole else [criteria]
                    self._rules.edited(
                        fresh[criteria], criteria, {"before": "", "after": criteria.text, "wording": ""}, covering
                    )

    def _apply(self, effect: Effect) -> None:
        change, rules = effect.change, self._rules
        affected = self._before.covering(change.touched)
        if change.term:
            places = self._matching.follow([Target(target.section, whole=True) for target in change.touched])
            if affected or any(target.section.role is Role.WORK for target in change.touched):
                rules.replaced(effect, change.term, affected, places)
        elif change.kind == REMOVED:
            rules.removed(effect, {target: self._before.covering([target]) for target in change.touched})
        elif change.kind == MODIFIED and change.new:
            self._tick(effect, affected)
            asks_for_work = change.new in self._drafts or change.new.section.role in (Role.WORK, Role.CRITERIA)
            asks_for_work |= change.new.section.role is Role.CONTEXT and _demands(change.after) > _demands(
                change.before
            )
            if not change.only_box and (affected or (asks_for_work and not effect.new_work)):
                edit = {"before": change.before, "after": change.after, "wording": change.wording_before}
                rules.edited(effect, change.new, edit, [work for work in affected if work not in effect.outcomes])
        if not effect.outcomes and not effect.new_work:
            effect.reason = _reason(change, bool(affected))

    def _tick(self, effect: Effect, affected: list[LinkedSubtask]) -> None:
        change = effect.change
        if (
            change.new
            and change.old
            and change.new.unit
            and change.old.unit
            and change.new.unit.checked
            and not change.old.unit.checked
        ):
            for work in affected:
                if work.is_open and work.item and work.targets == [change.new]:
                    self._rules.set_status(work, COMPLETE)
                    effect.outcomes[work] = "is Complete, as its box was ticked"

    def _write(self, carried: list[LinkedSubtask], session_number: str) -> None:
        backlog = self._backlog
        for work in carried:
            if work.item:
                if selectors_of(work.targets) != work.item.selectors:
                    backlog.set(work.item, "prd_selectors", selectors_of(work.targets))
                if work.is_open:
                    self._draft_again(work)
        backlog.roll_up(self._rules.restatused)
        if new_work := self._rules.new_work:
            self._rules.word_new_follow_ups()
            backlog.add(None, number(new_phase(new_work, session_number), backlog.next_id(None)))
            drafts = {
                work: self._drafts.get(work.targets[0])
                for work in self.works
                if work.targets and "drafted" in work.link and not work.kind
            }
            labels = {label_of(entry): work.id for work, entry in drafts.items() if entry}
            add_stated_dependencies(backlog, {work.id: entry for work, entry in self._drafted_from.items()}, labels)

    def _draft_again(self, work: LinkedSubtask) -> None:
        """Rewrite a title or scope that still is as planner wrote it."""
        fields: Json = {}
        if not work.item or "drafted" not in work.link:
            return
        if work.kind and (work.link.get("gone") if work.kind == RETIRE else work.targets):
            fields = wording_of(work)
        elif work.targets and not work.kind and not work.targets[0].whole:
            entry = self._drafts.get(work.targets[0])
            again = Drafted(entry.title if entry else work.item.title, work.targets)
            fields = {"title": again.title, "context_scope": again.scope}
        for key, value in fields.items():
            if fingerprint(work.node.get(key) or "") == work.link["drafted"].get(key):
                self._backlog.set(work.item, key, value)
                work.link["drafted"] = work.link["drafted"] | {key: fingerprint(value)}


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
