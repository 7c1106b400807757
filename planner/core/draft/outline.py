"""Drafted subtasks arranged under phases, milestones and tasks."""

import re
from itertools import groupby

from planner.core.backlog.ids import SUBTASK
from planner.core.backlog.nodes import numbered_document, parent_node, shorten
from planner.core.backlog.order import SETUP_PHASE
from planner.core.backlog.tree import Backlog
from planner.core.draft.dependencies import add_stated_dependencies
from planner.core.draft.feature import DraftFeature
from planner.core.draft.requirements import draft_requirements
from planner.core.draft.subtask_text import heading_title
from planner.core.fields import Json
from planner.core.prd.document import Document, Section
from planner.core.prd.words import plain

_MANY_MILESTONES = 30
_Placed = tuple[list[Section], Json]


def draft_backlog(document: Document, opening: Json | None = None) -> tuple[Backlog, dict[str, DraftFeature]]:
    """The backlog, and what each of its subtasks was drafted from. An `opening` phase comes before the PRD's."""
    entries = sorted(draft_requirements(document), key=_order)
    nodes = {entry: entry.node() for entry in entries}
    current = [entry for entry in entries if not entry.tags.is_later]
    paths = _roadmap_paths(entries, document)
    if current and not any(entry.tags.phase for entry in current):
        paths |= _heading_paths(current, document)
    phases = _group([(paths[entry], node) for entry, node in nodes.items()], 0)
    if opening:
        phases.insert(0, opening)
    backlog = Backlog(numbered_document(phases))
    drafted = {node["id"]: entry for entry, node in nodes.items()}
    add_stated_dependencies(backlog, drafted)
    return backlog, drafted


def _order(entry: DraftFeature) -> tuple[int, int, int, int]:
    """By phase, then as the roadmap or the PRD lists them. Within a section, by priority."""
    phase, priority = entry.rank.key
    if entry.roadmap_line is not None:
        return phase, entry.roadmap_line, priority, entry.own[0].line
    return phase, entry.section.line, priority, entry.own[0].line


def _heading_paths(entries: list[DraftFeature], document: Document) -> dict[DraftFeature, list[Section]]:
    paths = {entry: _path(entry.section, document) for entry in entries}
    if _has_phases(list(paths.values())):
        return paths
    phases = _phases_over(list(dict.fromkeys(path[0] for path in paths.values())), document)
    return {entry: [phases[path[0]], *path] for entry, path in paths.items()}


def _roadmap_paths(entries: list[DraftFeature], document: Document) -> dict[DraftFeature, list[Section]]:
    """The roadmap's phases are the plan's. Under each, the work stands in the sections that state it."""
    named = [entry.tags.phase for entry in reversed(entries) if entry.tags.phase]
    if not named:
        return {}
    phases = {phase.number: Section(1, 0, phase.title) for phase in named}
    other_work = Section(1, 0, "Not in the roadmap")
    paths = {}
    for entry in entries:
        phase = phases[entry.tags.phase.number] if entry.tags.phase else other_work
        if entry.rank.phase == SETUP_PHASE:
            phase = phases[min(phases)]
        path = _path(entry.section, document)
        inside = [part for part in path if part.parent and part.parent.phase] or path[-1:]
        paths[entry] = [phase, *(inside if entry.section.phase else path[-2:])]
    return paths


def _path(section: Section, document: Document) -> list[Section]:
    return [part for part in (*reversed(section.ancestors()), section) if part is not document.title] or [section]


def _has_phases(paths: list[list[Section]]) -> bool:
    """Whether the top headings are phases. In a shallow PRD they are milestones, and the whole is one phase."""
    depths: dict[Section, int] = {}
    for path in paths:
        depths[path[0]] = max(depths.get(path[0], 0), len(path))
    named = any(re.match(r"(?i)(?:phase|stage|release)\b", section.title) for section in depths)
    return named or 3 * sum(depth >= 3 for depth in depths.values()) >= len(depths)


def _phases_over(milestones: list[Section], document: Document) -> dict[Section, Section]:
    """One phase for all, unless they are many. Then a new one begins wherever their numbering starts again."""
    runs: list[list[Section]] = []
    highest = 0
    for section in milestones:
        position = int(re.sub(r"\D", "", section.number.partition(".")[0]) or highest)
        if not runs or (position < highest and len(milestones) > _MANY_MILESTONES):
            runs.append([])
        runs[-1].append(section)
        highest = position
    if len(runs) == 1:
        return dict.fromkeys(milestones, document.title or document.opening)
    titles = (" … ".join(dict.fromkeys(shorten(heading_title(end), 40) for end in (run[0], run[-1]))) for run in runs)
    phases = [Section(1, 0, f"Part {number}: {title}") for number, title in enumerate(titles, 1)]
    return {section: phase for run, phase in zip(runs, phases, strict=True) for section in run}


def _group(placed: list[_Placed], level: int) -> list[Json]:
    """Only neighbours are grouped, so that the order of the work stays."""
    if level == SUBTASK:
        return [node for _, node in placed]
    return [
        parent_node(
            level,
            heading_title(section) if section.level else "Requirements",
            _description(section),
            _group(list(members), level + 1),
        )
        for section, members in groupby(placed, key=lambda entry: entry[0][min(level, len(entry[0]) - 1)])
    ]


def _description(section: Section) -> str:
    opening = next((unit for unit in section.prose if unit.kind == "para"), None)
    if opening:
        return shorten(plain(opening.text[:1000]), 300)
    return f"What the PRD asks for under “{heading_title(section)}”." if section.level else "What the PRD asks for."
