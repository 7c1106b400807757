"""`trace`: which work answers to which requirement, and the story of one."""

from dataclasses import dataclass, field
from functools import cached_property

from planner.core.delta.links import RETIRE, Work, WorkIndex
from planner.core.draft.requirements import draft_requirements
from planner.core.hashing import hash_text
from planner.core.prd.targets import Target, selectors_of
from planner.core.trace.guess import Guesser
from planner.core.work.status import OBSOLETE
from planner.ops.delta import work_id
from planner.ops.memory import Recall
from planner.ops.plan import Plan, SessionName
from planner.ops.story import Chapter, tell_story
from planner.store.project import Location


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


@dataclass
class Trace:
    session: str
    links: list[Link]
    uncovered: list[Requirement]
    requirements: list[Requirement]
    subject: str | None = None
    story: list[Chapter] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def trace(subject: str | None = None, project: Location | None = None, *, session: SessionName = None) -> Trace:
    """Every link, and the requirements that have none. With a section, requirement id or item: its story."""
    plan = Plan.at(project)
    if subject is not None:
        opened, title, story = tell_story(plan, subject, session)
        named = {work.id for chapter in story for work in chapter.work}
        links = [link for link in Coverage(Recall(opened)).links if link.item in named]
        return Trace(opened.session.key, links, [], [], title, story)
    recall = Recall(plan.open(session))
    coverage = Coverage(recall)
    requirements = list(coverage.requirements.values())
    uncovered = [requirement for requirement in requirements if not requirement.items]
    return Trace(recall.session.key, coverage.links, uncovered, requirements, warnings=recall.warnings)


class Coverage:
    def __init__(self, recall: Recall) -> None:
        self._recall, self._prefix = recall, recall.opened.prefix
        self.works = [*recall.works(), *recall.inherited()]
        session = recall.session
        is_rewritten = session.is_foreign and not session.owner and hash_text(session.snapshot) != session.hash
        self._is_shifted = is_rewritten and not session.has("prd_index.txt")

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self._recall.document)

    @cached_property
    def links(self) -> list[Link]:
        return [self._link(work) for work in self.works if work.targets or not work.inherited]

    def _link(self, work: Work) -> Link:
        guessed = self._guesser.guess(work.item) if work.is_unlinked and work.item else []
        labels = [target.unit.label for target in work.targets if target.unit and target.unit.label]
        is_guess = work.is_unlinked or (self._is_shifted and not work.inherited)
        return Link(
            work_id(work, self._prefix),
            work.node["title"],
            work.status,
            selectors_of(work.targets) or guessed,
            is_guess,
            labels,
        )

    @cached_property
    def requirements(self) -> dict[Target, Requirement]:
        """A guess covers nothing, but is named."""
        index = WorkIndex([work for work in self.works if work.status != OBSOLETE and work.kind != RETIRE])
        guesses: dict[str, list[str]] = {}
        for link in self.links:
            if link.guessed and link.selectors and link.status != OBSOLETE:
                guesses.setdefault(link.selectors[0], []).append(link.item)
        found = {}
        for entry in draft_requirements(self._recall.document):
            first = entry.targets[0]
            inside = [
                Target(target.section, unit)
                for target in entry.targets
                if not target.unit
                for unit in target.section.prose
            ]
            items = [work_id(work, self._prefix) for work in index.covering(entry.targets + inside)]
            found[first] = Requirement(
                entry.title, first.selector, max(first.line, 1), items, guesses.get(first.selector or "", [])
            )
        return found
