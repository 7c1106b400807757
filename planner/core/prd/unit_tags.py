"""What a unit's tags and cells say of its status, priority and phase."""

import re

from planner.core.backlog.nodes import shorten
from planner.core.prd.attributes import CROSS_MARKS, DONE_MARKS, Attributes, split_attributes
from planner.core.prd.document import Genre, RoadmapPhase, Role, Unit
from planner.core.prd.openings import read_opening, read_row
from planner.core.prd.shape import cells_of
from planner.core.prd.topics import phase_number
from planner.core.prd.vocabulary import lists_in

_DECORATIVE_RUN = 2


def read_tags(unit: Unit, above: Attributes, phase: RoadmapPhase | None, columns: list[frozenset[str]]) -> None:
    """`above` and `phase` are what the line before its list says. Work that a tag puts off becomes excluded."""
    if unit.kind not in ("para", "item", "row"):
        return
    unit.headline, own = read_row(unit, columns) if unit.kind == "row" else read_opening(unit)
    if own.is_done and _is_tick_a_bullet(unit, above):
        own = own._replace(is_done=None)
    if unit.checked is not None:
        own = own._replace(is_done=unit.checked or bool(own.is_done))
    unit.attributes = own.over(above)
    unit.phase = phase or _own_phase(unit, columns)
    is_crossed_out = unit.section.reading.genre is Genre.SUMMARY and unit.key[:1] in CROSS_MARKS
    if unit.role is Role.WORK and (is_crossed_out or (own.is_deferred and not unit.label)):
        unit.role = Role.EXCLUDED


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
