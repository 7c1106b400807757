"""Subtasks, each with the PRD text that it answers to."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from planner.core.backlog.changes import Mention
from planner.core.backlog.status import CLOSED, read_status
from planner.core.backlog.tree import Item
from planner.core.fields import Json
from planner.core.journal.links import NO_LINK, TERM, PrdLink, TextEdit
from planner.core.prd.document import Document, Role, Section
from planner.core.prd.targets import Selectors, Target, at_lines, selectors_of


@dataclass(eq=False)
class PendingEdit:
    target: Target
    edit: TextEdit
    is_from_this_delta: bool = False


@dataclass(eq=False)
class LinkedSubtask:
    """A subtask with its link. `targets` and `pending` are the link's lines and edits, resolved in one document."""

    node: Json
    link: PrdLink
    targets: list[Target]
    item: Item | None = None  # None for new work, and for an ancestor's
    inherited: bool = False
    pending: list[PendingEdit] = field(default_factory=list)

    @property
    def id(self) -> str:
        return str(self.node["id"])

    @property
    def title(self) -> str:
        return str(self.node["title"])

    @property
    def status(self) -> str:
        return read_status(self.node["status"])

    @property
    def is_open(self) -> bool:
        return self.status not in CLOSED

    @property
    def kind(self) -> str | None:
        return self.link.kind

    @property
    def is_ordinary(self) -> bool:
        """Whether it builds a requirement, as against a follow-up, a retirement or the like."""
        return not self.kind

    @property
    def is_ordinary_item(self) -> bool:
        """Whether it is ordinary work that stands in this backlog, and so can be changed."""
        return self.item is not None and self.is_ordinary

    @property
    def is_unlinked(self) -> bool:
        if self.targets or self.link.gone:
            return False
        return self.is_ordinary

    def as_mention(self) -> Mention:
        return Mention(self.id, self.title, self.item.identity if self.item else None)

    def follow(self, ids: Iterable[str]) -> None:
        """Records that this is a follow-up to that finished work."""
        self.link = self.link._replace(follows=list(dict.fromkeys([*self.link.follows, *ids])))

    def stored_link(self) -> PrdLink:
        pending = [entry.edit._replace(line=entry.target.line) for entry in self.pending]
        return linked_to(self.targets, self.link._replace(pending=pending))


def linked_to(targets: list[Target], link: PrdLink = NO_LINK) -> PrdLink:
    """Returns the link to these targets. Where tasks.json's selectors say it all, it needs no lines."""
    lines = [target.line for target in targets if not target.whole]
    if not lines:
        return link._replace(lines=(), selectors=(), whole=())
    whole = selectors_of([target for target in targets if target.whole])
    return link._replace(lines=lines, selectors=selectors_of(targets), whole=whole)


def linked_subtask(item: Item, link: PrdLink, document: Document, selectors: Selectors) -> LinkedSubtask:
    if link.lines and list(link.selectors) == item.selectors:
        targets = at_lines(document, link.lines) + selectors.resolve_all(link.whole)
    else:
        targets = selectors.resolve_all(item.selectors)
    work = LinkedSubtask(item.node, link, targets, item)
    if work.is_open:
        work.pending = pending_edits(link, document)
    return work


class Orphans:
    """Requirements that have no link of their own, because their text was not split when the work was planned.

    Each belongs to the work that is linked to the paragraph, list item or section that held it.
    """

    def __init__(self, document: Document, linked_lines: Iterable[int]) -> None:
        linked = set(at_lines(document, linked_lines))
        self._of: dict[Target, list[Target]] = {}
        heading = Target(document.opening)
        latest: dict[int, Target] = {}  # for each origin, the last linked part that came from it
        for section in document.sections:
            if not section.origin:
                heading = Target(section)
            for target in (Target(section), *(Target(section, unit) for unit in section.units)):
                origin = target.part.origin
                if target in linked:
                    latest[origin] = target
                elif origin and _can_have_work(target):
                    self._of.setdefault(latest.get(origin, heading), []).append(target)

    def adopted_by(self, targets: list[Target]) -> list[Target]:
        return [orphan for target in targets for orphan in self._of.get(target, ())]


def _can_have_work(target: Target) -> bool:
    if target.unit:
        return target.unit.is_requirement
    return target.section.role in (Role.WORK, Role.DETAIL)


def pending_edits(link: PrdLink, document: Document) -> list[PendingEdit]:
    return [PendingEdit(target, edit) for edit in link.pending for target in at_lines(document, [edit.line])]


class LinkIndex:
    """Finds the work that answers to a piece of text."""

    def __init__(self, works: list[LinkedSubtask]) -> None:
        self._order = {work: position for position, work in enumerate(works)}
        self._exact: dict[Target, list[LinkedSubtask]] = {}
        self._above: dict[Section, list[LinkedSubtask]] = {}
        for work in works:
            if work.kind == TERM:
                continue
            for target in work.targets:
                if target.is_whole_section:
                    self._above.setdefault(target.section, []).append(work)
                else:
                    self._exact.setdefault(target._replace(whole=False), []).append(work)

    def within(self, subject: list[Target]) -> list[LinkedSubtask]:
        """Finds the work on any part of the subject. A section's units need not be read for that."""
        sections = {inner for part in subject if part.is_whole_section for inner in part.section.walk()}
        inside = [target for target in self._exact if target.section in sections]
        return self.covering([*(part._replace(whole=False) for part in subject), *map(Target, sections), *inside])

    def covering(self, targets: list[Target]) -> list[LinkedSubtask]:
        """Finds the work that is linked to one of the targets, or to a whole section that holds one."""
        found = {work for target in targets for work in self._exact.get(target, ())}
        for section in {target.section for target in targets}:
            found.update(work for above in (section, *section.ancestors()) for work in self._above.get(above, ()))
        return sorted(found, key=self._order.__getitem__)
