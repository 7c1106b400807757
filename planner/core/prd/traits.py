"""What a section is besides its role: one feature or a list of them, of which genre, and in which phase."""

from functools import lru_cache

from planner.core.prd.attributes import PRIORITY_LISTS, Attributes, read_tag, split_attributes
from planner.core.prd.document import Genre, RoadmapPhase, Role, Section
from planner.core.prd.requirement_ids import STORY_PREFIXES, is_work_id, prefix_of, section_label
from planner.core.prd.shape import columns_of, is_field, is_story, lead_in_of
from planner.core.prd.topics import (
    LISTS_OF_WORK,
    Certainty,
    HeadingTopic,
    Topic,
    names,
    names_a_phase,
    names_one_feature,
    phase_number,
    sure_topic,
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
    return is_work_id(section.number) or names_one_feature(section.title)


def _holds_a_work_id(section: Section) -> bool:
    return any(is_work_id(unit.label) for inner in section.walk() for unit in inner.units)


def is_detail(section: Section, topic: HeadingTopic | None, parent: Section) -> bool:
    """Whether it is part of the work of the section above it."""
    if parent.role not in (Role.WORK, Role.DETAIL):
        return False
    if has_own_id(section) or _holds_a_work_id(section):
        return False
    if sure_topic(topic) is Topic.EXCLUDED or topic == (Topic.CONTEXT, Certainty.PLAINLY):
        return False
    if parent.role is Role.DETAIL:
        return True
    return parent.reading.is_feature and not any(map(has_own_id, section.walk()))


def is_one_feature(section: Section, topic: Topic | None) -> bool:
    """Whether the heading names one piece of work, as against a list or a group of them."""
    inside = list(section.walk())[1:]
    if any(map(has_own_id, inside)) or _holds_a_work_id(section):
        return False
    if has_own_id(section):
        return True
    if topic in (*LISTS_OF_WORK, Topic.CRITERIA) or names_a_phase(section.title):
        return False
    statements = [unit for unit in section.units if unit.label or is_story(unit)]
    if len(statements) > 1:
        return False
    if section_label(section) or any(map(is_story, statements)):
        return True
    return _has_the_parts_of_a_feature(section)


def _has_the_parts_of_a_feature(section: Section) -> bool:
    """Whether it has criteria or fields, in its own text or as subsections."""
    if any(names(lead_in_of(unit) or "", Topic.CRITERIA) for unit in section.units):
        return True
    if any(names(child.name, Topic.CRITERIA) or "words.fields" in lists_of(child.name) for child in section.children):
        return True
    return sum(map(is_field, section.units)) > 1


def genre_of(section: Section, topic: HeadingTopic | None, parent: Section | None) -> Genre:
    inherited = Genre.PROSE
    if parent and parent.role is Role.WORK:
        inherited = parent.reading.genre
    if has_own_id(section):
        if inherited is Genre.STORIES or _has_a_story_id(section):
            return Genre.STORIES
        return Genre.REQUIREMENTS
    if names_a_phase(section.title) and inherited in (Genre.PROSE, Genre.SUMMARY):
        return Genre.ROADMAP
    own = _genre_named_by(topic)
    if own is None:
        return inherited
    is_under_context = parent is not None and parent.role is Role.CONTEXT
    is_in_an_overview = is_under_context or inherited is Genre.SUMMARY
    if own is Genre.REQUIREMENTS and is_in_an_overview:
        return own if lists_finished_work(section.name) else Genre.SUMMARY
    if inherited is Genre.ROADMAP and own is not Genre.CRITERIA:
        return Genre.ROADMAP
    return own


def _has_a_story_id(section: Section) -> bool:
    if prefix_of(section.number) in STORY_PREFIXES:
        return True
    return opens_with(without_outline(section.title), "stories.anywhere") or "story" in terms(section.title)[:2]


def _genre_named_by(topic: HeadingTopic | None) -> Genre | None:
    """Returns a topic's genre. Only for requirements is it enough that the last words of a heading name them."""
    if not topic:
        return None
    if topic.certainty is Certainty.PARTLY and topic.topic is not Topic.REQUIREMENTS:
        return None
    return TOPIC_GENRES.get(topic.topic)


def phase_of(section: Section, parent: Section | None) -> RoadmapPhase | None:
    if parent and parent.phase:
        return parent.phase
    if section.role is not Role.WORK:
        return None
    title = split_attributes(without_outline(section.title))[0]
    number = phase_number(section.title)
    if number is not None:
        return RoadmapPhase(number, title)
    if parent and _is_an_unnumbered_step(section, parent):
        return RoadmapPhase(parent.children.index(section) + 1, title)
    if not parent and _is_a_roadmap_without_phases(section):
        return RoadmapPhase(0, title)
    return None


def _is_an_unnumbered_step(section: Section, parent: Section) -> bool:
    """Whether it is a step of a roadmap whose headings number none."""
    if section.reading.is_feature or not names(parent.name, Topic.ROADMAP):
        return False
    return not any(names_a_phase(sibling.title) for sibling in parent.children)


def _is_a_roadmap_without_phases(section: Section) -> bool:
    if section.children or not names(section.name, Topic.ROADMAP):
        return False
    if any(names_a_phase(unit.key) for unit in section.units):
        return False
    return not any("words.phase" in lists for lists in columns_of(section))


@lru_cache(maxsize=8192)
def lists_finished_work(name: str) -> bool:
    """Whether a heading is like `Completed features` or `Done`."""
    if tag := read_tag(name):
        return bool(tag.is_done)
    if not opens_with(name, "attributes.done") or name.split()[0].lower() == "complete":
        return False
    return names(name, Topic.REQUIREMENTS)


@lru_cache(maxsize=8192)
def heading_attributes(title: str, own_name: str) -> Attributes:
    """Reads a heading's tags or, as in `Must have` and `High-priority features`, its first words."""
    name, said = split_attributes(without_outline(title))
    if topic_of(split_attributes(own_name)[0]) or read_tag(name):
        priority = next((rank for rank, words in enumerate(PRIORITY_LISTS) if opens_with(name, words)), None)
        return said.over(Attributes(priority=priority))
    return said
