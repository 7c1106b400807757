"""Drafted subtasks arranged under phases, milestones and tasks."""

import re

from planner.core.backlog.dependencies import find_loops
from planner.core.backlog.ids import SUBTASK
from planner.core.backlog.nodes import numbered_document, parent_node, shorten
from planner.core.backlog.tree import Backlog, Item
from planner.core.draft.requirements import Drafted, draft_requirements, heading_title
from planner.core.fields import Json
from planner.core.prd.document import Document, Section
from planner.core.prd.vocabulary import REQUIREMENT_ID
from planner.core.prd.words import plain

_STATED_DEPENDENCY = re.compile(
    rf"(?i:depends on|dependent on|blocked by|requires|needs|after):? ((?:{REQUIREMENT_ID.pattern}"
    r"(?:,? and |, ?| & )?)+)"
)
_MANY_MILESTONES = 30
_Placed = tuple[list[Section], Json]


def draft_backlog(document: Document) -> tuple[Backlog, dict[str, Drafted]]:
    """The backlog, and what each of its subtasks was drafted from."""
    nodes = {entry: entry.node() for entry in draft_requirements(document)}
    paths = {entry: _path(entry.section, document) for entry in nodes}
    if not _has_phases(list(paths.values())):
        phases = _phases_over(list(dict.fromkeys(path[0] for path in paths.values())), document)
        paths = {entry: [phases[path[0]], *path] for entry, path in paths.items()}
    backlog = Backlog(numbered_document(_group([(paths[entry], node) for entry, node in nodes.items()], 0)))
    drafted = {node["id"]: entry for entry, node in nodes.items()}
    add_stated_dependencies(backlog, drafted, {label_of(entry): item_id for item_id, entry in drafted.items()})
    return backlog, drafted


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
    if level == SUBTASK:
        return [node for _, node in placed]
    groups: dict[Section, list[_Placed]] = {}
    for path, node in placed:
        groups.setdefault(path[min(level, len(path) - 1)], []).append((path, node))
    return [
        parent_node(
            level,
            heading_title(section) if section.level else "Requirements",
            _description(section),
            _group(members, level + 1),
        )
        for section, members in groups.items()
    ]


def _description(section: Section) -> str:
    opening = next((unit for unit in section.prose if unit.kind == "para"), None)
    if opening:
        return shorten(plain(opening.text[:1000]), 300)
    return f"What the PRD asks for under “{heading_title(section)}”." if section.level else "What the PRD asks for."


def label_of(entry: Drafted) -> str:
    unit = entry.targets[0].unit
    return unit.label if unit else entry.section.number


def add_stated_dependencies(backlog: Backlog, drafted: dict[str, Drafted], ids_by_label: dict[str, str]) -> None:
    """Add the dependencies that the text states by requirement id, less any that would close a loop."""
    stated: list[Item] = []
    for item_id, entry in drafted.items():
        labels = REQUIREMENT_ID.findall(" ".join(_STATED_DEPENDENCY.findall(entry.text.replace("*", ""))))
        needed = [ids_by_label[label] for label in dict.fromkeys(labels) if ids_by_label.get(label, item_id) != item_id]
        if needed:
            backlog.set(backlog.items[item_id], "dependencies", needed)
            stated.append(backlog.items[item_id])
    while stated and (loops := [loop for loop in find_loops(backlog) if loop[-2] in drafted]):
        for *_, last, first in loops:
            item = backlog.items[last]
            backlog.set(item, "dependencies", [name for name in item.dependencies if name != first])
