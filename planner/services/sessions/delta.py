"""A delta worked out in memory. `diff` shows it, and `start` writes it."""

from collections import Counter
from dataclasses import dataclass

from planner.core.backlog.tree import Json
from planner.core.delta.carry import Carry
from planner.core.delta.changes import KINDS, MODIFIED, Comparison
from planner.core.delta.effects import Effect
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.matching import Matching
from planner.core.delta.worddiff import Segment, marked, word_diff
from planner.core.draft.requirements import target_title
from planner.core.prd.document import Document
from planner.core.prd.targets import selectors_of
from planner.services.loading.links import SessionLinks


@dataclass
class WorkView:
    id: str
    title: str
    status: str
    outcome: str


@dataclass
class ChangeView:
    kind: str
    title: str
    selector: str | None
    old_selector: str | None
    requirement: str | None  # the requirement inside the section, if the change is to one alone
    requirement_id: str | None
    line: int | None
    old_line: int | None
    term: list[str] | None
    details: list[str]
    old_text: str
    new_text: str
    diff: str
    segments: list[Segment]
    affects: list[str]
    work: list[WorkView]
    new_work: list[WorkView]
    reason: str


def view_change(effect: Effect, prefix: str = "") -> ChangeView:
    change = effect.change
    target = change.new or change.old
    unit = target and target.unit
    segments = word_diff(change.before, change.after) if change.kind == MODIFIED else []
    new_section, old_section = (side.section if side else change.home for side in (change.new, change.old))
    return ChangeView(
        kind=change.kind,
        title=target.section.display_title if target else f"“{change.before}” is now “{change.after}”",
        selector=new_section.selector if new_section else None,
        old_selector=old_section.selector if old_section else None,
        requirement=target_title(target) if target and unit else None,
        requirement_id=(unit.label or None) if unit else None,
        line=max(change.new.line, 1) if change.new else None,
        old_line=max(change.old.line, 1) if change.old else None,
        term=[change.term.old, change.term.new] if change.term else None,
        details=change.details,
        old_text=change.before,
        new_text=change.after,
        diff=marked(segments),
        segments=segments,
        affects=[work_id(work, prefix) for work in effect.outcomes],
        work=[view_work(work, outcome, prefix) for work, outcome in effect.outcomes.items()],
        new_work=[view_work(work, "is new") for work in effect.new_work],
        reason=effect.reason,
    )


def work_id(work: LinkedSubtask, prefix: str) -> str:
    return work.id if work.inherited else prefix + work.id


def view_work(work: LinkedSubtask, outcome: str, prefix: str = "") -> WorkView:
    return WorkView(work_id(work, prefix), work.node["title"], work.status, outcome)


def count_kinds(changes: list[ChangeView]) -> dict[str, int]:
    counts = Counter(change.kind for change in changes)
    return {kind: counts[kind] for kind in KINDS if counts[kind]}


class Delta:
    """Changes the opened backlog, in memory only."""

    def __init__(
        self, session_links: SessionLinks, new: Document, session_number: str, *, reopen: bool = False
    ) -> None:
        works = [*session_links.inherited(), *session_links.works()]
        self.backlog = session_links.loaded.backlog
        self.carry = Carry(
            self.backlog, works, Comparison(Matching(session_links.document, new)), session_number, reopen=reopen
        )
        self.changes = [view_change(effect, session_links.loaded.prefix) for effect in self.carry.effects]
        self.new_phases = [
            change["item"] for change in self.backlog.changes if "added" in change and not change["parent"]
        ]
        self.summary = count_kinds(self.changes)
        self.unknown = [view_work(work, "has no link", session_links.loaded.prefix) for work in self.carry.unknown]
        carried, affected = set(works), {work for effect in self.carry.effects for work in effect.outcomes}
        self.new_work = [view_work(work, "is new") for work in self.carry.works if work not in carried]
        unsure = set(self.carry.unknown)
        self.kept = [
            view_work(work, "is kept")
            for work in works
            if not work.inherited and work not in affected and work not in unsure
        ]

    def links(self) -> dict[str, Json]:
        return {work.id: work.stored_link() for work in self.carry.works if not work.inherited}

    def inherited(self) -> list[Json]:
        return [
            {
                "item": work.id,
                "title": work.node["title"],
                "status": work.status,
                "selectors": selectors_of(work.targets),
                "link": work.link,
            }
            for work in self.carry.works
            if work.inherited
        ]
