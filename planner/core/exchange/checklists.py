"""The tasks.md of Spec Kit, Kiro and OpenSpec: checkboxes under headings, some nested by their numbers."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from string import ascii_lowercase
from textwrap import dedent

from planner.core.backlog.nodes import contract, shorten, subtask_node
from planner.core.backlog.status import COMPLETE, IMPLEMENTING, PLANNED
from planner.core.draft.citations import stated_after, without_dependencies
from planner.core.exchange.incoming_plan import IncomingPlan, arrange
from planner.core.fields import Json
from planner.core.first_few import listing
from planner.core.prd.document import Document, Section, Unit
from planner.core.prd.requirement_ids import RULE_PREFIXES, WORK_PREFIXES, ids_in, prefix_of
from planner.core.prd.shape import is_metadata
from planner.core.prd.vocabulary import opens_with
from planner.core.prd.words import plain, without_outline

_TASK_NAME = r"T[0-9]+[a-z]?|[0-9]+(?:(?:\.[0-9]+)+[a-z]?)?"
_CITED_NAME = rf"(?<![\w.-])(?:{_TASK_NAME})\b"
_ENTRY = re.compile(rf"\s*(?:[-*+]|[0-9]+[.)])\s+\[(.)\](\\?\*)?\s*(?:\**({_TASK_NAME})\b\.?\**:?\s+)?(.*)", re.S)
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


class _TaskNames:
    """Finds the tasks that a dependency or a wave names."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._have_a_letter = bool(names) and names[0].startswith("T")
        self._places = {name: place for place, name in enumerate(names)}
        self._members: dict[str, list[str]] = {}
        for name in names:
            if "." in name:
                self._members.setdefault(name.partition(".")[0], []).append(name)
            stem = name.rstrip(ascii_lowercase)
            if stem not in self._places:  # 1.2 stands for 1.2a and 1.2b
                self._members.setdefault(stem, []).append(name)

    def named_in(self, text: str) -> list[str]:
        """Returns every task of a range or a group that the text names. A name that no task has is kept."""
        if re.match(r"(?i)\s*(?:phase|requirement|stor)", text):
            return []
        found = re.findall(_CITED_NAME, re.sub(r"([0-9][a-z]?)(?:-|\.\.+)(?=T?[0-9])", r"\1 - ", text))
        if self._have_a_letter:  # so a bare number is no task
            found = [name for name in found if name.startswith("T")]
        for first, last in re.findall(rf"({_CITED_NAME}) ?(?:[-–]|\.\.+|to|through) ?({_TASK_NAME})", text):
            if first in self._places and last in self._places:
                found += self._names[self._places[first] : self._places[last] + 1]
        return [member for name in dict.fromkeys(found) for member in self._members.get(name, [name])]


def read_checklist(document: Document) -> IncomingPlan:
    entries = [entry for entry in map(_entry, document.units) if entry]
    names = {entry.name for entry in entries}
    groups = {name.partition(".")[0] for name in names if "." in name}
    plan = IncomingPlan(_format(entries, names, groups))
    has_phases = any(re.match(r"(?i)phase\b", section.title) for section in document.sections)
    placed: list[tuple[list[str], Json]] = []
    task_names = _TaskNames([entry.name for entry in entries if entry.name])
    for entry, parent in _with_parents(entries, groups):
        node = _subtask(entry, parent)
        plan.links[id(node)] = list(entry.links)
        if entry.is_optional:
            plan.optional.add(id(node))
        if parent:
            _inherit(entry, parent, node, plan)
        node["dependencies"] = _dependencies(entry, parent, task_names, plan)
        placed.append((_path(entry, parent, document, has_phases=has_phases), node))
    nodes = [node for _, node in placed]
    unread = []
    for unit in document.units:
        if unit.has_box:
            continue
        if waves := _waves_in(unit, task_names):
            _add_waves(waves, nodes)
        else:
            unread.append(unit)
    plan.mended += _left_out(unread)
    plan.phases = arrange(placed)
    return plan


def _with_parents(entries: list[_Entry], groups: set[str]) -> Iterator[tuple[_Entry, _Entry | None]]:
    """Yields each entry that is a subtask. With 2.1 comes the entry 2, if that heads it."""
    group: _Entry | None = None
    for entry, following in zip_longest(entries, entries[1:]):
        if entry.name in groups and _is_part_of(following, entry):
            group = entry
        elif _is_part_of(entry, group):
            yield entry, group
        else:
            yield entry, None


def _is_part_of(entry: _Entry | None, group: _Entry | None) -> bool:
    if not entry or not group:
        return False
    return entry.name.startswith(f"{group.name}.")


def _inherit(entry: _Entry, parent: _Entry, node: Json, plan: IncomingPlan) -> None:
    """Gives a subtask its parent's links, and makes it optional with its parent. Its status stays its own."""
    plan.links[id(node)] += parent.links
    if parent.is_optional:
        plan.optional.add(id(node))
    if parent.status == COMPLETE and entry.status != COMPLETE:
        plan.mended.append(f"{parent.name} is ticked, but {entry.name} is not; it follows its subtasks.")


def _format(entries: list[_Entry], names: set[str], groups: set[str]) -> str:
    if any(name.startswith("T") for name in names):
        return "spec-kit"
    if groups & names or any(entry.links for entry in entries):
        return "kiro"
    return "openspec"


def _entry(unit: Unit) -> _Entry | None:
    match = _ENTRY.match(unit.text)
    if not match or not unit.has_box:
        return None
    box, optional, name, rest = match.groups(default="")
    first, _, details = rest.partition("\n")
    tags = _TAG.findall(first)
    title = plain(_TAG.sub("", first)) or name or unit.key
    if name.startswith("T"):
        title = f"{name} {title}"
    notes = []
    if "P" in tags:
        notes.append("It is safe to do in parallel.")
    if optional:
        notes.append("It is optional.")
    return _Entry(
        section=unit.section,
        name=name,
        title=title,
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
    prefixes = (*WORK_PREFIXES, *RULE_PREFIXES, "SC")
    return links + [label for label in cited if prefix_of(label) in prefixes and "-" in label]


def _numbers_in(text: str) -> list[str]:
    """Returns the numbers in a text. `1.2-1.4` stands for three."""
    found = re.findall(r"[0-9]+(?:\.[0-9]+)?", text)
    for stem, first, last in re.findall(r"([0-9]+\.)([0-9]{1,2}) ?(?:[-–]|to|through) ?\1([0-9]{1,2})", text):
        found += [f"{stem}{number}" for number in range(int(first) + 1, int(last))]
    return found


def _path(entry: _Entry, parent: _Entry | None, document: Document, *, has_phases: bool) -> list[str]:
    """Returns the titles of the entry's phase, milestone and task."""
    sections = [*reversed(entry.section.ancestors()), entry.section]
    path = [without_outline(part.display_title) for part in sections if part.level and part is not document.title]
    if parent:
        path.append(parent.title)
    elif entry.name.isdigit():
        path.append(entry.title)
    if not has_phases or not path:
        path.insert(0, document.title.display_title if document.title else "Tasks")
    return [path[0], path[min(1, len(path) - 1)], path[-1]]


def _subtask(entry: _Entry, parent: _Entry | None) -> Json:
    origin = f"Task {entry.name} of the imported list." if entry.name else "From the imported list."
    research = " ".join([origin, *entry.notes])
    given = f"It is part of: {parent.text}" if parent else "The project as it stands."
    node = subtask_node(entry.title, contract(entry.text, research=research, given=given), status=entry.status)
    return node | {"id": entry.name}


def _dependencies(entry: _Entry, parent: _Entry | None, task_names: _TaskNames, plan: IncomingPlan) -> list[str]:
    text = f"{entry.text}\n"
    if parent:
        text += parent.text
    needed = []
    for stated in stated_after(text, "words.depends"):
        if named := task_names.named_in(stated):
            needed += named
        elif stated.strip() and not opens_with(stated, "words.nothing"):
            plan.mended.append(f"{entry.name or entry.title} depends on “{shorten(stated, 60)}”, which names no task.")
    for stated in stated_after(text, "words.follows"):
        if re.match(r"(?i)tasks? [0-9]|T[0-9]|[0-9]+\.[0-9]+[a-z]?(?:$|[,)]| and )", stated):
            needed += task_names.named_in(stated)
    return needed


def _waves_in(unit: Unit, task_names: _TaskNames) -> list[list[str]]:
    """Reads the tasks of each of Kiro's waves, if the unit is a block of JSON that has some."""
    if unit.kind != "code":
        return []
    without_fence = unit.text.partition("\n")[2].rpartition("\n")[0]
    waves = []
    try:
        for wave in json.loads(without_fence)["waves"]:
            tasks = wave["tasks"] if isinstance(wave, dict) else wave
            waves.append(task_names.named_in(", ".join(map(str, tasks))))
    except (ValueError, KeyError, TypeError, RecursionError):
        return []
    return waves


def _add_waves(waves: list[list[str]], nodes: list[Json]) -> None:
    """Makes each wave wait for the one before it."""
    with_tasks = [wave for wave in waves if wave]
    earlier = {name: before for before, wave in pairwise(with_tasks) for name in wave}
    for node in nodes:
        node["dependencies"] += earlier.get(node["id"], [])


def _left_out(units: list[Unit]) -> list[str]:
    places = list(dict.fromkeys(f"“{unit.section.display_title}”" for unit in units if not is_metadata(unit)))
    if not places:
        return []
    return [f"Text that is no checkbox was not imported, under {listing(places, _LISTED)}."]
