"""The verdicts in a plan's journals, and whether each is still about the PRD's words."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from planner.core.backlog.status import COMPLETE
from planner.core.backlog.tree import Item
from planner.core.journal.evidence import Review, Verdict
from planner.core.journal.records import Record
from planner.core.prd.requirement_ids import canonical_label
from planner.core.trace.clauses import Clause
from planner.services.load.plan import LoadedSession
from planner.services.proof.clauses import Clauses


@dataclass
class VerdictView:
    requirement: str
    met: bool | None  # None if the code cannot show it
    evidence: list[str]
    reason: str
    by: str
    time: str
    out_of_date: bool  # its requirement has been edited since
    item: str | None  # the subtask whose share was judged; None for the whole product


class Judged(NamedTuple):
    """A verdict, with the review and the record that hold it."""

    verdict: Verdict
    review: Review
    record: Record
    item: str | None  # the id of the subtask whose share was judged

    def view(self, clause: Clause | None) -> VerdictView:
        verdict = self.verdict
        return VerdictView(
            requirement=verdict.requirement,
            met=verdict.met,
            evidence=list(verdict.evidence),
            reason=verdict.reason,
            by=self.review.by,
            time=self.record.time,
            out_of_date=not clause or clause.wording != verdict.wording,
            item=self.item,
        )


class Verdicts:
    def __init__(self, loaded: LoadedSession) -> None:
        self.clauses = Clauses(loaded)

    @cached_property
    def _by_key(self) -> dict[str, list[Judged]]:
        """The verdicts on each clause, oldest first, without those on work that never landed."""
        every: list[Judged] = []
        for source in self.clauses.main.with_bugfixes():
            if any(session.journal.has_verdicts() for session in source.carried_sessions):
                for entry in source.ledger.replayed:
                    if source.ledger.is_in_effect(entry.record) and not entry.record.error:
                        every += _verdicts_in(entry.record, source)
        found: dict[str, list[Judged]] = {}
        for judged in sorted(every, key=lambda judged: judged.record.position):
            found.setdefault(canonical_label(judged.verdict.requirement), []).append(judged)
        return found

    def __bool__(self) -> bool:
        return bool(self._by_key)

    def on(self, clause: Clause) -> list[Judged]:
        return self._by_key.get(canonical_label(clause.key), [])

    def last(self, clause: Clause) -> VerdictView | None:
        """The last verdict on a clause. That one subtask kept a rule says nothing of the product."""
        for judged in self.on(clause)[::-1]:
            is_telling = judged.verdict.is_own or judged.verdict.met is False
            if is_telling and not self._repeats_a_settled_doubt(judged, clause):
                return judged.view(clause)
        return None

    def _repeats_a_settled_doubt(self, judged: Judged, clause: Clause) -> bool:
        """Whether it says again that the code cannot show this, after someone else settled that by finding it met."""
        if judged.verdict.met is not None:
            return False
        was_unclear = is_settled = False
        for earlier in takewhile(lambda own: own is not judged, self.on(clause)):
            verdict = earlier.verdict
            if not verdict.is_own or verdict.wording != judged.verdict.wording:
                continue
            if verdict.met is None:
                was_unclear = True
            else:
                is_settled = was_unclear and verdict.met and earlier.review.by != judged.review.by
        return is_settled

    def last_on(self, key: str, work_ids: Collection[str]) -> list[VerdictView]:
        """The last verdict on the clause with this key or, if there is none, on each that this work answers to."""
        if not self:
            return []
        if named := self.clauses.find(key):
            clauses = [named]
        else:
            full_id = self.clauses.main.backlog.full_id
            clauses = [own for own in self.clauses.all if any(full_id(work.id) in work_ids for work in own.works)]
        return [last for last in map(self.last, clauses) if last]

    def on_the_product(self, clause: Clause) -> Judged | None:
        judged = [own for own in self.on(clause) if not own.record.items]
        return judged[-1] if judged else None

    def trees_accepted_as(self, tree: str) -> set[str]:
        """This code, and any earlier code whose review was completed on it."""
        reviews = [own.review for found in self._by_key.values() for own in found if not own.record.items]
        return {tree}.union(*(review.trees for review in reviews if review.trees[:1] == [tree]))

    def of_subtask(self, loaded: LoadedSession, item: Item) -> list[Judged]:
        """The verdicts of a subtask's last review, and any on its requirements from a later one of the product."""
        history = loaded.ledger.of(item)
        found = {own.verdict.requirement: own for own in _verdicts_in(history.reviewed_by, loaded)}
        since = history.reviewed_by or history.finished_by
        if self and item.status == COMPLETE:
            for clause in self.clauses.of(loaded, item):
                later = self.on_the_product(clause)
                if not later or self._repeats_a_settled_doubt(later, clause):
                    continue
                if not since or later.record.position > since.position:  # work may be imported as finished
                    found[clause.key] = later
        return list(found.values())

    def confirm(self, loaded: LoadedSession, item: Item) -> bool:
        """Whether each of the subtask's requirements was last found met, and no rule broken."""
        verdicts = [own.verdict for own in self.of_subtask(loaded, item)]
        if not verdicts or not Review("", verdicts).confirms:
            return False
        return bool(loaded.ledger.of(item).reviewed_by) or len(verdicts) == len(self.clauses.of(loaded, item))

    def view(self, judged: Judged, loaded: LoadedSession, item: Item) -> VerdictView:
        key = judged.verdict.requirement
        own = [clause for clause in self.clauses.of(loaded, item) if clause.key == key]
        return judged.view(own[0] if own else self.clauses.find(key))


def _verdicts_in(record: Record | None, source: LoadedSession) -> Iterator[Judged]:
    if record and record.review:
        item = source.backlog.full_id(record.items[0].id) if record.items else None
        for verdict in record.review.verdicts:
            yield Judged(verdict, record.review, record, item)
