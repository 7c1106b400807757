"""Which units of a section are requirements in their own right, and which are only their details."""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

from planner.core.hashes import fingerprint
from planner.core.prd.attributes import Attributes, read_tag, split_attributes
from planner.core.prd.document import STATEMENT_KINDS, Document, Genre, RoadmapPhase, Role, Section, Unit
from planner.core.prd.first_lines import read_body
from planner.core.prd.memo import Memo, remembered
from planner.core.prd.overrides import Overrides
from planner.core.prd.requirement_ids import CRITERIA_PREFIXES, opens_with_outline_number, prefix_of
from planner.core.prd.shape import bold_name, cells_of, is_field, is_lead_in, is_story, lead_in_of
from planner.core.prd.topics import (
    LISTS_OF_WORK,
    HeadingTopic,
    Topic,
    names_a_list,
    names_a_phase,
    sure_topic,
    topic_of,
)
from planner.core.prd.unit_roles import LeadIn, UnitDescriber
from planner.core.prd.unit_tags import is_later_part, is_later_work
from planner.core.prd.vocabulary import lists_of

_MANY_SECTIONS = 8


class _Marked(NamedTuple):
    """What a unit is found to be, whichever revision holds its section."""

    position: int  # among the section's units, before any is taken in as a detail
    details: tuple[int, ...]  # the positions of those that it takes in
    headline: str
    is_requirement: bool
    role: Role
    attributes: Attributes
    phase: RoadmapPhase | None


def read_units(document: Document, overrides: Overrides, memo: Memo) -> None:
    """Marks the requirements of each section, and joins their details to them."""
    sections, is_flat = document.sections, document.is_flat
    work_sections = [section for section in sections if section.role is Role.WORK and section.units]
    is_finely_headed = len(work_sections) >= _MANY_SECTIONS

    def mark(section: Section) -> tuple[_Marked, ...]:
        return _UnitMarker(section, overrides, is_flat=is_flat, is_finely_headed=is_finely_headed).mark()

    for section in sections:
        key = ("units", is_flat, is_finely_headed, _memo_key(section))
        section.units = [_as_marked(section.units, marked) for marked in remembered(memo, key, partial(mark, section))]
        if section.role is not Role.DETAIL:
            section.attributes = _section_attributes(section)


def _memo_key(section: Section) -> Hashable:
    """Returns all that `_UnitMarker` and `UnitDescriber` look at."""
    above = None
    if section.parent:
        above = section.parent.name, section.parent.phase
    layout = section.level, len(section.units), len({unit.block for unit in section.units})
    return fingerprint(section.text), layout, section.reading, section.attributes, section.phase, above


def _as_marked(units: list[Unit], marked: _Marked) -> Unit:
    unit = units[marked.position]
    unit.headline, unit.is_requirement = marked.headline, marked.is_requirement
    unit.role, unit.attributes, unit.phase = marked.role, marked.attributes, marked.phase
    for position in marked.details:
        _absorb(unit, units[position])
    return unit


class _UnitMarker:
    def __init__(self, section: Section, overrides: Overrides, *, is_flat: bool, is_finely_headed: bool) -> None:
        self._section, self._is_flat = section, is_flat
        self._is_finely_headed = is_finely_headed
        self._topic = _list_topic(section)
        self._describer = UnitDescriber(section, overrides)
        self._columns: list[frozenset[str]] = []
        self._lines_with_nested_items = {unit.under for unit in section.units}
        self._lines_over_stories = {unit.under for unit in section.units if unit.under and is_story(unit)}
        self._checklists = {unit.block for unit in section.units if unit.has_box and not unit.under}
        self._is_a_list = self._heading_announces_a_list()
        self._has_ids = any(unit.label and unit.kind != "row" for unit in section.units)

    def mark(self) -> tuple[_Marked, ...]:
        units = self._section.units
        details: dict[Unit, list[int]] = {}  # of each unit that stays, by position
        lead_in = self._describer.default
        nested: dict[int, LeadIn] = {}
        head: Unit | None = None  # the requirement that the following units may be details of
        for position, unit in enumerate(units):
            if unit.kind == "header":
                self._columns = [lists_of(cell) for cell in cells_of(unit)]
            lead_in = self._lead_in_from(unit, lead_in)
            above = nested.get(unit.under, lead_in)
            if unit.line in self._lines_with_nested_items:
                nested[unit.line] = self._describer.lead_in(unit.key, above)
            self._describer.describe(unit, above, self._columns)
            if head and not self._is_detail_of(head, unit, above):
                head = None
            if head and not is_later_part(unit, head):
                details[head].append(position)
                continue
            unit.is_requirement = is_later_work(unit) or self._is_requirement(unit, above)
            if unit.is_requirement and not head:
                head = unit
            details[unit] = []
        return tuple(_marked(units, position, details[unit]) for position, unit in enumerate(units) if unit in details)

    def _lead_in_from(self, unit: Unit, before: LeadIn) -> LeadIn:
        """Returns the lead-in that holds from this unit on. A plain paragraph ends any but that of a phase."""
        if unit.kind != "para" or unit.label:
            return before
        if line := lead_in_of(unit):
            return self._describer.lead_in(line, before)
        if before.phase:
            return before
        return self._describer.default

    def _is_detail_of(self, head: Unit, unit: Unit, lead_in: LeadIn) -> bool:
        if self._section.role is not Role.WORK and _follows_a_lead_in(unit, head):
            stands_alone = bool(unit.label) or unit.has_box
            return not stands_alone and unit.role is not Role.EXCLUDED  # it ends the sentence
        if unit.under or head.kind == "row":
            return False
        if unit.label and prefix_of(unit.label) not in CRITERIA_PREFIXES:
            return False
        if unit.role is not Role.WORK and not is_later_part(unit, head):
            return False
        if is_story(unit) and is_story(head):
            return False
        if lead_in.holds_details:
            return True
        if unit.kind == "para" and is_field(unit):
            return True
        if lead_in.lists_work or not _is_a_named_paragraph(head):
            return False
        has_a_name = unit.kind == "para" and bool(bold_name(unit))
        return bool(head.label) or not has_a_name

    def _is_requirement(self, unit: Unit, lead_in: LeadIn) -> bool:
        if self._section.is_of_one_feature:
            return False
        if unit.role is not Role.WORK or unit.kind not in STATEMENT_KINDS:
            return False
        if self._names_a_group(unit):
            return False
        if unit.label:
            return True
        if self._introduces_criteria(lead_in):
            return False
        if unit.has_box:
            return True
        if self._section.role is not Role.WORK:
            return unit.kind != "para" or not lead_in.lists_work
        if is_field(unit) and not is_story(unit):
            return False
        if unit.kind == "para":
            return self._is_paragraph_a_requirement(unit, lead_in)
        if unit.kind == "row":
            return self._are_rows_requirements()
        return self._is_item_a_requirement(unit, lead_in)

    def _names_a_group(self, unit: Unit) -> bool:
        """Whether it only heads the items nested in it, as `Phase 1` and `Must have` do."""
        if unit.line not in self._lines_with_nested_items:
            return False
        if unit.line in self._lines_over_stories:
            return True
        return names_a_phase(unit.key) or names_a_list(unit.key)

    def _introduces_criteria(self, lead_in: LeadIn) -> bool:
        """Whether what follows are a requirement's details. In a section of criteria, each stands alone."""
        if self._section.reading.genre is Genre.CRITERIA:
            return False
        return lead_in.holds_details and not lead_in.lists_work

    def _are_rows_requirements(self) -> bool:
        if any("columns.name" in lists for lists in self._columns):
            return True
        return self._is_a_list and not any("columns.context" in lists for lists in self._columns)

    def _heading_announces_a_list(self) -> bool:
        """Whether the heading itself announces a list of work, as `Features`, `Phase 1` and `Done` do."""
        if self._is_flat or sure_topic(self._topic):
            return True
        if names_a_phase(self._section.title) or self._is_roadmap_step():
            return True
        return bool(read_tag(self._section.name))

    def _is_roadmap_step(self) -> bool:
        parent = self._section.parent
        if not parent or parent.phase:
            return False
        return self._section.phase is not None

    def _is_paragraph_a_requirement(self, unit: Unit, lead_in: LeadIn) -> bool:
        if is_story(unit):
            return True
        leads_in = bool(lead_in_of(unit))
        if leads_in and lead_in.describes_its_items:
            return False
        if self._is_flat:
            return not is_lead_in(unit)
        if not self._is_a_list or self._has_ids:
            return False
        if leads_in and self._bold_lines_name_groups():
            return False
        return bool(bold_name(unit))

    def _bold_lines_name_groups(self) -> bool:
        """Whether a few bold lines stand over lists. Many, or lists of fields, name the requirements themselves."""
        heads = [unit for unit in self._section.units if unit.kind == "para" and bold_name(unit)]
        items = [unit for unit in self._section.units if unit.kind == "item"]
        lists_only_fields = bool(items) and all(map(is_field, items))
        return len(heads) < _MANY_SECTIONS // 2 and not lists_only_fields

    def _is_item_a_requirement(self, unit: Unit, lead_in: LeadIn) -> bool:
        if lead_in.lists_work or self._is_a_list:
            return True
        if is_story(unit) or opens_with_outline_number(unit.key):
            return True
        if unit.block in self._checklists and not unit.under:
            return True
        if lead_in.is_sentence and not bold_name(unit):
            return False
        if self._is_finely_headed:
            return False
        if self._topic or self._section.reading.genre is not Genre.PROSE:
            return True
        items = [other for other in self._section.units if other.kind == "item"]
        return len(items) > 1 and all(bold_name(other) for other in items)


def _list_topic(section: Section) -> HeadingTopic | None:
    """Returns the heading's topic, if that is a list of work or of criteria."""
    topic = topic_of(split_attributes(section.name)[0])
    if topic and topic.topic in (*LISTS_OF_WORK, Topic.CRITERIA):
        return topic
    return None


def _follows_a_lead_in(unit: Unit, head: Unit) -> bool:
    return unit.kind != "para" and bool(lead_in_of(head))


def _is_a_named_paragraph(unit: Unit) -> bool:
    """Whether it is a paragraph with an id, a bold name or the form of a story."""
    if unit.kind != "para":
        return False
    return bool(unit.label or bold_name(unit) or is_story(unit))


def _absorb(head: Unit, detail: Unit) -> None:
    gap = "\n" if detail.kind in ("item", "row") else "\n\n"
    head.text += gap + detail.text
    head.key += f" {detail.labelled_key}"
    if detail.block not in (head.block, *head.detail_blocks[-1:]):
        head.detail_blocks += (detail.block,)


def _marked(units: list[Unit], position: int, details: list[int]) -> _Marked:
    unit = units[position]
    attributes = unit.attributes
    if unit.is_requirement:
        body = [unit.text.partition("\n")[2], *(units[at].text for at in details)]
        attributes = attributes.over(read_body("\n".join(body)))
    return _Marked(position, tuple(details), unit.headline, unit.is_requirement, unit.role, attributes, unit.phase)


def _section_attributes(section: Section) -> Attributes:
    """Adds what a section's fields and boxes say. In a list of work, a status holds only for its own item."""
    parts = [section, *(inner for inner in section.walk() if inner.role is Role.DETAIL)]
    prose = [unit for part in parts for unit in part.prose]
    own = read_body("\n".join(unit.text for unit in prose if unit.kind != "code"))
    has_own_requirements = not all(map(is_later_part, section.requirements))
    if has_own_requirements or any(child.role is Role.WORK for child in section.children):
        own = own._replace(is_done=None)
    return own.over(section.attributes)._replace(is_done=section.attributes.over(own).is_done)
