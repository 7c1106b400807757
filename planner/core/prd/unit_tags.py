"""What a unit's tags and cells say of its status, priority and release."""

import re

from planner.core.backlog.nodes import shorten
from planner.core.prd.attributes import CROSS_MARKS, DONE_MARKS, Attributes, is_for_later, split_attributes
from planner.core.prd.document import STATEMENT_KINDS, Genre, RoadmapPhase, Role, Unit
from planner.core.prd.first_lines import read_opening
from planner.core.prd.releases import FIRST_PHASE, release_number
from planner.core.prd.rows import read_row
from planner.core.prd.shape import cells_of, is_lead_in, lead_in_of
from planner.core.prd.topics import phase_number
from planner.core.prd.vocabulary import lists_in

_DECORATIVE_RUN = 2
_PHASE_NAME_END = re.compile(r"[:：]| [—–-] | ?[(（]")


def read_tags(unit: Unit, above: Attributes, phase: RoadmapPhase | None, columns: list[frozenset[str]]) -> None:
    """Sets a unit's headline, attributes and phase, and excludes work that a tag puts off.

    `above` and `phase` are what the line before its list says.
    """
    if unit.kind not in STATEMENT_KINDS:
        return
    if unit.kind == "row":
        unit.headline, own = read_row(unit)
    else:
        unit.headline, own = read_opening(unit)
    if own.is_done and _is_tick_a_bullet(unit, above):
        own = own._replace(is_done=None)
    if unit.has_box:
        own = own._replace(is_done=unit.checked or bool(own.is_done))
    unit.attributes = own.over(above)
    unit.phase = phase
    may_name_its_phase = unit.kind == "row" or not own.release
    if not phase and may_name_its_phase:
        unit.phase = _own_phase(unit, columns)
    if unit.phase and _is_phase_a_tag(unit, unit.phase, is_from_above=bool(phase)):
        name = _PHASE_NAME_END.split(unit.phase.title)[0]
        unit.attributes, unit.phase = unit.attributes._replace(release=name), None
        unit.headline = unit.headline.removeprefix(name).lstrip(":：—–- ") or unit.headline
    if unit.role is Role.WORK and _is_left_out(unit, own):
        unit.role = Role.EXCLUDED


def _is_left_out(unit: Unit, own: Attributes) -> bool:
    """Whether a summary crosses it out, or it is put off and has no id by which to keep track of it."""
    if unit.section.reading.genre is Genre.SUMMARY and unit.key[:1] in CROSS_MARKS:
        return True
    return own.is_deferred and not unit.label


def is_later_part(unit: Unit, head: Unit | None = None) -> bool:
    """Whether its tag takes it out of its section's work, or out of the requirement `head`."""
    section = unit.section
    if section.phase:
        number = release_number(unit.attributes.release)
        if number is not None and number <= section.phase.number:
            return False
    whole = section.attributes
    if head:
        whole = head.attributes.over(whole)
    return is_for_later(unit.attributes, whole)


def is_later_work(unit: Unit) -> bool:
    """Whether it is a line of a feature that is tagged for a later phase, and so a requirement of that phase."""
    if unit.role is not Role.WORK or unit.kind not in STATEMENT_KINDS:
        return False
    return is_later_part(unit) and not is_lead_in(unit)


def _is_phase_a_tag(unit: Unit, phase: RoadmapPhase, *, is_from_above: bool) -> bool:
    """Whether `Phase 2: …` tags one line. After a `Phase 1: …` it is a step, of a roadmap or of an algorithm."""
    section = unit.section
    is_in_a_roadmap = section.phase or section.reading.genre is Genre.ROADMAP
    if is_in_a_roadmap or unit.kind == "row":
        return False
    is_for_a_list = is_from_above or _heads_a_list(unit)
    if is_for_a_list and not section.is_of_one_feature:
        return False
    if release_number(_PHASE_NAME_END.split(phase.title)[0]) is None:
        return False
    return all(phase_number(other.key) not in (0, FIRST_PHASE) for other in section.units)


def _heads_a_list(unit: Unit) -> bool:
    return bool(lead_in_of(unit)) or any(other.under == unit.line for other in unit.section.units)


def _is_tick_a_bullet(unit: Unit, above: Attributes) -> bool:
    """Whether a tick only says that something is in scope. To call that finished would hide work."""
    section = unit.section
    if unit.key[:1] not in DONE_MARKS or split_attributes(unit.key[1:].lstrip("\ufe0f "))[1].is_done:
        return False
    if section.reading.genre is Genre.SUMMARY and not _tells_of_progress(section.name):
        return True
    headings = " ".join(part.name for part in (section, *section.ancestors()[:1]))
    if above.is_done or _tells_of_progress(headings):
        return False
    items = [other for other in section.units if other.kind == unit.kind]
    return len(items) > _DECORATIVE_RUN and all(other.key[:1] in DONE_MARKS for other in items)


def _tells_of_progress(heading: str) -> bool:
    return not lists_in(heading).isdisjoint(("attributes.status", "attributes.done"))


def _own_phase(unit: Unit, columns: list[frozenset[str]]) -> RoadmapPhase | None:
    """Reads a unit's phase from its opening, or from a column of phases."""
    if unit.kind != "row":
        return _phase_named_by(unit.key)
    for cell, lists in zip(cells_of(unit), columns, strict=False):
        if "words.phase" in lists:
            name = f"Phase {cell}" if cell.isdigit() else cell
            if phase := _phase_named_by(name):
                return phase
    return None


def _phase_named_by(text: str) -> RoadmapPhase | None:
    number = phase_number(text)
    if number is None:
        return None
    return RoadmapPhase(number, shorten(re.split(r" [—–-] |[(（]", text)[0], 60))
