"""Each statement's id, status, priority and release. Merging and ordering read these, and never the text."""

from collections.abc import Iterable
from typing import NamedTuple

from planner.core.prd.document import RoadmapPhase
from planner.core.prd.releases import CURRENT_RELEASE, FIRST_PHASE, mentions_current_release, release_number
from planner.core.prd.requirement_ids import canonical_label, prefix_of
from planner.core.prd.targets import Target, label_of
from planner.core.prd.topics import names_a_phase, names_one_feature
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
        if not self.series:
            return False
        return self.series == other.series and self.number != other.number

    def with_status_of(self, other: "Tags") -> "Tags":
        """Returns these, with a status or a priority that they leave unsaid taken from `other`."""
        tags = self
        if tags.is_done is None:
            tags = tags._replace(is_done=other.is_done)
        if tags.priority is None:
            tags = tags._replace(priority=other.priority)
        return tags

    def with_release_of(self, other: "Tags") -> "Tags":
        return self._replace(phase=other.phase, is_later=other.is_later)


NO_TAGS = Tags()


def tags_of(target: Target) -> Tags:
    """Gathers what the statement and the headings above it say."""
    said = target.section.attributes
    if target.unit:
        said = target.unit.attributes.over(said)
    series, number = _place_in_series(target)
    return Tags(
        label_of(target),
        series,
        number,
        said.is_done,
        said.priority,
        said.is_deferred,
        _later_of(target.part.phase, said.release),
        has_release_tag=bool(said.release),
        is_whole_phase=_is_whole_phase(target, said.release),
    )


def _place_in_series(target: Target) -> tuple[str, str]:
    if label := label_of(target):
        return prefix_of(label), canonical_label(label)
    section = target.section
    if target.unit or not section.number:
        return "", ""
    if names_one_feature(section.title):
        return terms(section.title)[0], section.number
    return "", ""


def _is_whole_phase(target: Target, release: str) -> bool:
    """Whether it opens with the name of a phase, and that was not read as a mere tag."""
    if not target.unit:
        return not release and names_a_phase(target.section.title)
    is_a_tag = release and not target.unit.phase
    return not is_a_tag and names_a_phase(target.unit.key)


def _later_of(phase: RoadmapPhase | None, release: str) -> RoadmapPhase | None:
    """Returns the later of a phase and a tagged release. Under `Phase 3`, a tag such as `(Phase 1)` only looks back."""
    number = release_number(release)
    if number is None or number == CURRENT_RELEASE:
        return phase
    if phase and phase.number >= number:
        return phase
    if release.isupper():
        release = release.capitalize()
    return RoadmapPhase(number, release)


def last_current_phase(stated: Iterable[Tags]) -> int:
    """Returns the current release's last phase: the one called the MVP, or the last of a roadmap that has a first."""
    roadmap = {tags.phase for tags in stated if tags.phase and not tags.has_release_tag}
    if named := [phase.number for phase in roadmap if mentions_current_release(phase.title)]:
        return max(named)
    numbers = [phase.number for phase in roadmap]
    if numbers and min(numbers) <= FIRST_PHASE:
        return max(FIRST_PHASE, *numbers)
    return FIRST_PHASE
