"""What a unit's tags and cells say of its status, priority and release."""

import re

from planner.core.backlog.nodes import shorten
from planner.core.prd.attributes import CROSS_MARKS, DONE_MARKS, Attributes, is_for_later, split_attributes
from planner.core.prd.document import Genre, RoadmapPhase, Role, Unit
from planner.core.prd.first_lines import read_opening
from planner.core.prd.releases import FIRST_PHASE, release_number
from planner.core.prd.rows import read_row
from planner.core.prd.shape import cells_of, is_lead_in, lead_in_of
from planner.core.prd.topics import phase_number
from planner.core.prd.vocabulary import lists_in

_DECORATIVE_RUN = 2
_PHASE_NAME_END = re.compile(r"[:：]| [—–-] | ?[(（]")


def read_tags(unit: Unit, above: Attributes, phase: RoadmapPhase | None, columns: list[frozenset[str]]) -> None:
    """`above` and `phase` are what the line before its list says. Work that a tag puts off becomes excluded."""
    if unit.kind not in ("para", "item", "row"):
        return
    unit.headline, own = read_row(unit) if unit.kind == "row" else read_opening(unit)
    if own.is_done and _is_tick_a_bullet(unit, above):
        own = own._replace(is_done=None)
    if unit.checked is not None:
        own = own._replace(is_done=unit.checked or bool(own.is_done))
    unit.attributes = own.over(above)
    unit.phase = phase
    if not phase and (unit.kind == "row" or not own.release):
        unit.phase = _own_phase(unit, columns)
    if unit.phase and _is_phase_a_tag(unit, unit.phase, is_from_above=bool(phase)):
        name = _PHASE_NAME_END.split(unit.phase.title)[0]
        unit.attributes, unit.phase = unit.attributes._replace(release=name), None
        unit.headline = unit.headline.removeprefix(name).lstrip(":：—–- ") or unit.headline
    is_crossed_out = unit.section.reading.genre is Genre.SUMMARY and unit.key[:1] in CROSS_MARKS
    if unit.role is Role.WORK and (is_crossed_out or (own.is_deferred and not unit.label)):
        unit.role = Role.EXCLUDED


def is_later_part(unit: Unit, head: Unit | None = None) -> bool:
    """Whether its tag takes it out of its section's work, or out of the requirement `head`."""
    section = unit.section
    number = release_number(unit.attributes.release)
    if section.phase and number is not None and number <= section.phase.number:
        return False
    return is_for_later(unit.attributes, head.attributes.over(section.attributes) if head else section.attributes)


def is_later_work(unit: Unit) -> bool:
    """A line of a feature that is tagged for a later phase is a requirement of that phase."""
    if unit.role is not Role.WORK or unit.kind not in ("para", "item", "row") or is_lead_in(unit):
        return False
    return is_later_part(unit)


def _is_phase_a_tag(unit: Unit, phase: RoadmapPhase, *, is_from_above: bool) -> bool:
    """`Phase 2: …` is a tag among other lines. After a `Phase 1: …` it is a step, of a roadmap or of an algorithm."""
    section = unit.section
    if section.phase or section.reading.genre is Genre.ROADMAP or unit.kind == "row":
        return False
    is_whole = section.reading.is_feature or section.role is Role.DETAIL
    if not is_whole and (is_from_above or lead_in_of(unit) or any(other.under == unit.line for other in section.units)):
        return False
    if release_number(_PHASE_NAME_END.split(phase.title)[0]) is None:
        return False
    return all(phase_number(other.key) not in (0, FIRST_PHASE) for other in section.units)


def _is_tick_a_bullet(unit: Unit, above: Attributes) -> bool:
    """Authors also tick what is in scope. To call that finished would hide work, so a run of ticks needs more."""
    if unit.key[:1] not in DONE_MARKS or split_attributes(unit.key[1:].lstrip("\ufe0f "))[1].is_done:
        return False
    if unit.section.reading.genre is Genre.SUMMARY and not lists_in(unit.section.name) & {
        "attributes.status",
        "attributes.done",
    }:
        return True
    items = [other for other in unit.section.units if other.kind == unit.kind]
    is_all_ticks = len(items) > _DECORATIVE_RUN and all(other.key[:1] in DONE_MARKS for other in items)
    headings = " ".join(part.name for part in (unit.section, *unit.section.ancestors()[:1]))
    return is_all_ticks and not lists_in(headings) & {"attributes.status", "attributes.done"} and not above.is_done


def _own_phase(unit: Unit, columns: list[frozenset[str]]) -> RoadmapPhase | None:
    """From its opening, or from a column of phases."""
    texts = [unit.key]
    if unit.kind == "row":
        cells = zip(cells_of(unit), columns, strict=False)
        texts = [f"Phase {cell}" if cell.isdigit() else cell for cell, lists in cells if "words.phase" in lists]
    for text in texts:
        if (number := phase_number(text)) is not None:
            return RoadmapPhase(number, shorten(re.split(r" [—–-] |[(（]", text)[0], 60))
    return None
