"""Each statement's id, status, priority and release. Merging and ordering read these, and never the text."""

from collections.abc import Iterable
from typing import NamedTuple

from planner.core.prd.document import RoadmapPhase
from planner.core.prd.releases import CURRENT_RELEASE, FIRST_PHASE, mentions_current_release, release_number
from planner.core.prd.requirement_ids import canonical_label, prefix_of, section_label
from planner.core.prd.targets import Target
from planner.core.prd.topics import names_one_feature, phase_number
from planner.core.prd.vocabulary import terms


class Tags(NamedTuple):
    label: str = ""  # its requirement id, as written
    series: str = ""  # the FR of FR-5, or the word of a heading such as `Story 5`
    number: str = ""  # what tells it from the others of its series
    is_done: bool | None = None
    priority: int | None = None
    is_deferred: bool = False
    phase: RoadmapPhase | None = None  # None is the current release
    has_release_tag: bool = False  # it names its own release, which no roadmap overrules
    is_whole_phase: bool = False  # it is a phase in one line, such as `Phase 2: search and export`
    is_later: bool = False  # its phase comes after the current release

    def is_another_of_series(self, other: "Tags") -> bool:
        return bool(self.series) and self.series == other.series and self.number != other.number

    def with_status_of(self, other: "Tags") -> "Tags":
        """These, with a status or a priority that they leave unsaid taken from `other`."""
        return self._replace(
            is_done=other.is_done if self.is_done is None else self.is_done,
            priority=other.priority if self.priority is None else self.priority,
        )

    def with_release_of(self, other: "Tags") -> "Tags":
        return self._replace(phase=other.phase, is_later=other.is_later)


NO_TAGS = Tags()


def tags_of(target: Target) -> Tags:
    """What the statement and the headings above it say."""
    section, unit = target.section, target.unit
    said = unit.attributes.over(section.attributes) if unit else section.attributes
    label = unit.label if unit else section_label(section)
    series, number = prefix_of(label), canonical_label(label)
    if not unit and not label and section.number and names_one_feature(section.title):
        series, number = terms(section.title)[0], section.number
    opens_with_phase = phase_number(unit.key if unit else section.title) is not None
    return Tags(
        label,
        series,
        number,
        said.is_done,
        said.priority,
        said.is_deferred,
        _later_of((unit or section).phase, said.release),
        has_release_tag=bool(said.release),
        is_whole_phase=opens_with_phase and not (said.release and not (unit and unit.phase)),
    )


def _later_of(phase: RoadmapPhase | None, release: str) -> RoadmapPhase | None:
    """Under `Phase 3`, a tag such as `(Phase 1)` only looks back."""
    number = release_number(release)
    if number is None or number == CURRENT_RELEASE or (phase and phase.number >= number):
        return phase
    return RoadmapPhase(number, release.capitalize() if release.isupper() else release)


def last_current_phase(stated: Iterable[Tags]) -> int:
    """The current release runs to the phase called the MVP, or else through a roadmap that has a first phase."""
    roadmap = {tags.phase for tags in stated if tags.phase and not tags.has_release_tag}
    if named := [phase.number for phase in roadmap if mentions_current_release(phase.title)]:
        return max(named)
    numbers = [phase.number for phase in roadmap]
    if numbers and min(numbers) <= FIRST_PHASE:
        return max(FIRST_PHASE, *numbers)
    return FIRST_PHASE
