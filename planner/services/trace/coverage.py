"""The requirements of a session's PRD, each with its work."""

from dataclasses import dataclass
from functools import cached_property

from planner.core.backlog.status import OBSOLETE
from planner.core.delta.links import LinkedSubtask, LinkIndex
from planner.core.hashes import hash_text
from planner.core.journal.links import RETIRE
from planner.core.journal.records import REREAD
from planner.core.prd.targets import Target, at_lines, selectors_of, with_prose
from planner.core.protection import PRD_INDEX
from planner.core.trace.guess import Guesser
from planner.services.load.links import SessionLinks, Stated
from planner.services.proof.verdicts import Verdicts, VerdictView


@dataclass
class Link:
    item: str
    title: str
    status: str
    selectors: list[str]  # best first
    guessed: bool
    requirements: list[str]  # the ids of single requirements, such as FR-005


@dataclass
class Requirement:
    title: str
    selector: str | None
    line: int
    items: list[str]
    guessed_items: list[str]
    verdict: VerdictView | None = None  # the last


class Coverage:
    def __init__(self, session_links: SessionLinks) -> None:
        self._session_links, self._backlog = session_links, session_links.loaded.backlog
        self.works = [*session_links.works(), *session_links.inherited()]
        session = session_links.session
        is_another_tools = session.is_foreign and not session.owner
        is_rewritten = is_another_tools and hash_text(session.snapshot) != session.hash
        self._is_shifted = is_rewritten and not session.has(PRD_INDEX)  # so its selectors may point elsewhere

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self._session_links.document)

    @cached_property
    def links(self) -> list[Link]:
        return [self._link(work) for work in self.works if work.targets or not work.inherited]

    def _link(self, work: LinkedSubtask) -> Link:
        guessed = []
        if work.is_unlinked and work.item:
            guessed = self._guesser.guess(work.item)
        labels = [target.unit.label for target in work.targets if target.unit and target.unit.label]
        may_have_shifted = self._is_shifted and not work.inherited
        is_guess = work.is_unlinked or may_have_shifted
        return Link(
            self._backlog.full_id(work.id),
            work.title,
            work.status,
            selectors_of(work.targets) or guessed,
            is_guess,
            labels,
        )

    @cached_property
    def covered(self) -> dict[Stated, list[str]]:
        """Each requirement, with the ids of its work."""
        index = LinkIndex([work for work in self.works if work.status != OBSOLETE and work.kind != RETIRE])
        found = {}
        for entry in self._session_links.stated():
            items = [self._backlog.full_id(work.id) for work in index.covering(with_prose(entry.targets))]
            if items or not self._was_left_out(entry):
                found[entry] = items
        return found

    def requirements(self) -> list[Requirement]:
        """Each requirement with its work and its last verdict. A guess covers nothing, but is named."""
        guesses: dict[str | None, list[str]] = {}
        for link in self.links:
            is_a_guess = link.guessed and link.selectors
            if is_a_guess and link.status != OBSOLETE:
                guesses.setdefault(link.selectors[0], []).append(link.item)
        last = {}
        if verdicts := Verdicts(self._session_links.loaded):
            last = {clause.targets[0]: verdicts.last(clause) for clause in verdicts.clauses.all}
        found = []
        for entry, items in self.covered.items():
            first = entry.targets[0]
            guessed = guesses.get(first.selector, [])
            found.append(Requirement(entry.title, first.selector, max(first.line, 1), items, guessed, last.get(first)))
        return found

    def _was_left_out(self, entry: Stated) -> bool:
        """Whether the draft that this plan grew from read the text as no work. A later reading changes no old plan."""
        if self._first_linked is None or entry.targets[0].section.reading.is_forced:
            return False
        targets = with_prose(entry.targets)
        return self._first_linked.isdisjoint(targets) and not self._all_links.covering(targets)

    @cached_property
    def _all_links(self) -> LinkIndex:
        return LinkIndex(self.works)

    @cached_property
    def _first_linked(self) -> set[Target] | None:
        """The text that had work when the session began. None unless planner drafted all of the plan."""
        loaded, document = self._session_links.loaded, self._session_links.document
        records = [entry.record for entry in loaded.ledger.replayed]
        if not records or not records[0].drafted:
            return None
        if any(record.op in ("import", REREAD) for record in records):
            return None
        return set(at_lines(document, [line for state in loaded.baseline for line in state.link.lines]))
