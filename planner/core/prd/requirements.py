"""Which units of a section are requirements in their own right, and which are only their details."""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

from planner.core.hashes import fingerprint
from planner.core.prd.attributes import NOTHING_SAID, Attributes, read_tag, split_attributes
from planner.core.prd.document import Genre, RoadmapPhase, Role, Section, Unit
from planner.core.prd.first_lines import read_body
from planner.core.prd.memo import Memo, remembered
from planner.core.prd.overrides import Overrides
from planner.core.prd.requirement_ids import CRITERIA_PREFIXES, opens_with_outline_number, prefix_of
from planner.core.prd.shape import bold_name, cells_of, is_field, is_lead_in, is_story, lead_in_of
from planner.core.prd.topics import LISTS_OF_WORK, Certainty, Topic, names_a_list, phase_number, topic_of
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


def read_units(sections: list[Section], overrides: Overrides, memo: Memo) -> None:
    is_flat = len(sections) <= 2
    work_sections = [section for section in sections if section.role is Role.WORK and section.units]
    is_finely_headed = len(work_sections) >= _MANY_SECTIONS

    def mark(section: Section) -> tuple[_Marked, ...]:
        return _UnitMarker(section, overrides, is_flat=is_flat, is_finely_headed=is_finely_headed).mark()

    for section in sections:
        key = ("units", is_flat, is_finely_headed, _all_that_bears_on(section))
        section.units = [_as_marked(section.units, marked) for marked in remembered(memo, key, partial(mark, section))]
        if section.role is not Role.DETAIL:
            section.attributes = _of_section(section)


def _all_that_bears_on(section: Section) -> Hashable:
    """Whatever `_UnitMarker` or `UnitDescriber` looks at must be here."""
    above = section.parent and (section.parent.name, section.parent.phase)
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
        self._is_whole = section.role is Role.DETAIL or section.reading.is_feature
        topic = topic_of(split_attributes(section.name)[0])
        self._topic = topic if topic and topic.topic in (*LISTS_OF_WORK, Topic.CRITERIA) else None
        self._describer = UnitDescriber(section, overrides, is_whole=self._is_whole)
        self._columns: list[frozenset[str]] = []
        self._groups = {unit.under for unit in section.units}
        self._over_stories = {unit.under for unit in section.units if unit.under and is_story(unit)}
        self._checklists = {unit.block for unit in section.units if unit.checked is not None and not unit.under}
        self._is_a_list = self._is_list()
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
            line = lead_in_of(unit)
            if unit.kind == "para" and not unit.label and (line or not lead_in.phase):
                lead_in = self._describer.lead_in(line, lead_in) if line else self._describer.default
            above = nested.get(unit.under, lead_in)
            if unit.line in self._groups:
                nested[unit.line] = self._describer.lead_in(unit.key, above)
            self._describer.describe(unit, above, self._columns)
            is_detail = head is not None and self._is_detail_of(head, unit, above)
            if head and is_detail and not is_later_part(unit, head):
                details[head].append(position)
                continue
            unit.is_requirement = is_later_work(unit) or self._is_requirement(unit, above)
            if not is_detail:
                head = unit if unit.is_requirement else None
            details[unit] = []
        return tuple(_marked(units, position, details[unit]) for position, unit in enumerate(units) if unit in details)

    def _is_detail_of(self, head: Unit, unit: Unit, lead_in: LeadIn) -> bool:
        if self._section.role is not Role.WORK and lead_in_of(head) and unit.kind != "para":
            return not unit.label and unit.checked is None and unit.role is not Role.EXCLUDED  # it ends the sentence
        if (unit.label and prefix_of(unit.label) not in CRITERIA_PREFIXES) or unit.under:
            return False
        if unit.role is not Role.WORK and not is_later_part(unit, head):
            return False
        if head.kind == "row" or (is_story(unit) and is_story(head)):
            return False
        if lead_in.holds_details or (unit.kind == "para" and is_field(unit)):
            return True
        if head.kind != "para" or not (head.label or bold_name(head) or is_story(head)):
            return False
        is_next_head = unit.kind == "para" and (lead_in.lists_work or (bool(bold_name(unit)) and not head.label))
        return not is_next_head and not lead_in.lists_work

    def _is_requirement(self, unit: Unit, lead_in: LeadIn) -> bool:
        if self._is_whole or unit.role is not Role.WORK or unit.kind not in ("para", "item", "row"):
            return False
        is_group = unit.line in self._groups and (
            phase_number(unit.key) is not None or names_a_list(unit.key) or unit.line in self._over_stories
        )
        is_criterion = lead_in.holds_details and self._section.reading.genre is not Genre.CRITERIA
        if is_group or (is_criterion and not lead_in.lists_work and not unit.label):
            return False
        if unit.label or unit.checked is not None:
            return True
        if self._section.role is not Role.WORK:
            return unit.kind != "para" or not lead_in.lists_work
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

    def _is_paragraph_a_requirement(self, unit: Unit, lead_in: LeadIn) -> bool:
        line = lead_in_of(unit)
        if is_story(unit):
            return True
        gives_a_status = lead_in.attributes._replace(release="") != NOTHING_SAID
        if line and (lead_in.lists_work or lead_in.holds_details or gives_a_status):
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

    def _is_item_a_requirement(self, unit: Unit, lead_in: LeadIn) -> bool:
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
    if detail.block not in (head.block, *head.detail_blocks[-1:]):
        head.detail_blocks += (detail.block,)


def _marked(units: list[Unit], position: int, details: list[int]) -> _Marked:
    unit = units[position]
    attributes = unit.attributes
    if unit.is_requirement:
        body = [unit.text.partition("\n")[2], *(units[at].text for at in details)]
        attributes = attributes.over(read_body("\n".join(body)))
    return _Marked(position, tuple(details), unit.headline, unit.is_requirement, unit.role, attributes, unit.phase)


def _of_section(section: Section) -> Attributes:
    """A feature's fields and boxes speak for the whole section. A list's speak only for their own items."""
    parts = [section, *(inner for inner in section.walk() if inner.role is Role.DETAIL)]
    own = read_body("\n".join(unit.text for part in parts for unit in part.prose if unit.kind != "code"))
    if not all(map(is_later_part, section.requirements)) or any(child.role is Role.WORK for child in section.children):
        own = own._replace(is_done=None)
    return own.over(section.attributes)._replace(is_done=section.attributes.over(own).is_done)
