"""Reading each section as work, a rule, context or excluded, by weighing the evidence for each."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import partial
from typing import NamedTuple

from planner.core.hashes import fingerprint
from planner.core.prd.attributes import split_attributes
from planner.core.prd.document import Document, Force, Genre, Reading, Role, Section, Unit
from planner.core.prd.introduction import preamble, subtitles
from planner.core.prd.memo import Memo, remembered
from planner.core.prd.overrides import Overrides, names_of
from planner.core.prd.requirement_ids import (
    RULE_PREFIXES,
    canonical_label,
    is_work_id,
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
    names_a_phase,
    sure_topic,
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
    count = 0
    for section in filter(_lists_features, document.sections):
        count += 1 if section.reading.is_feature else len(section.units)
    return count


def _lists_features(section: Section) -> bool:
    return section.role is Role.WORK and section.reading.genre in _LISTING_GENRES


class _SectionReader:
    def __init__(self, document: Document, overrides: Overrides, memo: Memo, *, design_is_work: bool) -> None:
        self._memo = memo
        self._document, self._overrides, self._design_is_work = document, overrides, design_is_work
        self._fingerprints = {section: fingerprint(section.text) for section in document.sections}
        self._mentions = Counter(labels_stated(document))

    def read_all(self) -> None:
        openers = [self._document.opening, *self._document.covers, *subtitles(self._document)]
        for section in self._document.sections:
            name = split_attributes(section.name)[0]
            section.attributes = heading_attributes(section.title, section.name)
            parent = None if section.parent in self._document.covers else section.parent
            if forced := self._forced(section, parent):
                section.reading = forced
            elif self._document.is_flat:
                section.reading = Reading(
                    Role.WORK, "The PRD has no sections, so all of it is read as work.", Genre.REQUIREMENTS
                )
            elif section in openers:
                section.reading = Reading(Role.CONTEXT, "It opens the document.", states_goals=True, is_opening=True)
            else:
                key = self._memo_key(section, parent)
                section.reading = remembered(self._memo, key, partial(self._read, section, name, parent))
            section.phase = phase_of(section, parent)
            may_be_a_list = section.role is Role.WORK and not section.reading.is_feature
            if may_be_a_list and lists_finished_work(name):
                section.attributes = section.attributes._replace(is_done=True)
            if parent:
                section.attributes = section.attributes.over(parent.attributes)

    def _memo_key(self, section: Section, parent: Section | None) -> Hashable:
        """Returns all that `_read` looks at. `parent` is None under a title, which `section.parent` then is."""
        texts = [(inner.level, self._fingerprints[inner]) for inner in section.walk()]
        mentions = [self._mentions[canonical_label(unit.label)] for unit in section.units if unit.label]
        inherited = place = None
        if parent:
            inherited = parent.reading, parent.title, bool(parent.units)
        if section.parent:
            place = section.parent.reading, _is_first_child(section)
        return "section", self._design_is_work, *texts, inherited, place, *mentions

    def _forced(self, section: Section, parent: Section | None) -> Reading | None:
        """Returns the reading that the settings give to the section, or to one above it."""
        if found := self._overrides.role_for(*names_of(section)):
            role, pattern = found
            genre = Genre.PROSE
            if topic := topic_of(section.name):
                genre = TOPIC_GENRES.get(topic.topic, Genre.PROSE)
            return Reading(role, f"The settings name it, as “{pattern}”.", genre, is_forced=True)
        if not parent or parent.role is Role.WORK:
            return None
        return parent.reading if parent.reading.is_forced else None

    def _read(self, section: Section, name: str, parent: Section | None) -> Reading:
        topic = None if has_own_id(section) else topic_of(name)
        if parent and _inherits_exclusion(parent, topic):
            return Reading(Role.EXCLUDED, f"It is under “{parent.display_title}”, which is left out.")
        if section.attributes.is_deferred and not has_own_id(section):
            return Reading(Role.EXCLUDED, "Its heading marks it as put off.")
        if parent and is_detail(section, topic, parent):
            return Reading(Role.DETAIL, f"It is part of “{parent.display_title}”.", parent.reading.genre)
        evidence = list(self._from_heading(section, topic))
        if topic:
            evidence += self._from_topic(section, topic)
        if parent:
            evidence += _from_parent(parent)
        evidence += _from_shape(section)
        reading = _weigh(evidence)
        if reading.role is Role.WORK:
            return reading._replace(
                genre=genre_of(section, topic, parent), is_feature=is_one_feature(section, sure_topic(topic))
            )
        return reading._replace(
            states_goals=reading.role is Role.CONTEXT and _states_goals(topic, parent),
            overruled_by=_force_to_overrule(section, reading.role, topic, parent),
        )

    def _from_heading(self, section: Section, topic: HeadingTopic | None) -> Iterator[_Evidence]:
        yield _Evidence(Role.WORK, 0.5, "Nothing marks it as context, so it is kept")
        is_among_rules = section.parent is not None and section.parent.role is Role.RULE
        if is_among_rules and "deliverable.anywhere" in lists_in(section.name):
            yield _Evidence(Role.WORK, 7.5, "Its heading names something to build")
        if prefix_of(section.number) in RULE_PREFIXES:
            if any(map(demands_a_mechanism, section.units)):
                yield _Evidence(Role.WORK, 12, "It is a non-functional requirement for which something must be built")
            else:
                yield _Evidence(Role.RULE, 7, "Its id marks a non-functional requirement")
        elif has_own_id(section):
            yield _Evidence(Role.WORK, 9, "Its heading names one requirement")
        elif names_a_phase(section.title) and not _is_about(topic, Topic.EXCLUDED):
            yield _Evidence(Role.WORK, 7.5, "Its heading names a phase")
        if not self._design_is_work and {unit.kind for unit in section.units} == {"code"}:
            yield _Evidence(Role.RULE, 2, "It holds only code or a diagram")
        labels = [unit.label for unit in section.units if is_work_id(unit.label)]
        if labels and all(self._mentions[canonical_label(label)] == 1 for label in labels):
            yield _Evidence(Role.WORK, 4.5, "It states requirements by ids that are stated nowhere else")
        if lists_finished_work(section.name):
            yield _Evidence(Role.WORK, 4.5, "Its heading names finished work")
        if is_log_entry(section.title):
            yield _Evidence(Role.CONTEXT, 3, "Its heading is the date of an entry in a log")

    def _from_topic(self, section: Section, topic: HeadingTopic) -> Iterator[_Evidence]:
        if _may_name_a_feature(section, topic) and describes_the_product(section.units):
            yield _Evidence(Role.WORK, 4.5, "Its heading may name a feature, and it says what the product does")
        role = _TOPIC_ROLES.get(topic.topic, Role.WORK)
        reason = f"Its heading names {_TOPIC_WORDS[topic.topic]}"
        weight = _HEADING_WEIGHTS[topic.certainty]
        if topic.topic is Topic.DESIGN:
            if self._design_is_work or _is_among_features(section):
                weight = min(weight, 1.5)
            else:
                role, reason = Role.RULE, f"{reason}, and the requirements are listed elsewhere"
        elif topic == (Topic.GOALS, Certainty.WHOLLY) and _is_first_child(section):
            weight = _HEADING_WEIGHTS[Certainty.PLAINLY]  # it introduces the sections after it
        elif sure_topic(topic) is Topic.EXCLUDED:
            weight = 20  # what is put off reads just like work
        yield _Evidence(role, weight, reason)


def _weigh(evidence: list[_Evidence]) -> Reading:
    """Picks the role with the most weight, and gives its weightiest reason."""
    totals = dict.fromkeys(Role, 0.0)
    for entry in evidence:
        totals[entry.role] += entry.weight
    role, runner_up = sorted(totals, key=lambda role: -totals[role])[:2]
    best = max((entry for entry in evidence if entry.role is role), key=lambda entry: entry.weight)
    return Reading(role, f"{best.reason}.", is_unsure=totals[role] - totals[runner_up] <= _UNSURE_MARGIN)


def _is_about(found: HeadingTopic | None, topic: Topic) -> bool:
    return found is not None and found.topic is topic


def _inherits_exclusion(parent: Section, topic: HeadingTopic | None) -> bool:
    return parent.role is Role.EXCLUDED and not _is_about(topic, Topic.SCOPE)


def _states_goals(topic: HeadingTopic | None, parent: Section | None) -> bool:
    if own := sure_topic(topic):
        return own is Topic.GOALS
    return parent is not None and parent.reading.states_goals


def _is_first_child(section: Section) -> bool:
    return section.parent is not None and section.parent.children[0] is section


def _is_among_features(section: Section) -> bool:
    return section.parent is not None and _lists_features(section.parent)


def _may_name_a_feature(section: Section, topic: HeadingTopic) -> bool:
    """Whether a heading of context may also name a feature, as `History` and `Feedback` may. `Background` may not."""
    return _is_weak_context(topic) and "context.doubtful" in lists_in(section.name)


def _is_weak_context(topic: HeadingTopic) -> bool:
    return topic.topic is Topic.CONTEXT and topic.certainty is not Certainty.PLAINLY


def _force_to_overrule(
    section: Section, role: Role, topic: HeadingTopic | None, parent: Section | None
) -> Force | None:
    """Returns how plainly a statement must ask for work to count as that, in a section that is not work.

    Design tells what is built, and rules may ask for something. Goals, personas and risks only seem to.
    """
    if role is Role.EXCLUDED:
        return None
    if parent and parent.role is not Role.WORK:
        inherited = parent.reading.overruled_by
        if inherited is None or not sure_topic(topic):
            return inherited
    if role is Role.RULE:
        return Force.DESCRIBES if _is_about(topic, Topic.DESIGN) else Force.ASKS
    if not topic or not _is_weak_context(topic):
        return None
    return Force.ASKS if _may_name_a_feature(section, topic) else Force.ORDERS


def _from_parent(parent: Section) -> Iterator[_Evidence]:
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
    if _is_a_table_of_context(section, written):
        yield _Evidence(Role.CONTEXT, 6, "Its table's columns are those of risks, metrics or history")
    if not written and _shows_an_example(section):
        yield _Evidence(Role.CONTEXT, 4, "It only shows an example")
    if "values.anywhere" in lists_in(section.name) and _is_a_list_that_asks_nothing(written):
        yield _Evidence(Role.RULE, 6, "It lists values or fields")


def _is_a_table_of_context(section: Section, written: list[Unit]) -> bool:
    is_a_table = all(unit.kind == "row" or is_lead_in(unit) for unit in written)
    if not is_a_table or any(is_work_id(unit.label) for unit in written):
        return False
    return sum("columns.context" in lists for lists in columns_of(section)) > 1


def _shows_an_example(section: Section) -> bool:
    return "words.example" in lists_in(section.name) and any(unit.kind == "code" for unit in section.units)


def _is_a_list_that_asks_nothing(units: list[Unit]) -> bool:
    has_items = any(unit.kind in ("item", "row") for unit in units)
    return has_items and not any(map(force_of, units))
