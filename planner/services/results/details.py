"""All that is known of one item."""

from dataclasses import dataclass

from planner.core.backlog.dependencies import Dependencies
from planner.core.backlog.tree import Item
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.worddiff import Segment, marked, word_diff
from planner.core.journal.notes import Note, read_notes
from planner.core.prd.targets import Target
from planner.errors import SessionFileError
from planner.services.claims import ClaimStore
from planner.services.loading.links import SessionLinks
from planner.services.results.items import Branch, ItemView, view_branch, view_item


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


def view_details(session_links: SessionLinks, item: Item) -> Shown:
    loaded, memory = session_links.loaded, session_links.ledger.of(item)
    warnings: list[str] = []
    works = _linked(session_links, item, warnings)
    targets = dict.fromkeys(target for work in works for target in work.targets)
    pending = works[0].pending if works and item.is_subtask else []
    related = {relative.id for relative in (item, *item.ancestors())}
    return Shown(
        session=loaded.session.key,
        item=view_item(loaded, item),
        parents=[loaded.id_of(parent) for parent in reversed(item.ancestors())],
        children=[view_branch(loaded, child) for child in item.children],
        blocked_by=[loaded.id_of(blocker) for blocker in Dependencies(loaded.backlog).blockers(item)],
        follows=[
            name if "/" in name else loaded.prefix + name
            for name in session_links.own_ledger.of(item).link.get("of", [])
        ],
        prd=[passage(target) for target in targets],
        edits=[view_edit(target.section.display_title, edit["before"], edit["after"]) for target, edit in pending],
        notes=[
            note for note in read_notes(session_links.ledger) if not note.retired and related.intersection(note.items)
        ],
        started=memory.started,
        finished=memory.finished,
        attempts=memory.attempts,
        last_error=memory.error,
        step=memory.step,
        tokens=sum(session_links.ledger.of(inner).tokens for inner in item.walk()),
        claimed_by=(ClaimStore(loaded.plan).holder(loaded, item) or {}).get("agent"),
        warnings=warnings,
    )


def _linked(session_links: SessionLinks, item: Item, warnings: list[str]) -> list[LinkedSubtask]:
    """A task shows the text of its subtasks. Above that, it would be most of the PRD."""
    linked = [inner for inner in (item.walk() if item.level >= 2 else [item]) if inner.is_subtask or inner.selectors]
    try:
        works = [session_links.work(inner) for inner in linked]
    except SessionFileError as error:
        warnings.append(f"{error.message} {error.hint}")
        return []
    if works and not any(work.targets for work in works) and item.is_subtask:
        gone = works[0].link.get("gone")
        warnings.append(f"“{gone[0]['title']}” has left the PRD." if gone else "This item has no link to the PRD.")
    warnings += [
        f"The selector {name} points at nothing."
        for name in item.selectors
        if not session_links.selectors.resolve(name)
    ]
    return works


def passage(target: Target) -> Passage:
    return Passage(target.selector, target.section.display_title, max(target.line, 1), target.text)


def view_edit(title: str, before: str, after: str) -> RequirementEdit:
    segments = word_diff(before, after)
    return RequirementEdit(title, marked(segments), segments)
