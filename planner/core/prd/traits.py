"""What a section is besides its role: one feature or a list of them, of which genre, and in which phase."""

from functools import lru_cache

from planner.core.prd.attributes import PRIORITY_LISTS, Attributes, read_tag, split_attributes
from planner.core.prd.document import Genre, RoadmapPhase, Role, Section
from planner.core.prd.requirement_ids import STORY_PREFIXES, WORK_PREFIXES, prefix_of, section_label
from planner.core.prd.shape import columns_of, is_field, is_story, lead_in_of
from planner.core.prd.topics import (
    LISTS_OF_WORK,
    Certainty,
    HeadingTopic,
    Topic,
    names,
    names_one_feature,
    phase_number,
    topic_of,
)
from planner.core.prd.vocabulary import lists_of, opens_with, terms
from planner.core.prd.words import without_outline

TOPIC_GENRES = {
    Topic.REQUIREMENTS: Genre.REQUIREMENTS,
    Topic.STORIES: Genre.STORIES,
    Topic.ROADMAP: Genre.ROADMAP,
    Topic.SCOPE: Genre.SUMMARY,
    Topic.CRITERIA: Genre.CRITERIA,
}


def has_own_id(section: Section) -> bool:
    return prefix_of(section.number) in WORK_PREFIXES or names_one_feature(section.title)


def is_detail(section: Section, topic: HeadingTopic | None, parent: Section) -> bool:
    if parent.role not in (Role.WORK, Role.DETAIL) or has_own_id(section):
        return False
    sure = topic.topic if topic and topic.certainty > Certainty.PARTLY else None
    if sure is Topic.EXCLUDED or (topic == (Topic.CONTEXT, Certainty.PLAINLY)):
        return False
    if any(prefix_of(unit.label) in WORK_PREFIXES for inner in section.walk() for unit in inner.units):
        return False
    if parent.role is Role.DETAIL:
        return True
    return parent.reading.is_feature and not any(has_own_id(inner) for inner in section.walk())


def is_one_feature(section: Section, topic: Topic | None) -> bool:
    """Whether the heading names one piece of work, as against a list or a group of them."""
    inside = list(section.walk())[1:]
    if any(map(has_own_id, inside)) or any(
        prefix_of(unit.label) in WORK_PREFIXES for part in section.walk() for unit in part.units
    ):
        return False
    if has_own_id(section):
        return True
    is_list = topic in (*LISTS_OF_WORK, Topic.CRITERIA) or phase_number(section.title) is not None
    if is_list or len([unit for unit in section.units if unit.label or is_story(unit)]) > 1:
        return False
    has_id = bool(section_label(section))
    has_criteria = any(names(lead_in_of(unit) or "", Topic.CRITERIA) for unit in section.units)
    has_parts = any(
        names(child.name, Topic.CRITERIA) or "words.fields" in lists_of(child.name) for child in section.children
    )
    fields = [unit for unit in section.units if is_field(unit)]
    return has_id or has_criteria or has_parts or len(fields) > 1 or any(map(is_story, section.units))


def genre_of(section: Section, topic: HeadingTopic | None, parent: Section | None) -> Genre:
    inherited = parent.reading.genre if parent and parent.role is Role.WORK else Genre.PROSE
    if has_own_id(section):
        is_story_id = (
            prefix_of(section.number) in STORY_PREFIXES
            or opens_with(without_outline(section.title), "stories.anywhere")
            or "story" in terms(section.title)[:2]
        )
        return Genre.STORIES if is_story_id or inherited is Genre.STORIES else Genre.REQUIREMENTS
    if phase_number(section.title) is not None and inherited in (Genre.PROSE, Genre.SUMMARY):
        return Genre.ROADMAP
    own = TOPIC_GENRES.get(topic.topic) if topic else None
    if not topic or not own or (topic.certainty is Certainty.PARTLY and own is not Genre.REQUIREMENTS):
        return inherited
    if own is Genre.CRITERIA or (inherited is not Genre.ROADMAP and own is not Genre.REQUIREMENTS):
        return own
    is_overview = parent is not None and (parent.role is Role.CONTEXT or inherited is Genre.SUMMARY)
    if is_overview and own is Genre.REQUIREMENTS and not lists_finished_work(section.name):
        return Genre.SUMMARY
    return Genre.ROADMAP if inherited is Genre.ROADMAP else own


def phase_of(section: Section, parent: Section | None) -> RoadmapPhase | None:
    if parent and parent.phase:
        return parent.phase
    if section.role is not Role.WORK:
        return None
    title = split_attributes(without_outline(section.title))[0]
    if (number := phase_number(section.title)) is not None:
        return RoadmapPhase(number, title)
    is_step = parent and names(parent.name, Topic.ROADMAP) and not section.reading.is_feature
    if parent and is_step and not any(phase_number(sibling.title) is not None for sibling in parent.children):
        return RoadmapPhase(parent.children.index(section) + 1, title)
    is_one_list = (
        not parent and not section.children and not any(phase_number(unit.key) is not None for unit in section.units)
    )
    if (
        is_one_list
        and names(section.name, Topic.ROADMAP)
        and not any("words.phase" in lists for lists in columns_of(section))
    ):
        return RoadmapPhase(0, title)
    return None


@lru_cache(maxsize=8192)
def lists_finished_work(name: str) -> bool:
    """As `Completed features` and `Done` do."""
    if tag := read_tag(name):
        return bool(tag.is_done)
    return (
        opens_with(name, "attributes.done")
        and name.split()[0].lower() != "complete"
        and names(name, Topic.REQUIREMENTS)
    )


@lru_cache(maxsize=8192)
def heading_attributes(title: str, own_name: str) -> Attributes:
    """From its tags or, as in `Must have` and `High-priority features`, from its first words."""
    name, said = split_attributes(without_outline(title))
    if topic_of(split_attributes(own_name)[0]) or read_tag(name):
        priority = next((rank for rank, words in enumerate(PRIORITY_LISTS) if opens_with(name, words)), None)
        return said.over(Attributes(priority=priority))
    return said
