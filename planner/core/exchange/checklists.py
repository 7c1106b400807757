"""The tasks.md of Spec Kit, Kiro and OpenSpec: checkboxes under headings, some nested by their numbers."""

import re
from dataclasses import dataclass
from textwrap import dedent

from planner.core.backlog.nodes import contract, shorten, subtask_node
from planner.core.backlog.status import COMPLETE, IMPLEMENTING, PLANNED
from planner.core.draft.citations import stated_after, without_dependencies
from planner.core.exchange.incoming_plan import IncomingPlan, arrange
from planner.core.exchange.task_order import TASK_NAME, TaskNames, add_waves
from planner.core.fields import Json
from planner.core.first_few import listing
from planner.core.prd.document import Document, Section, Unit
from planner.core.prd.requirement_ids import RULE_PREFIXES, WORK_PREFIXES, ids_in, prefix_of
from planner.core.prd.shape import is_metadata
from planner.core.prd.vocabulary import opens_with
from planner.core.prd.words import plain, without_outline

_ENTRY = re.compile(rf"\s*(?:[-*+]|[0-9]+[.)])\s+\[(.)\](\\?\*)?\s*(?:\**({TASK_NAME})\b\.?\**:?\s+)?(.*)", re.S)
_TAG = re.compile(r"\[(P|US[0-9]+)\]\s*")
_CRITERIA = re.compile(
    r"(?i)(?<![a-z])(?:requirements?|reqs?|validates|satisfies|implements|covers)[*_ ]*(?:[:：]|(?=[0-9]+\.[0-9]))"
    r"[*_ ]*(?:requirements?[*_: ]*)?([0-9](?:[0-9.,;&–\- ]|and|to|through)*)"
)
_LISTED = 8
_STARTED_BOXES = "-~/"


@dataclass(eq=False)
class _Entry:
    section: Section
    name: str
    title: str
    text: str
    status: str
    notes: list[str]
    links: list[str]
    is_optional: bool


def read_checklist(document: Document) -> IncomingPlan:
    entries = [entry for unit in document.units if unit.checked is not None and (entry := _entry(unit))]
    names = {entry.name for entry in entries}
    groups = {name.partition(".")[0] for name in names if "." in name}
    incoming = IncomingPlan(_format(entries, names, groups))
    has_phases = any(re.match(r"(?i)phase\b", section.title) for section in document.sections)
    placed: list[tuple[list[str], Json]] = []
    order = TaskNames([entry.name for entry in entries if entry.name])
    group: _Entry | None = None
    for position, entry in enumerate(entries):
        following = entries[position + 1].name if position + 1 < len(entries) else ""
        if entry.name in groups and following.startswith(f"{entry.name}."):
            group = entry
            continue
        owner = group if group and entry.name.startswith(f"{group.name}.") else None
        if owner and owner.status == COMPLETE and entry.status != COMPLETE:
            incoming.mended.append(f"{owner.name} is ticked, but {entry.name} is not; it follows its subtasks.")
        node = _subtask(entry, owner)
        node["dependencies"] = _dependencies(entry, owner, order, incoming)
        incoming.links[id(node)] = entry.links + (owner.links if owner else [])
        if entry.is_optional or (owner and owner.is_optional):
            incoming.optional.add(id(node))
        placed.append((_path(entry, owner, document, has_phases=has_phases), node))
    unread = [unit for unit in document.units if unit.checked is None]
    waves = [unit for unit in unread if add_waves(unit, order, [node for _, node in placed])]
    incoming.mended += _left_out([unit for unit in unread if unit not in waves])
    incoming.phases = arrange(placed)
    return incoming


def _format(entries: list[_Entry], names: set[str], groups: set[str]) -> str:
    if any(name.startswith("T") for name in names):
        return "spec-kit"
    if groups & names or any(entry.links for entry in entries):
        return "kiro"
    return "openspec"


def _entry(unit: Unit) -> _Entry | None:
    if not (match := _ENTRY.match(unit.text)):
        return None
    box, optional, name, rest = match.groups(default="")
    first, _, details = rest.partition("\n")
    tags = _TAG.findall(first)
    title = plain(_TAG.sub("", first)) or name or unit.key
    notes = []
    if "P" in tags:
        notes.append("It is safe to do in parallel.")
    if optional:
        notes.append("It is optional.")
    return _Entry(
        section=unit.section,
        name=name,
        title=f"{name} {title}" if name.startswith("T") else title,
        text=f"{first}\n{dedent(details)}".strip(),
        status=_status(unit, box),
        notes=notes,
        links=_links(tags, rest),
        is_optional=bool(optional),
    )


def _status(unit: Unit, box: str) -> str:
    if unit.checked:
        return COMPLETE
    return IMPLEMENTING if box in _STARTED_BOXES else PLANNED


def _links(tags: list[str], text: str) -> list[str]:
    links = [f"User Story {tag.removeprefix('US')}" for tag in tags if tag != "P"]
    for line in _CRITERIA.findall(text):
        links += [f"Requirement {number}" for number in _numbers_in(line)]
    cited = ids_in(without_dependencies(text))
    return links + [
        label for label in cited if prefix_of(label) in (*WORK_PREFIXES, *RULE_PREFIXES, "SC") and "-" in label
    ]


def _numbers_in(text: str) -> list[str]:
    """`1.2-1.4` stands for three."""
    found = re.findall(r"[0-9]+(?:\.[0-9]+)?", text)
    for stem, first, last in re.findall(r"([0-9]+\.)([0-9]{1,2}) ?(?:[-–]|to|through) ?\1([0-9]{1,2})", text):
        found += [f"{stem}{number}" for number in range(int(first) + 1, int(last))]
    return found


def _path(entry: _Entry, owner: _Entry | None, document: Document, *, has_phases: bool) -> list[str]:
    """The titles of the entry's phase, milestone and task."""
    sections = [*reversed(entry.section.ancestors()), entry.section]
    path = [without_outline(part.display_title) for part in sections if part.level and part is not document.title]
    if owner:
        path.append(owner.title)
    elif entry.name.isdigit():
        path.append(entry.title)
    if not has_phases or not path:
        path.insert(0, document.title.display_title if document.title else "Tasks")
    return [path[0], path[min(1, len(path) - 1)], path[-1]]


def _subtask(entry: _Entry, owner: _Entry | None) -> Json:
    origin = f"Task {entry.name} of the imported list." if entry.name else "From the imported list."
    research = " ".join([origin, *entry.notes])
    given = f"It is part of: {owner.text}" if owner else "The project as it stands."
    node = subtask_node(entry.title, contract(entry.text, research=research, given=given), status=entry.status)
    return node | {"id": entry.name}


def _dependencies(entry: _Entry, owner: _Entry | None, order: TaskNames, incoming: IncomingPlan) -> list[str]:
    text = f"{entry.text}\n{owner.text if owner else ''}"
    needed = []
    for stated in stated_after(text, "words.depends"):
        named = order.named_in(stated)
        if not named and not opens_with(stated, "words.nothing") and stated.strip():
            incoming.mended.append(
                f"{entry.name or entry.title} depends on “{shorten(stated, 60)}”, which names no task."
            )
        needed += named
    for stated in stated_after(text, "words.follows"):
        if re.match(r"(?i)tasks? [0-9]|T[0-9]|[0-9]+\.[0-9]+[a-z]?(?:$|[,)]| and )", stated):
            needed += order.named_in(stated)
    return needed


def _left_out(units: list[Unit]) -> list[str]:
    places = list(dict.fromkeys(f"“{unit.section.display_title}”" for unit in units if not is_metadata(unit)))
    return [f"Text that is no checkbox was not imported, under {listing(places, _LISTED)}."] if places else []
