"""Reading each section as work, a standing rule, context or excluded, by weighing the evidence for each."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from planner.core.prd.attributes import PRIORITY_LISTS, Attributes, read_tag, split_attributes
from planner.core.prd.document import Document, Genre, Reading, RoadmapPhase, Role, Section
from planner.core.prd.labels import (
    RULE_PREFIXES,
    STORY_PREFIXES,
    WORK_PREFIXES,
    canonical_label,
    labels_stated,
    prefix_of,
    section_label,
)
from planner.core.prd.overrides import Overrides, names_of
from planner.core.prd.shape import (
    columns_of,
    demands_a_mechanism,
    is_field,
    is_lead_in,
    is_link,
    is_metadata,
    is_story,
    lead_in_of,
    states_a_need,
)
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
from planner.core.prd.vocabulary import lists_in, lists_of, opens_with, terms
from planner.core.prd.words import without_outline

_HEADING_WEIGHTS = {Certainty.PARTLY: 1.5, Certainty.WHOLLY: 4.5, Certainty.PLAINLY: 7.0}
_TOPIC_ROLES = {
    Topic.EXCLUDED: Role.EXCLUDED,
    Topic.RULES: Role.RULE,
    Topic.CONTEXT: Role.CONTEXT,
    Topic.GOALS: Role.CONTEXT,
}
_TOPIC_GENRES = {
    Topic.REQUIREMENTS: Genre.REQUIREMENTS,
    Topic.STORIES: Genre.STORIES,
    Topic.ROADMAP: Genre.ROADMAP,
    Topic.SCOPE: Genre.SUMMARY,
    Topic.CRITERIA: Genre.CRITERIA,
}
_TOPIC_WORDS = {
    Topic.EXCLUDED: "what is left out or put off",
    Topic.CRITERIA: "acceptance criteria",
    Topic.RULES: "rules for all the work",
    Topic.STORIES: "stories",
    Topic.CONTEXT: "background",
    Topic.GOALS: "goals or an overview",
    Topic.ROADMAP: "a roadmap",
    Topic.SCOPE: "the scope",
    Topic.REQUIREMENTS: "requirements",
    Topic.DESIGN: "design",
}
_INHERITED_WEIGHTS = {Role.RULE: 3, Role.CONTEXT: 4.25, Role.DETAIL: 4.25, Role.EXCLUDED: 4.25}
_UNSURE_MARGIN = 1.0
_MANY_REQUIREMENTS = 5


class _Evidence(NamedTuple):
    role: Role
    weight: float
    reason: str


def read_sections(document: Document, overrides: Overrides) -> None:
    _SectionReader(document, overrides, design_is_work=True).read_all()
    if _listed_requirements(document) >= _MANY_REQUIREMENTS:
        _SectionReader(document, overrides, design_is_work=False).read_all()


def _listed_requirements(document: Document) -> int:
    listing = [
        section
        for section in document.sections
        if section.role is Role.WORK and section.reading.genre in (Genre.REQUIREMENTS, Genre.STORIES, Genre.ROADMAP)
    ]
    return sum(1 if section.reading.is_feature else len(section.units) for section in listing)


class _SectionReader:
    def __init__(self, document: Document, overrides: Overrides, *, design_is_work: bool) -> None:
        self._document, self._overrides, self._design_is_work = document, overrides, design_is_work
        self._mentions = Counter(labels_stated(document))

    def read_all(self) -> None:
        is_flat = len(self._document.sections) <= 2
        for section in self._document.sections:
            name = split_attributes(section.name)[0]
            section.attributes = _heading_attributes(section)
            parent = None if section.parent in self._document.covers else section.parent
            if forced := self._forced(section, parent):
                section.reading = forced
            elif is_flat:
                section.reading = Reading(
                    Role.WORK, "The PRD has no sections, so all of it is read as work.", Genre.REQUIREMENTS
                )
            elif section is self._document.opening or section in self._document.covers:
                section.reading = Reading(Role.CONTEXT, "It opens the document.", states_goals=True)
            else:
                section.reading = self._read(section, name, parent)
            section.phase = _phase(section, parent)
            if section.role is Role.WORK and not section.reading.is_feature and _lists_finished_work(name):
                section.attributes = section.attributes._replace(is_done=True)
            if parent:
                section.attributes = section.attributes.over(parent.attributes)

    def _forced(self, section: Section, parent: Section | None) -> Reading | None:
        if found := self._overrides.role_for(*names_of(section)):
            topic = topic_of(section.name)
            genre = _TOPIC_GENRES.get(topic.topic, Genre.PROSE) if topic else Genre.PROSE
            return Reading(found[0], f"The settings name it, as “{found[1]}”.", genre, is_forced=True)
        if parent and parent.reading.is_forced and parent.role is not Role.WORK:
            return parent.reading
        return None

    def _read(self, section: Section, name: str, parent: Section | None) -> Reading:
        topic = None if _has_own_id(section) else topic_of(name)
        if parent and parent.role is Role.EXCLUDED and not (topic and topic.topic is Topic.SCOPE):
            return Reading(Role.EXCLUDED, f"It is under “{parent.display_title}”, which is left out.")
        if section.attributes.is_deferred and not _has_own_id(section):
            return Reading(Role.EXCLUDED, "Its heading marks it as put off.")
        if parent and _is_detail(section, topic, parent):
            return Reading(Role.DETAIL, f"It is part of “{parent.display_title}”.", parent.reading.genre)
        evidence = [*self._from_heading(section, topic), *_from_parent(parent), *_from_shape(section)]
        totals = {role: sum(entry.weight for entry in evidence if entry.role is role) for role in Role}
        role, runner_up = sorted(totals, key=lambda role: -totals[role])[:2]
        reasons = [entry.reason for entry in sorted(evidence, key=lambda entry: -entry.weight) if entry.role is role]
        sure_topic = topic.topic if topic and topic.certainty > Certainty.PARTLY else None
        reading = Reading(role, f"{reasons[0]}.", is_unsure=totals[role] - totals[runner_up] <= _UNSURE_MARGIN)
        if role is Role.WORK:
            return reading._replace(genre=_genre(section, topic, parent), is_feature=_is_feature(section, sure_topic))
        is_under_goals = parent is not None and parent.reading.states_goals and not sure_topic
        return reading._replace(states_goals=role is Role.CONTEXT and (sure_topic is Topic.GOALS or is_under_goals))

    def _from_heading(self, section: Section, topic: HeadingTopic | None) -> Iterator[_Evidence]:
        yield _Evidence(Role.WORK, 0.5, "Nothing marks it as context, so it is kept")
        prefix = prefix_of(section.number)
        if "deliverable.anywhere" in lists_in(section.name) and section.parent and section.parent.role is Role.RULE:
            yield _Evidence(Role.WORK, 7.5, "Its heading names something to build")
        if prefix in RULE_PREFIXES and any(map(demands_a_mechanism, section.units)):
            yield _Evidence(Role.WORK, 12, "It is a non-functional requirement for which something must be built")
        elif prefix in RULE_PREFIXES:
            yield _Evidence(Role.RULE, 7, "Its id marks a non-functional requirement")
        elif prefix in WORK_PREFIXES or names_one_feature(section.title):
            yield _Evidence(Role.WORK, 9, "Its heading names one requirement")
        elif phase_number(section.title) is not None:
            yield _Evidence(
                Role.WORK, 7.5 if not topic or topic.topic is not Topic.EXCLUDED else 0, "Its heading names a phase"
            )
        if not self._design_is_work and section.units and all(unit.kind == "code" for unit in section.units):
            yield _Evidence(Role.RULE, 1, "It holds only code or a diagram")
        labels = [unit.label for unit in section.units if prefix_of(unit.label) in WORK_PREFIXES]
        if labels and all(self._mentions[canonical_label(label)] == 1 for label in labels):
            yield _Evidence(Role.WORK, 4.5, "It states requirements by ids that are stated nowhere else")
        if _lists_finished_work(section.name):
            yield _Evidence(Role.WORK, 4.5, "Its heading names finished work")
        if not topic:
            return
        role, reason = _TOPIC_ROLES.get(topic.topic, Role.WORK), f"Its heading names {_TOPIC_WORDS[topic.topic]}"
        weight = _HEADING_WEIGHTS[topic.certainty]
        if topic.topic is Topic.DESIGN:
            if self._design_is_work:
                weight = min(weight, 1.5)
            else:
                role, reason = Role.RULE, f"{reason}, and the requirements are listed elsewhere"
        elif topic == (Topic.GOALS, Certainty.WHOLLY) and section.parent and section.parent.children[0] is section:
            weight = _HEADING_WEIGHTS[Certainty.PLAINLY]  # it introduces the sections after it
        elif role is Role.EXCLUDED and topic.certainty > Certainty.PARTLY:
            weight = 20  # what is put off reads just like work
        yield _Evidence(role, weight, reason)


def _has_own_id(section: Section) -> bool:
    return prefix_of(section.number) in WORK_PREFIXES or names_one_feature(section.title)


def _from_parent(parent: Section | None) -> Iterator[_Evidence]:
    if not parent:
        return
    reason = f"It is under “{parent.display_title}”"
    if parent.role is not Role.WORK:
        yield _Evidence(parent.role, 1 if parent.reading.is_unsure else _INHERITED_WEIGHTS[parent.role], reason)
    elif parent.reading.genre is not Genre.PROSE or parent.reading.is_forced:
        yield _Evidence(Role.WORK, 3, reason)


def _from_shape(section: Section) -> Iterator[_Evidence]:
    written = [unit for unit in section.units if unit.kind not in ("code", "header") and not is_metadata(unit)]
    if any(is_story(unit) and unit.kind != "quote" for unit in written):
        yield _Evidence(Role.WORK, 2.5, "It has the form of a story")
    if any(states_a_need(unit.key) for unit in written):
        yield _Evidence(Role.WORK, 2, "It says what must, should or can be")
    if any("words.action" in lists_in(unit.key) for unit in written):
        yield _Evidence(Role.WORK, 1.25, "It describes what is to be done")
    if section_label(section) and any({"words.demand", "words.action"} <= lists_in(unit.key) for unit in written):
        yield _Evidence(Role.WORK, 2, "It has an id of its own, and demands that something be done")
    prefixes = {prefix_of(unit.label) for unit in written}
    if prefixes & RULE_PREFIXES and not prefixes & WORK_PREFIXES:
        yield _Evidence(Role.RULE, 7, "Its ids mark non-functional requirements")
    is_table = all(unit.kind == "row" or is_lead_in(unit) for unit in written)
    if (
        is_table
        and not prefixes & WORK_PREFIXES
        and len([lists for lists in columns_of(section) if "columns.context" in lists]) > 1
    ):
        yield _Evidence(Role.CONTEXT, 6, "Its table's columns are those of risks, metrics or history")
    if section.units and all(is_metadata(unit) or is_link(unit) for unit in section.units) and not section.children:
        yield _Evidence(Role.CONTEXT, 3, "It holds only links or facts about the document")
    if not written and "words.example" in lists_in(section.name) and any(unit.kind == "code" for unit in section.units):
        yield _Evidence(Role.CONTEXT, 4, "It only shows an example")
    items = [unit for unit in written if unit.kind in ("item", "row")]
    if items and "values.anywhere" in lists_in(section.name) and not any(states_a_need(unit.key) for unit in written):
        yield _Evidence(Role.RULE, 6, "It lists values or fields")


def _is_detail(section: Section, topic: HeadingTopic | None, parent: Section) -> bool:
    if parent.role not in (Role.WORK, Role.DETAIL) or _has_own_id(section):
        return False
    sure = topic.topic if topic and topic.certainty > Certainty.PARTLY else None
    if sure is Topic.EXCLUDED or (topic == (Topic.CONTEXT, Certainty.PLAINLY)):
        return False
    if any(prefix_of(unit.label) in WORK_PREFIXES for inner in section.walk() for unit in inner.units):
        return False
    if parent.role is Role.DETAIL:
        return True
    return parent.reading.is_feature and not any(_has_own_id(inner) for inner in section.walk())


def _is_feature(section: Section, topic: Topic | None) -> bool:
    """Whether the heading names one piece of work, as against a list or a group of them."""
    inside = list(section.walk())[1:]
    if any(map(_has_own_id, inside)) or any(
        prefix_of(unit.label) in WORK_PREFIXES for part in section.walk() for unit in part.units
    ):
        return False
    if _has_own_id(section):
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


def _genre(section: Section, topic: HeadingTopic | None, parent: Section | None) -> Genre:
    inherited = parent.reading.genre if parent and parent.role is Role.WORK else Genre.PROSE
    if _has_own_id(section):
        is_story_id = (
            prefix_of(section.number) in STORY_PREFIXES
            or opens_with(without_outline(section.title), "stories.anywhere")
            or "story" in terms(section.title)[:2]
        )
        return Genre.STORIES if is_story_id or inherited is Genre.STORIES else Genre.REQUIREMENTS
    if phase_number(section.title) is not None and inherited in (Genre.PROSE, Genre.SUMMARY):
        return Genre.ROADMAP
    own = _TOPIC_GENRES.get(topic.topic) if topic else None
    if not topic or not own or (topic.certainty is Certainty.PARTLY and own is not Genre.REQUIREMENTS):
        return inherited
    if own is Genre.CRITERIA or (inherited is not Genre.ROADMAP and own is not Genre.REQUIREMENTS):
        return own
    is_overview = parent is not None and (parent.role is Role.CONTEXT or inherited is Genre.SUMMARY)
    if is_overview and own is Genre.REQUIREMENTS and not _lists_finished_work(section.name):
        return Genre.SUMMARY
    return Genre.ROADMAP if inherited is Genre.ROADMAP else own


def _phase(section: Section, parent: Section | None) -> RoadmapPhase | None:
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


def _lists_finished_work(name: str) -> bool:
    """As `Completed features` and `Done` do."""
    if tag := read_tag(name):
        return bool(tag.is_done)
    return (
        opens_with(name, "attributes.done")
        and name.split()[0].lower() != "complete"
        and names(name, Topic.REQUIREMENTS)
    )


def _heading_attributes(section: Section) -> Attributes:
    """From its tags or, as in `Must have` and `High-priority features`, from its first words."""
    name, said = split_attributes(without_outline(section.title))
    if topic_of(split_attributes(section.name)[0]) or read_tag(name):
        priority = next((rank for rank, words in enumerate(PRIORITY_LISTS) if opens_with(name, words)), None)
        return said.over(Attributes(priority=priority))
    return said
