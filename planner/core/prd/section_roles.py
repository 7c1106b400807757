"""Reading each section as work, a standing rule, context or excluded, by weighing the evidence for each."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import partial
from typing import NamedTuple

from planner.core.hashes import fingerprint
from planner.core.prd.attributes import split_attributes
from planner.core.prd.document import Document, Force, Genre, Reading, Role, Section
from planner.core.prd.introduction import preamble, subtitles
from planner.core.prd.memo import Memo, remembered
from planner.core.prd.overrides import Overrides, names_of
from planner.core.prd.requirement_ids import (
    RULE_PREFIXES,
    WORK_PREFIXES,
    canonical_label,
    labels_stated,
    prefix_of,
    section_label,
)
from planner.core.prd.shape import (
    columns_of,
    demands_a_mechanism,
    is_lead_in,
    is_metadata,
    is_story,
    states_a_need,
)
from planner.core.prd.statements import describes_the_product, force_of, is_log_entry
from planner.core.prd.topics import (
    Certainty,
    HeadingTopic,
    Topic,
    names_one_feature,
    phase_number,
    topic_of,
)
from planner.core.prd.traits import (
    TOPIC_GENRES,
    genre_of,
    has_own_id,
    heading_attributes,
    is_detail,
    is_one_feature,
    lists_finished_work,
    phase_of,
)
from planner.core.prd.vocabulary import lists_in

_HEADING_WEIGHTS = {Certainty.PARTLY: 1.5, Certainty.WHOLLY: 4.5, Certainty.PLAINLY: 7.0}
_TOPIC_ROLES = {
    Topic.EXCLUDED: Role.EXCLUDED,
    Topic.RULES: Role.RULE,
    Topic.CONTEXT: Role.CONTEXT,
    Topic.GOALS: Role.CONTEXT,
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
_LISTING_GENRES = (Genre.REQUIREMENTS, Genre.STORIES, Genre.ROADMAP)
_UNSURE_MARGIN = 1.0
_MANY_REQUIREMENTS = 5


class _Evidence(NamedTuple):
    role: Role
    weight: float
    reason: str


def read_sections(document: Document, overrides: Overrides, memo: Memo) -> None:
    _SectionReader(document, overrides, memo, design_is_work=True).read_all()
    if _listed_requirements(document) >= _MANY_REQUIREMENTS:
        _SectionReader(document, overrides, memo, design_is_work=False).read_all()
    for section in preamble(document):
        section.reading = section.reading._replace(is_preamble=True)


def _listed_requirements(document: Document) -> int:
    listing = [
        section
        for section in document.sections
        if section.role is Role.WORK and section.reading.genre in _LISTING_GENRES
    ]
    return sum(1 if section.reading.is_feature else len(section.units) for section in listing)


class _SectionReader:
    def __init__(self, document: Document, overrides: Overrides, memo: Memo, *, design_is_work: bool) -> None:
        self._memo = memo
        self._document, self._overrides, self._design_is_work = document, overrides, design_is_work
        self._fingerprints = {section: fingerprint(section.text) for section in document.sections}
        self._mentions = Counter(labels_stated(document))

    def read_all(self) -> None:
        is_flat = len(self._document.sections) <= 2
        openers = [self._document.opening, *self._document.covers, *subtitles(self._document)]
        for section in self._document.sections:
            name = split_attributes(section.name)[0]
            section.attributes = heading_attributes(section.title, section.name)
            parent = None if section.parent in self._document.covers else section.parent
            if forced := self._forced(section, parent):
                section.reading = forced
            elif is_flat:
                section.reading = Reading(
                    Role.WORK, "The PRD has no sections, so all of it is read as work.", Genre.REQUIREMENTS
                )
            elif section in openers:
                section.reading = Reading(Role.CONTEXT, "It opens the document.", states_goals=True, is_opening=True)
            else:
                key = self._all_that_bears_on(section, parent)
                section.reading = remembered(self._memo, key, partial(self._read, section, name, parent))
            section.phase = phase_of(section, parent)
            if section.role is Role.WORK and not section.reading.is_feature and lists_finished_work(name):
                section.attributes = section.attributes._replace(is_done=True)
            if parent:
                section.attributes = section.attributes.over(parent.attributes)

    def _all_that_bears_on(self, section: Section, parent: Section | None) -> Hashable:
        """Whatever `_read` looks at must be here."""
        above = section.parent
        return (
            "section",
            self._design_is_work,
            *((inner.level, self._fingerprints[inner]) for inner in section.walk()),
            parent and (parent.reading, parent.title, bool(parent.units)),
            above and (above.reading, above.children[0] is section),
            *(self._mentions[canonical_label(unit.label)] for unit in section.units if unit.label),
        )

    def _forced(self, section: Section, parent: Section | None) -> Reading | None:
        if found := self._overrides.role_for(*names_of(section)):
            topic = topic_of(section.name)
            genre = TOPIC_GENRES.get(topic.topic, Genre.PROSE) if topic else Genre.PROSE
            return Reading(found[0], f"The settings name it, as “{found[1]}”.", genre, is_forced=True)
        if parent and parent.reading.is_forced and parent.role is not Role.WORK:
            return parent.reading
        return None

    def _read(self, section: Section, name: str, parent: Section | None) -> Reading:
        topic = None if has_own_id(section) else topic_of(name)
        if parent and parent.role is Role.EXCLUDED and not (topic and topic.topic is Topic.SCOPE):
            return Reading(Role.EXCLUDED, f"It is under “{parent.display_title}”, which is left out.")
        if section.attributes.is_deferred and not has_own_id(section):
            return Reading(Role.EXCLUDED, "Its heading marks it as put off.")
        if parent and is_detail(section, topic, parent):
            return Reading(Role.DETAIL, f"It is part of “{parent.display_title}”.", parent.reading.genre)
        evidence = [*self._from_heading(section, topic), *_from_parent(parent), *_from_shape(section)]
        totals = {role: sum(entry.weight for entry in evidence if entry.role is role) for role in Role}
        role, runner_up = sorted(totals, key=lambda role: -totals[role])[:2]
        reasons = [entry.reason for entry in sorted(evidence, key=lambda entry: -entry.weight) if entry.role is role]
        sure_topic = topic.topic if topic and topic.certainty > Certainty.PARTLY else None
        reading = Reading(role, f"{reasons[0]}.", is_unsure=totals[role] - totals[runner_up] <= _UNSURE_MARGIN)
        if role is Role.WORK:
            return reading._replace(
                genre=genre_of(section, topic, parent), is_feature=is_one_feature(section, sure_topic)
            )
        is_under_goals = parent is not None and parent.reading.states_goals and not sure_topic
        states_goals = role is Role.CONTEXT and (sure_topic is Topic.GOALS or is_under_goals)
        return reading._replace(
            states_goals=states_goals, overruled_by=_force_to_overrule(section, role, topic, parent)
        )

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
            yield _Evidence(Role.RULE, 2, "It holds only code or a diagram")
        labels = [unit.label for unit in section.units if prefix_of(unit.label) in WORK_PREFIXES]
        if labels and all(self._mentions[canonical_label(label)] == 1 for label in labels):
            yield _Evidence(Role.WORK, 4.5, "It states requirements by ids that are stated nowhere else")
        if lists_finished_work(section.name):
            yield _Evidence(Role.WORK, 4.5, "Its heading names finished work")
        if is_log_entry(section.title):
            yield _Evidence(Role.CONTEXT, 3, "Its heading is the date of an entry in a log")
        if not topic:
            return
        if _may_name_a_feature(section, topic) and describes_the_product(section.units):
            yield _Evidence(Role.WORK, 4.5, "Its heading may name a feature, and it says what the product does")
        role, reason = _TOPIC_ROLES.get(topic.topic, Role.WORK), f"Its heading names {_TOPIC_WORDS[topic.topic]}"
        weight = _HEADING_WEIGHTS[topic.certainty]
        if topic.topic is Topic.DESIGN:
            if self._design_is_work or _is_among_features(section):
                weight = min(weight, 1.5)
            else:
                role, reason = Role.RULE, f"{reason}, and the requirements are listed elsewhere"
        elif topic == (Topic.GOALS, Certainty.WHOLLY) and section.parent and section.parent.children[0] is section:
            weight = _HEADING_WEIGHTS[Certainty.PLAINLY]  # it introduces the sections after it
        elif role is Role.EXCLUDED and topic.certainty > Certainty.PARTLY:
            weight = 20  # what is put off reads just like work
        yield _Evidence(role, weight, reason)


def _is_among_features(section: Section) -> bool:
    parent = section.parent
    return parent is not None and parent.role is Role.WORK and parent.reading.genre in _LISTING_GENRES


def _may_name_a_feature(section: Section, topic: HeadingTopic) -> bool:
    """As `History` and `Feedback` may, and `Background` does not."""
    is_doubtful = topic.certainty is not Certainty.PLAINLY and "context.doubtful" in lists_in(section.name)
    return topic.topic is Topic.CONTEXT and is_doubtful


def _force_to_overrule(
    section: Section, role: Role, topic: HeadingTopic | None, parent: Section | None
) -> Force | None:
    """Design tells what is built, and rules may ask for something. Goals, personas and risks only seem to."""
    if role is Role.EXCLUDED:
        return None
    has_own_topic = topic is not None and topic.certainty > Certainty.PARTLY
    if parent and parent.role is not Role.WORK and (parent.reading.overruled_by is None or not has_own_topic):
        return parent.reading.overruled_by
    if role is Role.RULE:
        return Force.DESCRIBES if topic and topic.topic is Topic.DESIGN else Force.ASKS
    if topic and topic.topic is Topic.CONTEXT and topic.certainty is not Certainty.PLAINLY:
        return Force.ASKS if "context.doubtful" in lists_in(section.name) else Force.ORDERS
    return None


def _from_parent(parent: Section | None) -> Iterator[_Evidence]:
    if not parent:
        return
    reason = f"It is under “{parent.display_title}”"
    if parent.role is not Role.WORK:
        yield _Evidence(parent.role, 1 if parent.reading.is_unsure else _INHERITED_WEIGHTS[parent.role], reason)
    elif parent.reading.genre is not Genre.PROSE or parent.reading.is_forced:
        yield _Evidence(Role.WORK, 3, reason)
    elif not parent.reading.is_unsure or not parent.units:
        yield _Evidence(Role.WORK, 1, reason)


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
    is_table = all(unit.kind == "row" or is_lead_in(unit) for unit in written)
    if (
        is_table
        and not prefixes & WORK_PREFIXES
        and len([lists for lists in columns_of(section) if "columns.context" in lists]) > 1
    ):
        yield _Evidence(Role.CONTEXT, 6, "Its table's columns are those of risks, metrics or history")
    if not written and "words.example" in lists_in(section.name) and any(unit.kind == "code" for unit in section.units):
        yield _Evidence(Role.CONTEXT, 4, "It only shows an example")
    items = [unit for unit in written if unit.kind in ("item", "row")]
    if items and "values.anywhere" in lists_in(section.name) and not any(map(force_of, written)):
        yield _Evidence(Role.RULE, 6, "It lists values or fields")
