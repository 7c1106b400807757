"""One feature, with every place where the PRD states it."""

from dataclasses import dataclass, field

from planner.core.backlog.nodes import subtask_node
from planner.core.backlog.order import CLOSING_PHASE, LATER_RELEASES, SETUP_PHASE, Rank
from planner.core.backlog.status import COMPLETE, PLANNED
from planner.core.draft.subtask_text import estimate, scope_of, wording_fingerprints, work_text
from planner.core.draft.tags import NO_TAGS, Tags
from planner.core.fields import Json
from planner.core.journal.links import PrdLink
from planner.core.prd.document import Genre, Section
from planner.core.prd.introduction import stands_aside
from planner.core.prd.targets import Target, selectors_of
from planner.core.prd.vocabulary import lists_in, terms

_SHORT_TITLE = 5


@dataclass(eq=False)
class DraftFeature:
    title: str
    own: list[Target]  # the requirement, then its details
    genre: Genre = Genre.PROSE
    tags: Tags = NO_TAGS
    restatements: list["DraftFeature"] = field(default_factory=list)
    roadmap_line: int | None = None  # where the roadmap names it
    is_leftovers: bool = False  # lines of a summary, or criteria, that belong to no one feature

    @property
    def label(self) -> str:
        return self.tags.label

    @property
    def statements(self) -> list["DraftFeature"]:
        """The statement that owns the feature, then those that repeat it."""
        return [self, *self.restatements]

    @property
    def targets(self) -> list[Target]:
        return [target for statement in self.statements for target in statement.own]

    @property
    def section(self) -> Section:
        return self.own[0].section

    @property
    def text(self) -> str:
        return "\n\n".join(map(work_text, self.targets))

    @property
    def sets_up_project(self) -> bool:
        return any(_names_the_setup(statement.title) for statement in self.statements)

    @property
    def is_an_aside(self) -> bool:
        """Whether it reads as work, but stands among the context or the rules."""
        return not self.tags.phase and stands_aside(self.section)

    @property
    def rank(self) -> Rank:
        phase, priority = self.tags.phase, self.tags.priority
        if phase and self.tags.is_later:
            return Rank(LATER_RELEASES + phase.number, priority)
        if self.sets_up_project:
            return Rank(SETUP_PHASE, priority)
        if self.is_leftovers or self.is_an_aside:
            return Rank(CLOSING_PHASE, priority)
        if phase:
            return Rank(phase.number, priority)
        return Rank(None, priority)

    def node(self) -> Json:
        status = COMPLETE if self.tags.is_done else PLANNED
        selectors = selectors_of(self.targets)
        return subtask_node(
            self.title, scope_of(self.targets), points=estimate(self.text), selectors=selectors, status=status
        )

    def link(self, node: Json) -> PrdLink:
        return PrdLink(drafted=wording_fingerprints(node), rank=self.rank)


def _names_the_setup(title: str) -> bool:
    if "words.setup" in lists_in(title):
        return True
    return "words.groundwork" in lists_in(title) and len(terms(title)) <= _SHORT_TITLE
