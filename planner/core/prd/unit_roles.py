"""A unit's role, attributes and phase, from its own words and from the line before its list."""

from typing import NamedTuple

from planner.core.prd.attributes import NOTHING_SAID, Attributes, read_tag, split_attributes
from planner.core.prd.document import Genre, RoadmapPhase, Role, Section, Unit
from planner.core.prd.overrides import Overrides
from planner.core.prd.requirement_ids import CONTEXT_PREFIXES, RULE_PREFIXES, is_work_id, prefix_of
from planner.core.prd.shape import demands_a_mechanism, field_name, is_link, is_metadata, says_nothing
from planner.core.prd.statements import force_of, is_log_entry
from planner.core.prd.topics import (
    LISTS_OF_WORK,
    Certainty,
    HeadingTopic,
    Topic,
    names,
    phase_number,
    sure_topic,
    topic_of,
)
from planner.core.prd.unit_tags import read_tags
from planner.core.prd.vocabulary import lists_of, terms


class LeadIn(NamedTuple):
    """What the line before a list says of its items."""

    role: Role
    lists_work: bool = False
    holds_details: bool = False  # criteria or fields of the requirement before
    is_sentence: bool = False  # its items may only finish it
    attributes: Attributes = NOTHING_SAID
    phase: RoadmapPhase | None = None

    @property
    def describes_its_items(self) -> bool:
        """Whether it says what they are, or gives them a status or a priority."""
        if self.lists_work or self.holds_details:
            return True
        return self.attributes._replace(release="") != NOTHING_SAID


class UnitDescriber:
    def __init__(self, section: Section, overrides: Overrides) -> None:
        self._section, self._overrides = section, overrides
        role = Role.WORK if section.role is Role.DETAIL else section.role
        self.default = LeadIn(role, phase=section.phase)

    def lead_in(self, line: str, before: LeadIn) -> LeadIn:
        """Reads the line before a list. `before` is the lead-in that held until then."""
        name, attributes = split_attributes(line)
        attributes = read_tag(name) or attributes
        length = len(terms(name))
        found = topic_of(name) if length <= 12 else None
        topic = sure_topic(found)
        lead_in = self.default._replace(attributes=attributes, is_sentence=not topic and length > 2)
        if self._section.reading.is_forced or self._section.role is Role.EXCLUDED:
            return lead_in
        if topic is Topic.EXCLUDED or attributes.is_deferred:
            return lead_in._replace(role=Role.EXCLUDED)
        number = phase_number(line)
        if number is not None:
            phase = self._section.phase or RoadmapPhase(number, name)
            return lead_in._replace(lists_work=True, is_sentence=False, phase=phase)
        lead_in = lead_in._replace(phase=before.phase)
        if topic is Topic.CRITERIA:
            return lead_in._replace(holds_details=True)
        if found and self._announces_work(found):
            return lead_in._replace(role=Role.WORK, lists_work=True)
        if found == (Topic.CONTEXT, Certainty.PLAINLY) or "words.aside" in lists_of(name):
            return lead_in._replace(role=Role.CONTEXT)
        if lead_in.role is Role.WORK and not self._section.is_of_one_feature:
            if topic is Topic.RULES:
                return lead_in._replace(role=Role.RULE)
            if topic in (Topic.CONTEXT, Topic.GOALS):
                return lead_in._replace(role=Role.CONTEXT)
        return lead_in._replace(holds_details="words.fields" in lists_of(name))

    def _announces_work(self, found: HeadingTopic) -> bool:
        """Whether a lead-in opens a list of work. Among the goals, it must say so plainly."""
        if sure_topic(found) not in LISTS_OF_WORK:
            return False
        if self._section.role is Role.WORK:
            return True
        return self._section.reading.states_goals and found.certainty is Certainty.PLAINLY

    def describe(self, unit: Unit, lead_in: LeadIn, columns: list[frozenset[str]]) -> None:
        unit.role = self._role(unit, lead_in)
        read_tags(unit, lead_in.attributes, lead_in.phase, columns)

    def _role(self, unit: Unit, lead_in: LeadIn) -> Role:
        if forced := self._overrides.role_for(unit.label):
            return forced[0]
        if self._has_no_content(unit):
            return Role.CONTEXT
        if lead_in.role is Role.EXCLUDED or self._section.reading.is_forced:
            return lead_in.role
        if self._is_work_among_goals(unit):
            return Role.WORK
        if lead_in.role is self._section.role and self._overrules_its_heading(unit):
            return Role.WORK
        if lead_in.role is Role.RULE:
            return Role.WORK if _is_work_among_rules(unit) else Role.RULE
        if lead_in.role is Role.CONTEXT:
            return Role.CONTEXT
        return self._role_among_work(unit)

    def _role_among_work(self, unit: Unit) -> Role:
        prefix = prefix_of(unit.label)
        if prefix in RULE_PREFIXES:
            return Role.RULE
        if prefix in CONTEXT_PREFIXES or self._is_log_entry(unit):
            return Role.CONTEXT
        if unit.kind == "row":
            return Role.WORK
        name = field_name(unit)
        if names(name, Topic.EXCLUDED) and "attributes.dropped" not in lists_of(name):
            return Role.EXCLUDED
        if "words.aside" in lists_of(name) and not unit.label:
            return Role.CONTEXT
        return Role.WORK

    def _has_no_content(self, unit: Unit) -> bool:
        """Whether it is only a fact about the document, a link, or a word such as `None`."""
        if is_metadata(unit) and not self._prescribes(unit):
            return True
        return is_link(unit) or says_nothing(unit)

    def _is_work_among_goals(self, unit: Unit) -> bool:
        if not self._section.reading.states_goals:
            return False
        return is_work_id(unit.label) or self._is_listed_under_the_title(unit)

    def _is_listed_under_the_title(self, unit: Unit) -> bool:
        """Whether it is a box that stands before the first section, or an item under a title such as `To do`."""
        if not self._section.reading.is_opening or unit.kind != "item":
            return False
        if unit.has_box:
            return True
        return names(self._section.name, Topic.REQUIREMENTS) and not field_name(unit)

    def _overrules_its_heading(self, unit: Unit) -> bool:
        needed = self._section.reading.overruled_by
        if needed is None:
            return False
        if prefix_of(unit.label) in CONTEXT_PREFIXES or "words.aside" in lists_of(field_name(unit)):
            return False
        return force_of(unit) >= needed

    def _is_log_entry(self, unit: Unit) -> bool:
        """Whether it records the past. The dates of a roadmap, or of a box, are yet to come."""
        if unit.has_box or self._section.reading.genre is Genre.ROADMAP:
            return False
        return unit.kind != "row" and is_log_entry(unit.key)

    def _prescribes(self, unit: Unit) -> bool:
        """Whether an item such as `Version: 3.11` stands among requirements or rules, and so is one of them."""
        is_listed = unit.kind == "item" and self._section.parent is not None
        return is_listed and "words.prescribable" in lists_of(field_name(unit))


def _is_work_among_rules(unit: Unit) -> bool:
    if is_work_id(unit.label) or demands_a_mechanism(unit):
        return True
    return unit.kind == "item" and "deliverable.anywhere" in lists_of(field_name(unit))
