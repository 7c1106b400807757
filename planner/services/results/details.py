"""All that is known of one item."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from planner.core.backlog.dependencies import Dependencies
from planner.core.backlog.order import BLOCKED, USUAL_HANDLING, answer_command
from planner.core.backlog.tree import Item
from planner.core.delta.links import LinkedSubtask, PendingEdit
from planner.core.delta.worddiff import Segment, marked, word_diff
from planner.core.journal.notes import Note, read_notes
from planner.core.prd.lookup import labelled
from planner.core.prd.targets import Target
from planner.errors import PlannerError, SessionFileError
from planner.services.claims import ClaimStore
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession
from planner.services.results.attempts import Attempts, AttemptView
from planner.services.results.item_views import Branch, ItemView, view_branch, view_item
from planner.services.results.proof import Proof


@dataclass
class Passage:
    selector: str | None
    title: str
    line: int  # in the session's snapshot
    text: str


@dataclass
class RequirementEdit:
    """How a requirement has changed since the work was planned."""

    title: str
    diff: str
    segments: list[Segment]


@dataclass
class Shown:
    session: str
    item: ItemView
    parents: list[str]
    children: list[Branch]
    blocked_by: list[str]
    follows: list[str]
    prd: list[Passage]
    edits: list[RequirementEdit]
    notes: list[Note]
    started: str | None
    finished: str | None
    attempts: int
    last_error: str | None
    step: str | None
    tokens: int
    claimed_by: str | None
    warnings: list[str]
    priority: str | None = None  # a user's
    manual: bool = False
    hold: str | None = None
    hold_reason: str | None = None
    proof: Proof = field(default_factory=Proof)
    cost: float = 0  # in US dollars, where a host gave one
    followed_by: list[str] = field(default_factory=list)  # follow-ups, made as its PRD text changed
    attempt_history: list[AttemptView] = field(default_factory=list)  # those of runs, oldest first
    answer_with: str | None = None  # the command that answers its question, if it is blocked


class Details:
    """Holds what the details of a session's items share, so that many cost little more than one."""

    def __init__(self, loaded: LoadedSession) -> None:
        self._loaded, self._links, self._claims = loaded, SessionLinks(loaded), ClaimStore(loaded.plan)
        self._handling, self._warnings = loaded.handling(), loaded.journal_warnings()
        self._passage, self._attempts = cache(passage), Attempts(loaded)
        self.dependencies = Dependencies(loaded.backlog)
        self._notes = [note for note in read_notes(loaded.ledger, loaded.backlog) if not note.retired]
        self._follow_ups = follow_ups_in(loaded)
        self._notes_on: dict[str, list[int]] = {}
        for position, note in enumerate(self._notes):
            for name in note.items:
                self._notes_on.setdefault(name, []).append(position)

    def of(self, item: Item) -> Shown:
        loaded, warnings = self._loaded, list(self._warnings)
        history = loaded.ledger.of(item)
        works = _linked(self._links, item, warnings)
        targets = dict.fromkeys(target for work in works for target in work.targets)
        pending = works[0].pending if works and item.is_subtask else []
        related = [loaded.id_of(relative) for relative in (item, *item.ancestors())]
        noted = {position for name in related for position in self._notes_on.get(name, ())}
        claim = self._claims.holder(loaded, item)
        handling = self._handling.get(item, USUAL_HANDLING)
        return Shown(
            session=loaded.session.key,
            item=view_item(loaded, item),
            parents=[loaded.id_of(parent) for parent in reversed(item.ancestors())],
            children=[view_branch(loaded, child) for child in item.children],
            blocked_by=[loaded.id_of(blocker) for blocker in self.dependencies.blockers(item)],
            follows=[loaded.backlog.full_id(name) for name in loaded.own_ledger.of(item).link.follows],
            prd=[self._passage(target) for target in (*targets, *_cited(loaded, item))],
            edits=[_view_edit(entry) for entry in pending],
            notes=[self._notes[position] for position in sorted(noted)],
            started=history.started,
            finished=history.finished,
            attempts=history.attempts,
            last_error=history.error,
            step=history.step,
            tokens=sum(loaded.ledger.of(inner).tokens for inner in item.walk()),
            claimed_by=claim.agent if claim else None,
            warnings=warnings,
            priority=handling.priority,
            manual=handling.is_manual,
            hold=handling.hold,
            hold_reason=handling.hold_reason,
            cost=round(sum(loaded.ledger.of(inner).cost for inner in item.walk()), 6),
            followed_by=self._follow_ups.get(loaded.id_of(item), []),
            attempt_history=self._attempts.of(item),
            answer_with=answer_command(loaded.id_of(item)) if handling.hold == BLOCKED else None,
        )


def follow_ups_in(loaded: LoadedSession) -> dict[str, list[str]]:
    """The ids of a session's follow-ups, by the id of the finished work that they follow."""
    found: dict[str, list[str]] = {}
    full_id = loaded.backlog.full_id
    for history in loaded.own_ledger.histories:
        if history.item:
            for name in history.link.follows:
                found.setdefault(full_id(name), []).append(full_id(history.id))
    return found


def _linked(session_links: SessionLinks, item: Item, warnings: list[str]) -> list[LinkedSubtask]:
    """A task shows the text of its subtasks. Above that, it would be most of the PRD."""
    shown = item.walk() if item.level >= 2 else [item]
    linked = [inner for inner in shown if inner.is_subtask or inner.selectors]
    try:
        works = [session_links.work(inner) for inner in linked]
    except SessionFileError as error:
        warnings.append(f"{error.message} {error.hint}")
        return []
    if item.is_subtask and not works[0].targets:
        gone = works[0].link.gone
        warnings.append(f"“{gone[0].title}” has left the PRD." if gone else "This item has no link to the PRD.")
    warnings += [
        f"The selector {name} points at nothing."
        for name in item.selectors
        if not session_links.selectors.resolve(name)
    ]
    return works


def _cited(loaded: LoadedSession, item: Item) -> list[Target]:
    """For a bug, the requirements that its report names."""
    labels = loaded.own_ledger.of(item).link.cites
    with suppress(PlannerError):
        if labels:
            document = SessionLinks(loaded.plan.open()).document
            return [target for label in labels for target in labelled(document, label)[:1]]
    return []


def passage(target: Target) -> Passage:
    return Passage(target.selector, target.section.display_title, max(target.line, 1), target.text)


def _view_edit(pending: PendingEdit) -> RequirementEdit:
    segments = word_diff(pending.edit.before, pending.edit.after)
    return RequirementEdit(pending.target.section.display_title, marked(segments), segments)
