"""Each delta of a lineage, beside the work that it affected."""

import re
from dataclasses import dataclass, field
from functools import partial

from planner.core.backlog.ids import ItemRef
from planner.core.delta.worddiff import Segment
from planner.core.journal.effects import WorkOutcome
from planner.core.prd.memo import remembered
from planner.errors import SessionFileError
from planner.services.load.plan import LoadedSession
from planner.services.results.deltas import ChangeView, count_kinds, view_effect
from planner.services.sessions.past_deltas import effects_between
from planner.services.sessions.preview import Diff
from planner.store.session import Session

_PAST = {"is": "was", "stays": "stayed", "asks": "asked", "marks": "marked", "puts": "put"}


@dataclass
class WorkMention:
    id: str
    title: str
    status: str  # today's, where the work was carried into the report's session
    outcome: str

    @property
    def then(self) -> str:
        """The outcome as a thing of the past."""
        return re.sub(r"[a-z]+", lambda word: _PAST.get(word[0], word[0]), self.outcome.removeprefix("now "))


@dataclass
class DeltaEdit:
    change: ChangeView
    before: list[Segment]
    after: list[Segment]
    work: list[WorkMention]


@dataclass
class DeltaStep:
    """From a parent to a session. A session with two parents has two."""

    session: str
    label: str
    parent: str
    summary: dict[str, int] = field(default_factory=dict)
    edits: list[DeltaEdit] = field(default_factory=list)
    unknown: int = 0  # how much work has no link, and so may or may not have been affected
    problem: str | None = None


class Deltas:
    def __init__(self, shown: LoadedSession, warnings: list[str]) -> None:
        self._shown, self._plan, self._warnings = shown, shown.plan, warnings
        self._carried = {session.key for session in shown.carried_sessions}

    def all(self) -> list[DeltaStep]:
        """Newest first."""
        session, lineage = self._shown.session, self._plan.lineage
        names = [] if session.owner else [session.name, *reversed(lineage.ancestors(session.name))]
        return [
            self._step(self._plan.sessions[parent], self._plan.sessions[name])
            for name in names
            for parent in lineage.parents[name]
        ]

    def _step(self, parent: Session, child: Session) -> DeltaStep:
        step = DeltaStep(child.name, child.label(self._plan.names), parent.label(self._plan.names))
        try:
            self._fill(step, parent, self._plan.view(child))
        except SessionFileError as error:
            step.problem = error.message
            self._warnings.append(error.message)
        return step

    def _fill(self, step: DeltaStep, parent: Session, child: LoadedSession) -> None:
        memo = {} if child.is_current else self._plan.worked_out
        effects, step.unknown = remembered(
            memo, ("effects", parent.key, step.session), partial(effects_between, parent, child)
        )
        step.summary = count_kinds(effects)
        for effect in effects:
            change = view_effect(effect)
            work = [
                self._mention(outcome, child.session) for outcome in effect.new_work if not self._was_replaced(outcome)
            ]
            work += [self._mention(outcome, parent) for outcome in effect.work]
            step.edits.append(DeltaEdit(change, _side(change, "old"), _side(change, "new"), work))

    def _was_replaced(self, outcome: WorkOutcome) -> bool:
        """An import may have taken the place of what the delta drafted."""
        history = self._shown.ledger.find(outcome.item)
        return history is not None and history.item is None

    def _mention(self, outcome: WorkOutcome, holder: Session) -> WorkMention:
        """By the id and status that it has in the report's session, if it was carried there."""
        ref = ItemRef.parse(outcome.item.id)
        if holder.key in self._carried and not ref.session:
            history = self._shown.ledger.find(outcome.item)
            item = history.item if history else None
            if holder.key == self._shown.session.key and not history:
                item = self._shown.backlog.items.get(ref.id)  # another tool's session has no journal
            if item:
                return WorkMention(self._shown.id_of(item), item.title, item.status, outcome.outcome)
        full_id = str(ref._replace(session=ref.session or holder.label(self._plan.names)))
        return WorkMention(full_id, outcome.item.title, outcome.status, outcome.outcome)


def preview_step(diff: Diff, label: str) -> DeltaStep:
    """The delta that `start` would make of the PRD as it is now."""
    step = DeltaStep("", diff.new, label, diff.summary, unknown=len(diff.unknown))
    for change in diff.changes:
        work = [WorkMention("", own.title, own.status, own.outcome) for own in change.new_work]
        work += [WorkMention(own.id, own.title, own.status, own.outcome) for own in change.work]
        step.edits.append(DeltaEdit(change, _side(change, "old"), _side(change, "new"), work))
    return step


def _side(change: ChangeView, side: str) -> list[Segment]:
    if change.segments:
        return [(kind, text) for kind, text in change.segments if kind in ("same", side)]
    text = change.old_text if side == "old" else change.new_text
    return [("same", text)] if text else []
