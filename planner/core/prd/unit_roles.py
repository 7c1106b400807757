"""A unit's role, attributes and phase, from its own words and from the line before its list."""

from typing import NamedTuple

from planner.core.prd.attributes import NOTHING_SAID, Attributes, read_tag, split_attributes
from planner.core.prd.document import Genre, RoadmapPhase, Role, Section, Unit
from planner.core.prd.overrides import Overrides
from planner.core.prd.requirement_ids import CONTEXT_PREFIXES, RULE_PREFIXES, WORK_PREFIXES, prefix_of
from planner.core.prd.shape import demands_a_mechanism, field_name, is_link, is_metadata, says_nothing
from planner.core.prd.statements import force_of, is_log_entry
from planner.core.prd.topics import LISTS_OF_WORK, Certainty, HeadingTopic, Topic, names, phase_number, topic_of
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


class UnitDescriber:
    def __init__(self, section: Section, overrides: Overrides, *, is_whole: bool) -> None:
        self._section, self._overrides, self._is_whole = section, overrides, is_whole
        self.default = LeadIn(Role.WORK if section.role is Role.DETAIL else section.role, phase=section.phase)

    def lead_in(self, line: str, before: LeadIn) -> LeadIn:
        name, attributes = split_attributes(line)
        attributes = read_tag(name) or attributes
        topic = topic_of(name) if len(terms(name)) <= 12 else None
        sure = topic.topic if topic and topic.certainty > Certainty.PARTLY else None
        lead_in = self.default._replace(attributes=attributes, is_sentence=not sure and len(terms(name)) > 2)
        if self._section.reading.is_forced or self._section.role is Role.EXCLUDED:
            return lead_in
        if sure is Topic.EXCLUDED or attributes.is_deferred:
            return lead_in._replace(role=Role.EXCLUDED)
        if (number := phase_number(line)) is not None:
            return lead_in._replace(
                lists_work=True, is_sentence=False, phase=self._section.phase or RoadmapPhase(number, name)
            )
        lead_in = lead_in._replace(phase=before.phase)
        if sure is Topic.CRITERIA:
            return lead_in._replace(holds_details=True)
        if sure in LISTS_OF_WORK and topic and (self._section.role is Role.WORK or self._may_hold_a_summary(topic)):
            return lead_in._replace(role=Role.WORK, lists_work=True)
        if topic == (Topic.CONTEXT, Certainty.PLAINLY) or "words.aside" in lists_of(name):
            return lead_in._replace(role=Role.CONTEXT)
        if sure in (Topic.RULES, Topic.CONTEXT, Topic.GOALS) and lead_in.role is Role.WORK and not self._is_whole:
            return lead_in._replace(role=Role.RULE if sure is Topic.RULES else Role.CONTEXT)
        return lead_in._replace(holds_details="words.fields" in lists_of(name))

    def _may_hold_a_summary(self, topic: HeadingTopic) -> bool:
        return self._section.reading.states_goals and topic.certainty is Certainty.PLAINLY

    def describe(self, unit: Unit, lead_in: LeadIn, columns: list[frozenset[str]]) -> None:
        unit.role = self._role(unit, lead_in)
        read_tags(unit, lead_in.attributes, lead_in.phase, columns)

    def _role(self, unit: Unit, lead_in: LeadIn) -> Role:
        prefix = prefix_of(unit.label)
        if forced := self._overrides.role_for(unit.label):
            return forced[0]
        if (is_metadata(unit) and not self._prescribes(unit)) or is_link(unit) or says_nothing(unit):
            return Role.CONTEXT
        if lead_in.role is Role.EXCLUDED or self._section.reading.is_forced:
            return lead_in.role
        if self._section.reading.states_goals and (prefix in WORK_PREFIXES or self._is_listed_under_the_title(unit)):
            return Role.WORK
        if lead_in.role is self._section.role and self._overrules_its_heading(unit):
            return Role.WORK
        if lead_in.role is Role.RULE:
            is_deliverable = "deliverable.anywhere" in lists_of(field_name(unit)) and unit.kind == "item"
            return Role.WORK if prefix in WORK_PREFIXES or is_deliverable or demands_a_mechanism(unit) else Role.RULE
        if lead_in.role is Role.CONTEXT or prefix in CONTEXT_PREFIXES:
            return Role.CONTEXT
        if prefix in RULE_PREFIXES:
            return Role.RULE
        if self._is_log_entry(unit):
            return Role.CONTEXT
        name = field_name(unit) if unit.kind != "row" else ""
        if name and names(name, Topic.EXCLUDED) and "attributes.dropped" not in lists_of(name):
            return Role.EXCLUDED
        return Role.CONTEXT if "words.aside" in lists_of(name) and not unit.label else Role.WORK

    def _is_listed_under_the_title(self, unit: Unit) -> bool:
        """A box that stands before the first section, or an item under a title such as `To do`."""
        if not self._section.reading.is_opening or unit.kind != "item":
            return False
        return unit.checked is not None or (names(self._section.name, Topic.REQUIREMENTS) and not field_name(unit))

    def _overrules_its_heading(self, unit: Unit) -> bool:
        needed = self._section.reading.overruled_by
        if needed is None or prefix_of(unit.label) in CONTEXT_PREFIXES or "words.aside" in lists_of(field_name(unit)):
            return False
        return force_of(unit) >= needed

    def _is_log_entry(self, unit: Unit) -> bool:
        """The dates of a roadmap are yet to come."""
        is_planned = unit.checked is not None or self._section.reading.genre is Genre.ROADMAP
        return unit.kind != "row" and not is_planned and is_log_entry(unit.key)

    def _prescribes(self, unit: Unit) -> bool:
        """Among requirements or rules, an item such as `Version: 3.11` is one of them."""
        is_listed = unit.kind == "item" and self._section.parent is not None
        return is_listed and "words.prescribable" in lists_of(field_name(unit))
