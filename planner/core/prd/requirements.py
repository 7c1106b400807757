"""Which units of a section are requirements in their own right, and what is said about each."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from planner.core.backlog.nodes import shorten
from planner.core.prd.attributes import CROSS_MARKS, DONE_MARKS, NOTHING_SAID, Attributes, read_tag, split_attributes
from planner.core.prd.document import Document, Genre, RoadmapPhase, Role, Section, Unit
from planner.core.prd.labels import (
    CONTEXT_PREFIXES,
    CRITERIA_PREFIXES,
    RULE_PREFIXES,
    WORK_PREFIXES,
    opens_with_outline_number,
    prefix_of,
)
from planner.core.prd.memo import Memo
from planner.core.prd.openings import read_body, read_opening, read_row
from planner.core.prd.overrides import Overrides
from planner.core.prd.shape import (
    bold_name,
    cells_of,
    demands_a_mechanism,
    field_name,
    is_field,
    is_lead_in,
    is_link,
    is_metadata,
    is_story,
    lead_in_of,
    says_nothing,
)
from planner.core.prd.topics import (
    LISTS_OF_WORK,
    Certainty,
    HeadingTopic,
    Topic,
    names,
    names_a_list,
    phase_number,
    topic_of,
)
from planner.core.prd.vocabulary import lists_in, lists_of, terms

_MANY_SECTIONS = 8
_DECORATIVE_RUN = 2


class _LeadIn(NamedTuple):
    """What the line before a list says of its items."""

    role: Role
    lists_work: bool = False
    holds_details: bool = False  # criteria or fields of the requirement before
    is_sentence: bool = False  # its items may only finish it
    attributes: Attributes = NOTHING_SAID
    phase: RoadmapPhase | None = None


def read_units(document: Document, overrides: Overrides, memo: Memo) -> None:
    is_flat = len(document.sections) <= 2
    work_sections = [section for section in document.sections if section.role is Role.WORK and section.units]
    is_finely_headed = len(work_sections) >= _MANY_SECTIONS
    for section in document.sections:
        key = (is_flat, is_finely_headed, _all_that_bears_on(section))
        has_a_line_each = len({unit.line for unit in section.units}) == len(section.units)
        if has_a_line_each and (marked := memo.get(key)):
            _mark_like(section, marked)
        else:
            _UnitMarker(section, overrides, is_flat=is_flat, is_finely_headed=is_finely_headed).mark()
            memo[key] = section
        if section.role is not Role.DETAIL:
            section.attributes = _of_section(section)


def _all_that_bears_on(section: Section) -> Hashable:
    """Whatever `_UnitMarker` looks at must be here."""
    above = section.parent and (section.parent.name, section.parent.phase)
    return section.level, section.text, len(section.units), section.reading, section.attributes, section.phase, above


def _mark_like(section: Section, marked: Section) -> None:
    """`marked` is the same section in another revision."""
    by_line = {unit.line - section.line: unit for unit in section.units}
    section.units = [by_line[unit.line - marked.line] for unit in marked.units]
    for unit, model in zip(section.units, marked.units, strict=True):
        unit.text, unit.key, unit.headline, unit.is_requirement = (
            model.text,
            model.key,
            model.headline,
            model.is_requirement,
        )
        unit.role, unit.attributes, unit.phase = model.role, model.attributes, model.phase


class _UnitMarker:
    def __init__(self, section: Section, overrides: Overrides, *, is_flat: bool, is_finely_headed: bool) -> None:
        self._section, self._overrides, self._is_flat = section, overrides, is_flat
        self._is_finely_headed = is_finely_headed
        self._is_whole = section.role is Role.DETAIL or section.reading.is_feature
        topic = topic_of(split_attributes(section.name)[0])
        self._topic = topic if topic and topic.topic in (*LISTS_OF_WORK, Topic.CRITERIA) else None
        self._default = _LeadIn(Role.WORK if section.role is Role.DETAIL else section.role, phase=section.phase)
        self._columns: list[frozenset[str]] = []
        self._groups = {unit.under for unit in section.units}
        self._over_stories = {unit.under for unit in section.units if unit.under and is_story(unit)}
        self._checklists = {unit.block for unit in section.units if unit.checked is not None and not unit.under}
        self._is_a_list = self._is_list()
        self._has_ids = any(unit.label and unit.kind != "row" for unit in section.units)

    def mark(self) -> None:
        kept: list[Unit] = []
        lead_in = self._default
        nested: dict[int, _LeadIn] = {}
        head: Unit | None = None  # the requirement that the following units may be details of
        for unit in self._section.units:
            if unit.kind == "header":
                self._columns = [lists_of(cell) for cell in cells_of(unit)]
            line = lead_in_of(unit)
            if unit.kind == "para" and not unit.label and (line or not lead_in.phase):
                lead_in = self._lead_in(line, lead_in) if line else self._default
            above = nested.get(unit.under, lead_in)
            if unit.line in self._groups:
                nested[unit.line] = self._lead_in(unit.key, above)
            self._describe(unit, above)
            if head and self._is_detail_of(head, unit, above):
                _absorb(head, unit)
                continue
            unit.is_requirement = self._is_requirement(unit, above)
            head = unit if unit.is_requirement else None
            kept.append(unit)
        self._section.units = kept
        for unit in self._section.requirements:
            unit.attributes = _with_body(unit)

    def _lead_in(self, line: str, before: _LeadIn) -> _LeadIn:
        name, attributes = split_attributes(line)
        attributes = read_tag(name) or attributes
        topic = topic_of(name) if len(terms(name)) <= 12 else None
        sure = topic.topic if topic and topic.certainty > Certainty.PARTLY else None
        lead_in = self._default._replace(attributes=attributes, is_sentence=not sure and len(terms(name)) > 2)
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

    def _describe(self, unit: Unit, lead_in: _LeadIn) -> None:
        unit.role = self._role(unit, lead_in)
        if unit.kind not in ("para", "item", "row"):
            return
        unit.headline, own = read_row(unit, self._columns) if unit.kind == "row" else read_opening(unit)
        if own.is_done and self._is_tick_a_bullet(unit, lead_in):
            own = own._replace(is_done=None)
        if unit.checked is not None:
            own = own._replace(is_done=unit.checked or bool(own.is_done))
        unit.attributes = own.over(lead_in.attributes)
        unit.phase = lead_in.phase or self._own_phase(unit)
        is_crossed_out = self._section.reading.genre is Genre.SUMMARY and unit.key[:1] in CROSS_MARKS
        if unit.role is Role.WORK and (is_crossed_out or (own.is_deferred and not unit.label)):
            unit.role = Role.EXCLUDED

    def _role(self, unit: Unit, lead_in: _LeadIn) -> Role:
        prefix = prefix_of(unit.label)
        if forced := self._overrides.role_for(unit.label):
            return forced[0]
        if (is_metadata(unit) and not self._prescribes(unit)) or is_link(unit) or says_nothing(unit):
            return Role.CONTEXT
        if lead_in.role is Role.EXCLUDED or self._section.reading.is_forced:
            return lead_in.role
        if prefix in WORK_PREFIXES and self._section.reading.states_goals:
            return Role.WORK
        if lead_in.role is Role.RULE:
            is_deliverable = "deliverable.anywhere" in lists_of(field_name(unit)) and unit.kind == "item"
            return Role.WORK if prefix in WORK_PREFIXES or is_deliverable or demands_a_mechanism(unit) else Role.RULE
        if lead_in.role is Role.CONTEXT or prefix in CONTEXT_PREFIXES:
            return Role.CONTEXT
        if prefix in RULE_PREFIXES:
            return Role.RULE
        name = field_name(unit) if unit.kind != "row" else ""
        if name and names(name, Topic.EXCLUDED):
            return Role.EXCLUDED
        return Role.CONTEXT if "words.aside" in lists_of(name) and not unit.label else Role.WORK

    def _prescribes(self, unit: Unit) -> bool:
        """Among requirements or rules, an item such as `Version: 3.11` is one of them."""
        is_listed = unit.kind == "item" and self._section.parent is not None
        return is_listed and "words.prescribable" in lists_of(field_name(unit))

    def _is_tick_a_bullet(self, unit: Unit, lead_in: _LeadIn) -> bool:
        """Authors also tick what is in scope. To call that finished would hide work, so a run of ticks needs more."""
        if unit.key[:1] not in DONE_MARKS or split_attributes(unit.key[1:].lstrip("\ufe0f "))[1].is_done:
            return False
        if self._section.reading.genre is Genre.SUMMARY and not lists_in(self._section.name) & {
            "attributes.status",
            "attributes.done",
        }:
            return True
        items = [other for other in self._section.units if other.kind == unit.kind]
        is_all_ticks = len(items) > _DECORATIVE_RUN and all(other.key[:1] in DONE_MARKS for other in items)
        headings = " ".join(part.name for part in (self._section, *self._section.ancestors()[:1]))
        return (
            is_all_ticks
            and not lists_in(headings) & {"attributes.status", "attributes.done"}
            and not lead_in.attributes.is_done
        )

    def _own_phase(self, unit: Unit) -> RoadmapPhase | None:
        """From its opening, or from a column of phases."""
        texts = [unit.key]
        if unit.kind == "row":
            cells = zip(cells_of(unit), self._columns, strict=False)
            texts = [f"Phase {cell}" if cell.isdigit() else cell for cell, lists in cells if "words.phase" in lists]
        for text in texts:
            if (number := phase_number(text)) is not None:
                return RoadmapPhase(number, shorten(re.split(r" [—–-] |[(（]", text)[0], 60))
        return None

    def _is_detail_of(self, head: Unit, unit: Unit, lead_in: _LeadIn) -> bool:
        if (unit.label and prefix_of(unit.label) not in CRITERIA_PREFIXES) or unit.role is not Role.WORK or unit.under:
            return False
        if head.kind == "row" or (is_story(unit) and is_story(head)):
            return False
        if lead_in.holds_details or (unit.kind == "para" and is_field(unit)):
            return True
        if head.kind != "para" or not (head.label or bold_name(head) or is_story(head)):
            return False
        is_next_head = unit.kind == "para" and (lead_in.lists_work or (bool(bold_name(unit)) and not head.label))
        return not is_next_head and not lead_in.lists_work

    def _is_requirement(self, unit: Unit, lead_in: _LeadIn) -> bool:
        if self._is_whole or unit.role is not Role.WORK or unit.kind not in ("para", "item", "row"):
            return False
        is_group = unit.line in self._groups and (
            phase_number(unit.key) is not None or names_a_list(unit.key) or unit.line in self._over_stories
        )
        is_criterion = lead_in.holds_details and self._section.reading.genre is not Genre.CRITERIA
        if is_group or (is_criterion and not lead_in.lists_work and not unit.label):
            return False
        if unit.label or unit.checked is not None or self._section.role is not Role.WORK:
            return bool(unit.label) or unit.kind != "para"
        if is_field(unit) and not is_story(unit):
            return False
        if unit.kind == "para":
            return self._is_paragraph_a_requirement(unit, lead_in)
        if unit.kind == "row":
            names_features = any("columns.name" in lists for lists in self._columns)
            return names_features or (
                self._is_a_list and not any("columns.context" in lists for lists in self._columns)
            )
        return lead_in.lists_work or is_story(unit) or self._is_item_a_requirement(unit, lead_in)

    def _is_list(self) -> bool:
        """Whether the heading itself announces a list of work, as `Features`, `Phase 1` and `Done` do."""
        if self._is_flat or (self._topic and self._topic.certainty > Certainty.PARTLY):
            return True
        return (
            phase_number(self._section.title) is not None
            or self._is_roadmap_step()
            or bool(read_tag(self._section.name))
        )

    def _is_roadmap_step(self) -> bool:
        parent = self._section.parent
        return self._section.phase is not None and parent is not None and parent.phase is None

    def _is_paragraph_a_requirement(self, unit: Unit, lead_in: _LeadIn) -> bool:
        line = lead_in_of(unit)
        if is_story(unit):
            return True
        if line and (lead_in.lists_work or lead_in.holds_details or lead_in.attributes != NOTHING_SAID):
            return False
        if self._is_flat:
            return not is_lead_in(unit)
        return (
            self._is_a_list
            and bool(bold_name(unit))
            and not self._has_ids
            and (not line or not self._is_finely_listed())
        )

    def _is_finely_listed(self) -> bool:
        """A few bold lines over long lists name groups of requirements. Many name the requirements themselves."""
        heads = [unit for unit in self._section.units if unit.kind == "para" and bold_name(unit)]
        items = [unit for unit in self._section.units if unit.kind == "item"]
        return len(heads) < _MANY_SECTIONS // 2 and not (items and all(map(is_field, items)))

    def _is_item_a_requirement(self, unit: Unit, lead_in: _LeadIn) -> bool:
        if (
            self._is_a_list
            or opens_with_outline_number(unit.key)
            or (unit.block in self._checklists and not unit.under)
        ):
            return True
        if lead_in.is_sentence and not bold_name(unit):
            return False
        if self._is_finely_headed:
            return False
        if self._topic or self._section.reading.genre is not Genre.PROSE:
            return True
        items = [other for other in self._section.units if other.kind == "item"]
        return len(items) > 1 and all(bold_name(other) for other in items)


def _absorb(head: Unit, detail: Unit) -> None:
    head.text += f"\n\n{detail.text}" if detail.kind != "item" and detail.kind != "row" else f"\n{detail.text}"
    head.key += f" {detail.label} {detail.key}" if detail.label else f" {detail.key}"


def _with_body(unit: Unit) -> Attributes:
    return unit.attributes.over(read_body(unit.text.partition("\n")[2]))


def _of_section(section: Section) -> Attributes:
    """A feature's fields and boxes speak for the whole section. A list's speak only for their own items."""
    parts = [section, *(inner for inner in section.walk() if inner.role is Role.DETAIL)]
    own = read_body("\n".join(unit.text for part in parts for unit in part.prose if unit.kind != "code"))
    if section.requirements or any(child.role is Role.WORK for child in section.children):
        own = own._replace(is_done=None)
    return own.over(section.attributes)._replace(is_done=section.attributes.over(own).is_done)
