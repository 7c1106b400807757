"""What each kind of change does to the work that is linked to it."""

from planner.core.backlog.nodes import subtask_node
from planner.core.backlog.status import COMPLETE, OBSOLETE, PLANNED
from planner.core.backlog.tree import Backlog, Item
from planner.core.delta.effects import Effect
from planner.core.delta.followups import points_of, wording_of
from planner.core.delta.links import LinkedSubtask, PendingEdit
from planner.core.delta.repeated_changes import Difference, RepeatedChanges
from planner.core.delta.returned_requirements import FormerLink, gone_text
from planner.core.delta.terms import Term
from planner.core.delta.unlinked_work import only_rewords
from planner.core.draft.subtask_text import wording_fingerprints
from planner.core.journal.links import FOLLOW_UP, RETIRE, REVIEW, TERM, GoneText, PrdLink, TextEdit
from planner.core.prd.document import Document, Role
from planner.core.prd.targets import Target, selectors_of


class WorkUpdater:
    def __init__(
        self, backlog: Backlog, works: list[LinkedSubtask], *, reopen: bool, old: Document | None = None
    ) -> None:
        self._backlog, self._works, self._reopen = backlog, works, reopen
        self._follow_ups: dict[Target | tuple[LinkedSubtask, ...], LinkedSubtask] = {}
        self._repeats: RepeatedChanges[LinkedSubtask] = RepeatedChanges(old)
        self._replacements: dict[Term, LinkedSubtask] = {}
        self.new_work: list[LinkedSubtask] = []
        self.items_with_new_status: list[Item] = []

    def set_status(self, work: LinkedSubtask, status: str) -> None:
        if work.item:
            self._backlog.set(work.item, "status", status)
            self.items_with_new_status.append(work.item)

    def add(self, effect: Effect, work: LinkedSubtask) -> LinkedSubtask:
        self.new_work.append(work)
        effect.new_work.append(work)
        return work

    def edited(self, effect: Effect, target: Target, edit: TextEdit, affected: list[LinkedSubtask]) -> None:
        """Gives open work the new text, and finished work a follow-up. Text that has no work gets a follow-up too."""
        finished, unfinished = self._finished_and_open(effect, affected)
        follow_up = next((work for work in unfinished if _is_follow_up_on(work, target)), None)
        for work in unfinished:
            effect.outcomes.setdefault(work, f"stays {work.status}, with the new text")
            is_taken_back = _note_edit(work, target, edit)
            effect.changes_open_work |= not is_taken_back
            if not is_taken_back or work is not follow_up:
                continue
            if work.status != PLANNED:  # it has begun, so it may have something to undo
                work.pending.append(PendingEdit(target, edit))
                continue
            if work.pending:  # it is still needed for its other edits
                effect.outcomes[work] = "no longer asks for this edit, which was taken back"
            else:
                self._take_back(effect, work)
            finished = _not_followed_by(work, finished)
            follow_up = None
        needs_follow_up = bool(finished) or not affected
        if needs_follow_up and not follow_up:
            follow_up = self._new_follow_up(effect, target, edit, finished)
            follow_up.pending.append(PendingEdit(target, edit))
        if follow_up:
            follow_up.follow(work.id for work in finished)

    def join(self, effect: Effect, follow_up: LinkedSubtask, entry: PendingEdit, finished: list[LinkedSubtask]) -> None:
        """Adds an edit to a follow-up that this delta has made."""
        finished, _ = self._finished_and_open(effect, finished)
        follow_up.targets.append(entry.target)
        follow_up.pending.append(entry)
        follow_up.follow(work.id for work in finished)
        if follow_up not in effect.new_work:
            effect.new_work.append(follow_up)

    def _new_follow_up(
        self, effect: Effect, target: Target, edit: TextEdit, finished: list[LinkedSubtask]
    ) -> LinkedSubtask:
        """Makes a follow-up, unless this delta has one for the same text, the same finished work or the same edit."""
        keys: list[Target | tuple[LinkedSubtask, ...]] = [target]
        built = tuple(work for work in finished if work.is_ordinary)
        if built and _may_share_a_follow_up(target, built):
            keys.append(built)
        difference = Difference(edit.before, edit.after)
        made = [self._follow_ups[key] for key in keys if key in self._follow_ups]
        follow_up = made[0] if made else self._repeats.find(difference)
        if follow_up is None:
            follow_up = self.add(effect, _blank_subtask(PrdLink(kind=FOLLOW_UP), []))
        elif follow_up not in effect.new_work:
            effect.new_work.append(follow_up)
        if target not in follow_up.targets:
            follow_up.targets.append(target)
        self._follow_ups |= dict.fromkeys(keys, follow_up)
        self._repeats.remember(difference, follow_up)
        return follow_up

    def _take_back(self, effect: Effect, follow_up: LinkedSubtask) -> None:
        self.set_status(follow_up, OBSOLETE)
        effect.outcomes[follow_up] = "is Obsolete, as the edit was taken back"

    def _finished_and_open(
        self, effect: Effect, affected: list[LinkedSubtask]
    ) -> tuple[list[LinkedSubtask], list[LinkedSubtask]]:
        """Returns the work that needs a follow-up, and the work that is open. With --reopen, it reopens work first."""
        finished = []
        for work in affected:
            if work.status != COMPLETE:
                if work.inherited and work.is_open:
                    effect.outcomes[work] = f"was left {work.status} in its session"
            elif self._reopen and work.is_ordinary_item:
                self.set_status(work, PLANNED)
                effect.outcomes[work] = "is Planned again"
            else:
                effect.outcomes[work] = "stays Complete"
                finished.append(work)
        if self._reopen:
            finished = [work for work in finished if not work.item]
        return finished, [work for work in affected if work.is_open and not work.inherited]

    def replaced(self, effect: Effect, term: Term, affected: list[LinkedSubtask], places: list[Target]) -> None:
        """Makes one follow-up for a replaced term, or changes the one that still waits for its last replacement."""
        finished, unfinished = self._finished_and_open(effect, affected)
        for work in unfinished:
            effect.outcomes.setdefault(work, f"stays {work.status}, with the new text")
            effect.changes_open_work = True
        for work in self._works:
            if not _waits_to_bring_in(work, term.old):
                continue
            built_with = work.link.term[0]
            work.link = work.link._replace(term=[built_with, term.new])
            if built_with.lower() != term.new.lower():
                effect.outcomes[work] = "now asks for the new term"
                work.follow(other.id for other in finished)
                return
            self._take_back(effect, work)
            finished = _not_followed_by(work, finished)
        if finished or not affected:
            replacement = self.add(effect, _blank_subtask(PrdLink(kind=TERM, term=[term.old, term.new]), places))
            replacement.follow(work.id for work in finished)
            self._replacements[term] = replacement

    def joined_replacement(self, effect: Effect, target: Target, edit: TextEdit, affected: list[LinkedSubtask]) -> bool:
        """Adds the edit to a term's follow-up, if it is only part of that replacement. Returns whether it did."""
        for term, replacement in self._replacements.items():
            if only_rewords(effect.change, term):
                finished, unfinished = self._finished_and_open(effect, affected)
                if unfinished:
                    self.edited(effect, target, edit, unfinished)
                replacement.pending.append(PendingEdit(target, edit))
                replacement.follow(work.id for work in finished)
                effect.new_work.append(replacement)
                return True
        return False

    def ask_for_review(self, affected: list[LinkedSubtask], lost_rules: list[str]) -> None:
        """Adds a subtask in which a person confirms that the requirements of all this work were meant to go."""
        review = _blank_subtask(PrdLink(kind=REVIEW, lost_rules=lost_rules), [])
        review.follow(work.id for work in affected)
        self.new_work.append(review)

    def drop_needless_reviews(self) -> None:
        """Drops each review for which most of the text is back."""
        for review in self._works:
            if review.kind == REVIEW and review.status == PLANNED:
                followed = set(review.link.follows)
                still_gone = [work for work in self._works if work.id in followed and work.link.gone]
                if 2 * len(still_gone) < len(followed):
                    self.set_status(review, OBSOLETE)

    def removed(self, effect: Effect, affected: dict[Target, list[LinkedSubtask]], *, retires: bool) -> None:
        """Drops the open work that has lost all its text. If it `retires`, it adds a subtask to undo finished work."""
        built: dict[Target, list[LinkedSubtask]] = {}
        for target, works in affected.items():
            for work in works:
                if work.status == COMPLETE:
                    effect.outcomes[work] = "stays Complete"
                    built.setdefault(target, []).append(work)
                elif not work.is_open:
                    continue
                elif work.targets or not work.item:
                    effect.outcomes[work] = f"stays {work.status}, for the rest of its text"
                else:
                    gone = [text._replace(status=work.node["status"]) for text in work.link.gone]
                    work.link = work.link._replace(gone=gone)
                    self.set_status(work, OBSOLETE)
                    effect.outcomes[work] = "is Obsolete"
        if built and retires:
            self.retire(effect, [*map(gone_text, built)], [work for works in built.values() for work in works])

    def retire(self, effect: Effect, gone: list[GoneText], finished: list[LinkedSubtask]) -> None:
        self.add(effect, _blank_subtask(PrdLink(kind=RETIRE, gone=gone), [])).follow(work.id for work in finished)

    def returned(self, effect: Effect, target: Target, former: list[FormerLink]) -> bool:
        """Revives the work of a requirement that is back. Returns False if it was retired, and must be built anew."""
        for work, gone in former:
            work.link = work.link._replace(gone=[other for other in work.link.gone if other is not gone])
        retirements = [work for work, _ in former if work.kind == RETIRE]
        if any(work.status not in (PLANNED, OBSOLETE) for work in retirements):
            return False
        followed = {name for work in retirements for name in work.link.follows}
        revived = [work for work in self._works if work.id in followed]
        for work, gone in former:
            if work.kind != RETIRE:
                self._link_again(effect, work, target, gone)
                revived.append(work)
            elif not work.link.gone and work.is_open:
                self.set_status(work, OBSOLETE)
                effect.outcomes[work] = "is Obsolete, as the requirement is back"
        last_seen = former[0].gone
        if last_seen.wording != target.wording:
            edit = TextEdit(last_seen.text, target.text, last_seen.wording)
            self.edited(effect, target, edit, list(dict.fromkeys(revived)))
        return True

    def _link_again(self, effect: Effect, work: LinkedSubtask, target: Target, gone: GoneText) -> None:
        work.targets.append(target._replace(whole=gone.whole))
        work.pending += [PendingEdit(target, edit) for edit in gone.pending]
        if gone.status and work.status == OBSOLETE:
            self.set_status(work, gone.status)
        effect.outcomes[work] = f"is linked again, as {work.status}"

    def word_new_follow_ups(self) -> None:
        """Writes the selectors of all new work, and the title, scope and points of each follow-up."""
        for work in self.new_work:
            work.node["prd_selectors"] = selectors_of(work.targets)
            if not work.is_ordinary:
                work.node |= wording_of(work) | {"story_points": points_of(work)}
                work.link = work.link._replace(drafted=wording_fingerprints(work.node))


def _may_share_a_follow_up(target: Target, built: tuple[LinkedSubtask, ...]) -> bool:
    """Whether an edit may join others that reach the same finished work.

    A rule with an id gets its own. So does an edit under work that is linked to a whole section, as that may have
    built several features.
    """
    if target.unit and target.unit.role is Role.RULE:
        return False
    if target.section.role is Role.RULE:
        return True
    return not any(link.whole for work in built for link in work.targets)


def _not_followed_by(follow_up: LinkedSubtask, finished: list[LinkedSubtask]) -> list[LinkedSubtask]:
    return [work for work in finished if work.id not in follow_up.link.follows]


def _waits_to_bring_in(work: LinkedSubtask, term: str) -> bool:
    if work.kind != TERM or work.status != PLANNED:
        return False
    return work.link.term[1].lower() == term.lower()


def _is_follow_up_on(work: LinkedSubtask, target: Target) -> bool:
    is_an_earlier_follow_up = work.kind == FOLLOW_UP and work.item is not None
    return is_an_earlier_follow_up and target in work.targets


def _note_edit(work: LinkedSubtask, target: Target, edit: TextEdit) -> bool:
    """Records an edit, from the text that the work was planned on. Returns True if that text is now back."""
    earlier = next((entry for entry in work.pending if entry.target == target and not entry.is_from_this_delta), None)
    if earlier is None:
        work.pending.append(PendingEdit(target, edit, is_from_this_delta=True))
        return False
    if earlier.edit.wording == target.wording:
        work.pending = [entry for entry in work.pending if entry.target != target]
        return True
    earlier.edit = earlier.edit._replace(after=edit.after)
    earlier.is_from_this_delta = True
    return False


def _blank_subtask(link: PrdLink, targets: list[Target]) -> LinkedSubtask:
    """Makes a subtask whose title and scope are written last, once all the changes that reach it are known."""
    return LinkedSubtask(subtask_node("", ""), link, targets)
