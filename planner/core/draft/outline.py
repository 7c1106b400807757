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
    """Drafts a backlog, and gives the feature of each subtask by its id. An `opening` phase comes before the PRD's."""
    features = sorted(draft_requirements(document), key=_order)
    nodes = {feature: feature.node() for feature in features}
    current = [feature for feature in features if not feature.tags.is_later]
    paths = _roadmap_paths(features, document)
    if current and not any(feature.tags.phase for feature in current):
        paths |= _heading_paths(current, document)
    phases = _group([(paths[feature], node) for feature, node in nodes.items()], 0)
    if opening:
        phases.insert(0, opening)
    backlog = Backlog(numbered_document(phases))
    by_id = {node["id"]: feature for feature, node in nodes.items()}
    add_stated_dependencies(backlog, by_id)
    return backlog, by_id


def _order(feature: DraftFeature) -> tuple[int, int, int, int]:
    """Sorts by phase, then as the roadmap or the PRD lists them. Within a section, it sorts by priority."""
    phase, priority = feature.rank.key
    if feature.roadmap_line is not None:
        return phase, feature.roadmap_line, priority, feature.own[0].line
    return phase, feature.section.line, priority, feature.own[0].line


def _heading_paths(features: list[DraftFeature], document: Document) -> dict[DraftFeature, list[Section]]:
    paths = {feature: _path(feature.section, document) for feature in features}
    if _has_phases(list(paths.values())):
        return paths
    phases = _phases_over(list(dict.fromkeys(path[0] for path in paths.values())), document)
    return {feature: [phases[path[0]], *path] for feature, path in paths.items()}


def _roadmap_paths(features: list[DraftFeature], document: Document) -> dict[DraftFeature, list[Section]]:
    """Makes the roadmap's phases the plan's. Under each, the work stands in the sections that state it."""
    named = [feature.tags.phase for feature in reversed(features) if feature.tags.phase]
    if not named:
        return {}
    phases = {phase.number: Section(1, 0, phase.title) for phase in named}
    other_work = Section(1, 0, "Not in the roadmap")
    paths = {}
    for feature in features:
        if feature.rank.phase == SETUP_PHASE:
            phase = phases[min(phases)]
        elif feature.tags.phase:
            phase = phases[feature.tags.phase.number]
        else:
            phase = other_work
        paths[feature] = [phase, *_path_within_phase(feature.section, document)]
    return paths


def _path_within_phase(section: Section, document: Document) -> list[Section]:
    path = _path(section, document)
    if not section.phase:
        return path[-2:]
    below_the_phase = [part for part in path if part.parent and part.parent.phase]
    return below_the_phase or path[-1:]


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
    """Puts all milestones in one phase, unless they are many. Then one begins wherever their numbering restarts."""
    runs: list[list[Section]] = []
    highest = 0
    for section in milestones:
        position = int(re.sub(r"\D", "", section.number.partition(".")[0]) or highest)
        starts_again = position < highest and len(milestones) > _MANY_MILESTONES
        if not runs or starts_again:
            runs.append([])
        runs[-1].append(section)
        highest = position
    if len(runs) == 1:
        return dict.fromkeys(milestones, document.title or document.opening)
    titles = (" … ".join(dict.fromkeys(shorten(heading_title(end), 40) for end in (run[0], run[-1]))) for run in runs)
    phases = [Section(1, 0, f"Part {number}: {title}") for number, title in enumerate(titles, 1)]
    return {section: phase for run, phase in zip(runs, phases, strict=True) for section in run}


def _group(placed: list[_Placed], level: int) -> list[Json]:
    """Puts subtasks under a parent for each section. Only neighbours are grouped, so the order of the work stays."""
    if level == SUBTASK:
        return [node for _, node in placed]

    def section_at_level(entry: _Placed) -> Section:
        path = entry[0]
        return path[min(level, len(path) - 1)]

    parents = []
    for section, members in groupby(placed, key=section_at_level):
        title = heading_title(section) if section.level else "Requirements"
        parents.append(parent_node(level, title, _description(section), _group(list(members), level + 1)))
    return parents


def _description(section: Section) -> str:
    opening = next((unit for unit in section.prose if unit.kind == "para"), None)
    if opening:
        return shorten(plain(opening.text[:1000]), 300)
    if section.level:
        return f"What the PRD asks for under “{heading_title(section)}”."
    return "What the PRD asks for."
