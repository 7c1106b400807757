"""The attempts that runs have made at a subtask, as the journal tells them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from planner.core.backlog.changes import FieldChange
from planner.core.backlog.status import COMPLETE, IMPLEMENTING
from planner.core.backlog.tree import Item
from planner.core.journal.records import ATTEMPT, RUN, Record
from planner.core.journal.turns import RecordedTurn
from planner.services.load.plan import LoadedSession
from planner.store.local.outputs import output_folder


@dataclass
class AttemptView:
    began: str
    outcome: Literal["landed", "failed", "held", "stopped", "under way"] = "stopped"
    counts: bool = True  # false if it was stopped, or the host or the set-up was at fault
    agent: str | None = None  # builder or fallback
    host: str | None = None
    error: str | None = None
    last_words: str = ""
    denied: list[str] = field(default_factory=list)
    log: str | None = None  # a folder, if this machine has it
    kept: str | None = None

    @property
    def why_it_failed(self) -> str:
        """The error, without the last words with which it may end."""
        return (self.error or "").removesuffix(self.last_words).rstrip()


class Attempts:
    def __init__(self, loaded: LoadedSession) -> None:
        self._loaded = loaded

    @cached_property
    def _records(self) -> dict[Item | None, list[Record]]:
        found: dict[Item | None, list[Record]] = {}
        for entry in self._loaded.ledger.replayed:
            if entry.record.op in (ATTEMPT, RUN) and entry.items:
                found.setdefault(entry.items[0].item, []).append(entry.record)
        return found

    def of(self, item: Item) -> list[AttemptView]:
        """Oldest first."""
        views: list[AttemptView] = []
        records = self._records.get(item, [])
        for record in records:
            if record.op == ATTEMPT:
                views.append(AttemptView(record.time, counts=self._loaded.ledger.is_in_effect(record)))
            elif views:
                _note_outcome(views[-1], record)
            if views and record.turn:
                self._note_turn(views[-1], record.turn)
        if views and records[-1].op == ATTEMPT and item.status == IMPLEMENTING:
            views[-1].outcome = "under way"
        return views

    def _note_turn(self, view: AttemptView, turn: RecordedTurn) -> None:
        view.kept = turn.kept or view.kept
        if not turn.agent:
            return  # the next run wrote it, after a kill
        view.agent, view.host = turn.agent, turn.host or None
        view.last_words, view.denied = turn.last_words, list(turn.denied)
        project = self._loaded.plan.project
        if folder := output_folder(project, turn.log):
            view.log = project.disk.display_path(folder)


def _note_outcome(view: AttemptView, record: Record) -> None:
    if record.error:
        view.outcome, view.error = "failed", record.error
    elif view.outcome == "failed":
        return  # what follows only gives the subtask back
    elif any(change.hold for change in record.handling):
        view.outcome = "held"
    elif any(isinstance(change, FieldChange) and change.new == COMPLETE for change in record.changes):
        view.outcome = "landed"
    else:
        view.outcome = "stopped"
