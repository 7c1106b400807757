"""How a PRD was read, for a person to check."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from planner.core.backlog.nodes import shorten
from planner.core.backlog.status import COMPLETE
from planner.core.backlog.tree import Backlog
from planner.core.delta.fates import Fate, Place
from planner.core.draft.subtask_text import heading_title
from planner.core.prd.document import Document, Role, Section, Unit
from planner.core.prd.targets import Target
from planner.services.results.draft_summary import DraftSummary


@dataclass
class BlockReading:
    line: int
    opening: str  # its first words
    fate: str  # subtask, brief, context, deferred, done or uncovered
    items: list[str]  # the subtasks that hold it, or whose briefs do. None for a rule or a decision


@dataclass
class SectionReading:
    title: str
    selector: str | None
    line: int
    depth: int
    reading: str  # work, detail, rule, context or excluded
    reason: str
    unsure: bool
    exceptions: dict[str, int]  # how many of its passages have each other reading
    blocks: list[BlockReading] = field(default_factory=list)


def count_fates(fates: Mapping[Target, Place]) -> dict[str, int]:
    counts = Counter(place.fate for place in fates.values())
    return {fate.value: counts[fate] for fate in Fate}


def section_readings(document: Document, fates: Mapping[Target, Place], backlog: Backlog) -> list[SectionReading]:
    blocks: dict[Section, list[BlockReading]] = {}
    for block, place in fates.items():
        items = list(dict.fromkeys(backlog.full_id(work.id) for work in place.works))
        reading = BlockReading(block.line, _opening_of(block), place.fate.value, items)
        blocks.setdefault(block.section, []).append(reading)
    sections = [section for section in document.sections if section.level or section.units]
    return [_section_reading(section, blocks.get(section, [])) for section in sections]


def _section_reading(section: Section, blocks: list[BlockReading]) -> SectionReading:
    return SectionReading(
        title=section.display_title,
        selector=section.selector,
        line=max(section.line, 1),
        depth=len(section.ancestors()),
        reading=section.role.value,
        reason=section.reading.reason,
        unsure=_is_unsure(section),
        exceptions=dict(Counter(unit.role.value for unit in section.units if _is_exception(unit))),
        blocks=blocks,
    )


def _opening_of(block: Target) -> str:
    if not block.unit:
        return shorten(block.section.title)
    return shorten(" ".join(f"{block.unit.label} {block.unit.key[:400]}".split()))


def _is_unsure(section: Section) -> bool:
    return section.reading.is_unsure and bool(section.units)


def _is_exception(unit: Unit) -> bool:
    return unit.role is not unit.section.role and {unit.role, unit.section.role} != {Role.WORK, Role.DETAIL}


def summarise_draft(document: Document, backlog: Backlog) -> DraftSummary:
    sections = [section for section in document.sections[1:] if section not in document.covers]

    def is_outermost(section: Section) -> bool:
        if not section.parent or section.parent in document.covers:
            return True
        return section.parent.role is not section.role

    def outermost(role: Role) -> list[str]:
        return [heading_title(section) for section in sections if section.role is role and is_outermost(section)]

    subtasks = backlog.subtasks()
    return DraftSummary(
        subtasks=len(subtasks),
        done=len([item for item in subtasks if item.status == COMPLETE]),
        with_dependencies=len([item for item in subtasks if item.dependencies]),
        rules=outermost(Role.RULE),
        context=outermost(Role.CONTEXT),
        excluded=outermost(Role.EXCLUDED),
        unsure=[heading_title(section) for section in sections if _is_unsure(section)],
    )
