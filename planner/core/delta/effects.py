"""What each kind of change does to the work that is linked to it."""

from dataclasses import dataclass, field

from planner.core.backlog.nodes import subtask_node
from planner.core.backlog.status import COMPLETE, OBSOLETE, PLANNED
from planner.core.backlog.tree import Backlog, Item, Json
from planner.core.delta.changes import Change
from planner.core.delta.followups import points_of, wording_of
from planner.core.delta.links import FOLLOW_UP, RETIRE, TERM, LinkedSubtask, drafted_mark
from planner.core.delta.returns import gone_entry
from planner.core.delta.terms import Term
from planner.core.prd.targets import Target, selectors_of


@dataclass(eq=False)
class Effect:
    change: Change
    outcomes: dict[LinkedSubtask, str] = field(default_factory=dict)  # the work it affects, and what becomes of each
    new_work: list[LinkedSubtask] = field(default_factory=list)
    reason: str = ""  # why there is no work, if there is none


class WorkUpdater:
    def __init__(self, backlog: Backlog, works: list[LinkedSubtask], *, reopen: bool) -> None:
        self._backlog, self._works, self._reopen = backlog, works, reopen
        self._follow_ups: dict[Target, LinkedSubtask] = {}
        self._edited_now: set[int] = set()
        self.new_work: list[LinkedSubtask] = []
        self.restatused: list[Item] = []

    def set_status(self, work: LinkedSubtask, status: str) -> None:
        if work.item:
            self._backlog.set(work.item, "status", status)
            self.restatused.append(work.item)

    def add(self, effect: Effect, work: LinkedSubtask) -> LinkedSubtask:
        self.new_work.append(work)
        effect.new_work.append(work)
        return work

    def edited(self, effect: Effect, target: Target, edit: Json, affected: list[LinkedSubtask]) -> None:
        """`edit` holds the text before and after, and the wording before."""
        finished, unfinished = self._split(effect, affected)
        follow_up = next(
            (work for work in unfinished if work.kind == FOLLOW_UP and work.item and target in work.targets), None
        )
        for work in unfinished:
            effect.outcomes.setdefault(work, f"stays {work.status}, with the new text")
            if self._note_edit(work, target, edit) and work is follow_up:
                if work.status == PLANNED:
                    self.set_status(work, OBSOLETE)
                    effect.outcomes[work] = "is Obsolete, as the edit was taken back"
                    finished = [other for other in finished if other.id not in work.link.get("of", ())]
                    follow_up = None
                else:
                    work.pending.append((target, dict(edit)))
        if follow_up:
            _follow(follow_up, finished)
        elif finished or not affected:
            if target in self._follow_ups:
                effect.new_work.append(self._follow_ups[target])
            else:
                self._follow_ups[target] = self.add(effect, _follow_up({"kind": FOLLOW_UP}, [target]))
            self._follow_ups[target].pending.append((target, dict(edit)))
            _follow(self._follow_ups[target], finished)

    def _note_edit(self, work: LinkedSubtask, target: Target, edit: Json) -> bool:
        """Remember the edit, from the text that the work was planned on. True if that text is now back."""
        earlier = next((held for at, held in work.pending if at == target and id(held) not in self._edited_now), None)
        if earlier is None:
            work.pending.append((target, dict(edit)))
            self._edited_now.add(id(work.pending[-1][1]))
        elif earlier["wording"] == target.wording:
            work.pending = [(at, held) for at, held in work.pending if at != target]
            return True
        else:
            earlier["after"] = edit["after"]
            self._edited_now.add(id(earlier))
        return False

    def _split(self, effect: Effect, affected: list[LinkedSubtask]) -> tuple[list[LinkedSubtask], list[LinkedSubtask]]:
        for work in affected:
            if work.status == COMPLETE and self._reopen and work.item and not work.kind:
                self.set_status(work, PLANNED)
                effect.outcomes[work] = "is Planned again"
            elif work.status == COMPLETE:
                effect.outcomes[work] = "stays Complete"
            elif work.inherited and work.is_open:
                effect.outcomes[work] = f"was left {work.status} in its session"
        finished = [work for work in affected if work.status == COMPLETE and not (self._reopen and work.item)]
        return finished, [work for work in affected if work.is_open and not work.inherited]

    def replaced(self, effect: Effect, term: Term, affected: list[LinkedSubtask], places: list[Target]) -> None:
        finished, unfinished = self._split(effect, affected)
        for work in unfinished:
            effect.outcomes.setdefault(work, f"stays {work.status}, with the new text")
        for work in self._works:
            if work.kind == TERM and work.status == PLANNED and work.link["term"][1].lower() == term.old.lower():
                work.link["term"] = [work.link["term"][0], term.new]
                if work.link["term"][0].lower() != term.new.lower():
                    effect.outcomes[work] = "now asks for the new term"
                    _follow(work, finished)
                    return
                self.set_status(work, OBSOLETE)
                effect.outcomes[work] = "is Obsolete, as the edit was taken back"
                finished = [other for other in finished if other.id not in work.link.get("of", ())]
        if finished or not affected:
            _follow(self.add(effect, _follow_up({"kind": TERM, "term": [term.old, term.new]}, places)), finished)

    def removed(self, effect: Effect, affected: dict[Target, list[LinkedSubtask]]) -> None:
        built: dict[Target, list[LinkedSubtask]] = {}
        for target, works in affected.items():
            for work in works:
                if work.status == COMPLETE:
                    effect.outcomes[work] = "stays Complete"
                    built.setdefault(target, []).append(work)
                elif work.is_open and (work.targets or not work.item):
                    effect.outcomes[work] = f"stays {work.status}, for the rest of its text"
                elif work.is_open:
                    work.link["gone"] = [entry | {"status": work.node["status"]} for entry in work.link.get("gone", ())]
                    self.set_status(work, OBSOLETE)
                    effect.outcomes[work] = "is Obsolete"
        if built:
            self.retire(effect, [*map(gone_entry, built)], [work for works in built.values() for work in works])

    def retire(self, effect: Effect, gone: list[Json], finished: list[LinkedSubtask]) -> None:
        _follow(self.add(effect, _follow_up({"kind": RETIRE, "gone": gone}, [])), finished)

    def returned(self, effect: Effect, target: Target, holders: list[tuple[LinkedSubtask, Json]]) -> bool:
        """Revive the work of a requirement that is back. False if it was retired meanwhile, and must be built anew."""
        for work, entry in holders:
            work.link["gone"] = [other for other in work.link["gone"] if other is not entry]
        if any(work.kind == RETIRE and work.status not in (PLANNED, OBSOLETE) for work, _ in holders):
            return False
        followed = {name for work, _ in holders if work.kind == RETIRE for name in work.link.get("of", ())}
        revived = [work for work in self._works if work.id in followed] if followed else []
        for work, entry in holders:
            if work.kind != RETIRE:
                work.targets.append(target._replace(whole=entry.get("whole", False)))
                work.pending += [(target, dict(edit)) for edit in entry.get("pending", ())]
                revived.append(work)
                if "status" in entry and work.status == OBSOLETE:
                    self.set_status(work, entry["status"])
                effect.outcomes[work] = f"is linked again, as {work.status}"
            elif not work.link["gone"] and work.is_open:
                self.set_status(work, OBSOLETE)
                effect.outcomes[work] = "is Obsolete, as the requirement is back"
        last_seen = holders[0][1]
        if last_seen["wording"] != target.wording:
            edit = {"before": last_seen["text"], "after": target.text, "wording": last_seen["wording"]}
            self.edited(effect, target, edit, list(dict.fromkeys(revived)))
        return True

    def word_new_follow_ups(self) -> None:
        for work in self.new_work:
            work.node["prd_selectors"] = selectors_of(work.targets)
            if work.kind:
                work.node |= wording_of(work) | {"story_points": points_of(work)}
                work.link["drafted"] = drafted_mark(work.node)


def _follow_up(link: Json, targets: list[Target]) -> LinkedSubtask:
    return LinkedSubtask(subtask_node("", ""), link, targets)


def _follow(follow_up: LinkedSubtask, finished: list[LinkedSubtask]) -> None:
    follow_up.link["of"] = list(dict.fromkeys([*follow_up.link.get("of", ()), *(work.id for work in finished)]))
