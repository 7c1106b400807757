"""Work, and the PRD text that it answers to.

tasks.json holds only selectors. What is finer is a `link`, which the journal keeps for each subtask:

lines, selectors  the snapshot lines of its requirements; they hold while tasks.json still has these selectors
whole             those of its selectors that mean all they cover
drafted           fingerprints of the title and scope as planner wrote them
pending           each edit since the work was planned: line, before, after, and the wording before
gone              each requirement that has left the PRD, so that the work revives if it returns
kind, of, term    for a follow-up: what sort, the work that it follows, and the replaced term
"""

from dataclasses import dataclass, field

from planner.core.backlog.status import CLOSED, read_status
from planner.core.backlog.tree import Item, Json
from planner.core.hashing import fingerprint
from planner.core.prd.document import Document, Section
from planner.core.prd.targets import Selectors, Target, at_lines, selectors_of

FOLLOW_UP, RETIRE, TERM = "follow-up", "retire", "term"


@dataclass(eq=False)
class LinkedSubtask:
    node: Json
    link: Json
    targets: list[Target]
    item: Item | None = None  # None for new work, and for an ancestor's
    inherited: bool = False
    pending: list[tuple[Target, Json]] = field(default_factory=list)

    @property
    def id(self) -> str:
        return str(self.node["id"])

    @property
    def status(self) -> str:
        return read_status(self.node["status"])

    @property
    def is_open(self) -> bool:
        return self.status not in CLOSED

    @property
    def kind(self) -> str | None:
        return self.link.get("kind")

    @property
    def is_unlinked(self) -> bool:
        return not self.targets and not self.kind and not self.link.get("gone")

    def stored_link(self) -> Json:
        link = {key: value for key, value in self.link.items() if key not in ("lines", "whole", "selectors", "pending")}
        link["pending"] = [edit | {"line": target.line} for target, edit in self.pending]
        if not all(target.whole for target in self.targets):
            link |= fine_link(self.targets)
        return {key: value for key, value in link.items() if value}


def fine_link(targets: list[Target]) -> Json:
    link = {"lines": [target.line for target in targets if not target.whole], "selectors": selectors_of(targets)}
    return link | ({"whole": whole} if (whole := selectors_of([target for target in targets if target.whole])) else {})


def drafted_mark(node: Json) -> Json:
    return {key: fingerprint(node[key]) for key in ("title", "context_scope")}


def linked_subtask(item: Item, link: Json, document: Document, selectors: Selectors) -> LinkedSubtask:
    is_fine = "lines" in link and link.get("selectors", []) == item.selectors
    targets = at_lines(document, link["lines"]) if is_fine else []
    targets += selectors.resolve_all(link.get("whole", []) if is_fine else item.selectors)
    work = LinkedSubtask(item.node, dict(link), targets, item)
    if work.is_open:
        work.pending = [
            (target, dict(edit)) for edit in link.get("pending", ()) for target in at_lines(document, [edit["line"]])
        ]
    return work


class LinkIndex:
    """Finds the work that answers to a piece of text."""

    def __init__(self, works: list[LinkedSubtask]) -> None:
        self._order = {work: position for position, work in enumerate(works)}
        self._exact: dict[Target, list[LinkedSubtask]] = {}
        self._above: dict[Section, list[LinkedSubtask]] = {}
        for work in works:
            for target in work.targets if work.kind != TERM else ():
                if target.whole and not target.unit:
                    self._above.setdefault(target.section, []).append(work)
                else:
                    self._exact.setdefault(target._replace(whole=False), []).append(work)

    def covering(self, targets: list[Target]) -> list[LinkedSubtask]:
        found = {work for target in targets for work in self._exact.get(target, ())}
        for section in {target.section for target in targets}:
            found.update(work for above in (section, *section.ancestors()) for work in self._above.get(above, ()))
        return sorted(found, key=self._order.__getitem__)
