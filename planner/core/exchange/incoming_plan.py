"""A plan on its way in: nodes that still carry their source's ids, and what was mended or is wrong."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from planner.core.backlog.dependencies import find_loops, loop_error
from planner.core.backlog.ids import SUBTASK, child_id, own_number
from planner.core.backlog.nodes import number, parent_node
from planner.core.backlog.scope_text import logic_of
from planner.core.backlog.status import parent_status
from planner.core.backlog.tree import CHILD_KEYS, Backlog, Item
from planner.core.fields import Json


@dataclass
class IncomingPlan:
    format: str
    phases: list[Json] = field(default_factory=list)
    # By id() of a node: the PRD's parts, as the source names them.
    links: dict[int, list[str]] = field(default_factory=dict)
    mended: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    holds: dict[int, str] = field(default_factory=dict)  # by id() of a node: blocked or deferred
    optional: set[int] = field(default_factory=set)  # by id() of a node
    checks: dict[int, list[str]] = field(default_factory=dict)  # by id() of a node
    no_work: list[str] = field(default_factory=list)
    evidence: dict[int, list[str]] = field(default_factory=dict)  # by id() of a node: what shows that it is built
    held: dict[str, list[str]] = field(default_factory=dict)  # by a source's id: its subtasks that the plan has already

    def leave_out(self, nodes: set[int]) -> None:
        """Takes out subtasks, by id() of the node, and the parents that held nothing else."""
        self.phases = _without(self.phases, nodes, level=0)

    @property
    def is_strict(self) -> bool:
        """Whether a fault is refused, as an agent can correct its answer. Another tool's file is mended instead."""
        return self.format == "planner"


def _without(siblings: list[Json], nodes: set[int], level: int) -> list[Json]:
    if level == SUBTASK:
        return [node for node in siblings if id(node) not in nodes]
    kept = []
    for parent in siblings:
        children = parent[CHILD_KEYS[level]]
        parent[CHILD_KEYS[level]] = _without(children, nodes, level + 1)
        if parent[CHILD_KEYS[level]] or not children:
            kept.append(parent)
    return kept


def repeated_ids(names: list[str]) -> list[str]:
    repeated = [name for name, count in Counter(names).items() if count > 1]
    return [
        f"The id {name} is repeated. Each item was kept, and a dependency on it means the first." for name in repeated
    ]


def arrange(placed: list[tuple[list[str], Json]], level: int = 0) -> list[Json]:
    """Groups subtasks under the three titles on their path."""
    if level == SUBTASK:
        return [node for _, node in placed]
    runs = groupby(placed, key=lambda entry: entry[0][level])
    return [parent_node(level, title, "", arrange(list(run), level + 1)) for title, run in runs]


def settle(plan: IncomingPlan, kept: list[Json]) -> list[Item]:
    """Numbers the plan's phases after the `kept` ones, and points their dependencies at the new ids."""
    source = Backlog({"backlog": plan.phases})
    by_source_id = {item.id: item.node for item in reversed(list(source.walk())) if item.id}
    names = {id(item.node): item.id or item.title for item in source.walk()}
    first = max((own_number(phase["id"]) for phase in kept), default=0) + 1
    for position, phase in enumerate(plan.phases, first):
        number(phase, child_id(None, 0, position))
    whole = Backlog({"backlog": [*kept, *plan.phases]})
    arrived = [item for phase in whole.phases[len(kept) :] for item in phase.walk()]
    resolver = _DependencyResolver(plan, by_source_id, Backlog({"backlog": kept}), whole)
    for item in arrived:
        if item.dependencies:
            item.node["dependencies"] = resolver.new_ids(item, names[id(item.node)])
    _break_loops(plan, whole, names)
    store_parent_statuses(arrived)
    return arrived


@dataclass
class _DependencyResolver:
    """Turns the source's ids into those of the whole backlog, and notes each that cannot be."""

    plan: IncomingPlan
    by_source_id: dict[str, Json]
    kept: Backlog
    whole: Backlog

    def new_ids(self, item: Item, source_name: str) -> list[str]:
        """Returns what an item's dependencies become. Messages call it by its `source_name`."""
        needed = []
        for name in item.dependencies:
            node = self._node_called(name)
            if node is item.node:
                self.plan.mended.append(f"{source_name} depends on itself; that dependency was left out.")
            elif node:
                needed += self._ids_for(node)
            elif name not in self.plan.held:
                _fault(self.plan, f"{source_name} depends on {name}, which does not exist")
        needed += [held for name in item.dependencies for held in self.plan.held.get(name, ())]
        return list(dict.fromkeys(needed))

    def _node_called(self, name: str) -> Json | None:
        """Finds an item of the source. Only an agent's answer may also name one that is in the backlog already."""
        if name in self.by_source_id:
            return self.by_source_id[name]
        if name in self.plan.held or not self.plan.is_strict:
            return None
        item = self.kept.get(name)
        return item.node if item else None

    def _ids_for(self, node: Json) -> list[str]:
        if self.plan.is_strict:
            return [node["id"]]
        return [subtask.id for subtask in self.whole.items[node["id"]].subtasks()]


def store_parent_statuses(items: list[Item]) -> None:
    for item in reversed(items):
        if item.is_subtask:
            continue
        if children := item.node.setdefault(CHILD_KEYS[item.level], []):
            item.node["status"] = parent_status(child["status"] for child in children)
        else:
            item.node["status"] = item.status


def _fault(plan: IncomingPlan, fault: str) -> None:
    if plan.is_strict:
        plan.problems.append(f"{fault}. Correct or remove that dependency.")
    else:
        plan.mended.append(f"{fault}; that dependency was left out.")


def _break_loops(plan: IncomingPlan, whole: Backlog, names: dict[int, str]) -> None:
    while loops := [loop for loop in find_loops(whole) if id(whole.items[loop[0]].node) in names]:
        for loop in loops:
            source_names = [names.get(id(whole.items[name].node), name) for name in loop]
            _fault(plan, loop_error(source_names).message.rstrip("."))
            if not plan.is_strict:
                whole.items[loop[-2]].dependencies.remove(loop[-1])
        if plan.is_strict:
            return


def drop_repeats(plan: IncomingPlan, staying: list[Item]) -> dict[Item, Json]:
    """Drops the repeats, and returns each with the subtask that stays for it. A task's number may have changed."""
    held: dict[tuple[str, str], list[Item]] = {}
    for item in (item for phase in staying for item in phase.subtasks()):
        held.setdefault(_work_of(item), []).append(item)
    source = Backlog({"backlog": plan.phases})
    repeats = {}
    for item in list(source.subtasks()):
        if namesakes := held.get(_work_of(item)):
            kept = namesakes.pop(0)
            repeats[kept] = item.node
            for name in {part.id for part in (item, *item.ancestors())}:
                plan.held.setdefault(name, []).append(kept.id)
    plan.leave_out({id(node) for node in repeats.values()})
    return repeats


def _work_of(item: Item) -> tuple[str, str]:
    return item.title, logic_of(item.text)


_MANUAL = r"manual(?: (?:step|task|test|testing|check|verification|QA))?|human|by hand"


def _as_a_label(words: str) -> str:
    """Makes a pattern for the words before a colon or a dash that opens the title, or in brackets anywhere."""
    return rf"(?i)^(?:T[0-9]+[a-z]? )?\W*(?:{words})(?::| [—–-] )|[(\[](?:{words})[)\]]"


def is_for_a_person(title: str) -> bool:
    return bool(re.search(_as_a_label(_MANUAL), title) or re.match(r"Manually (?:test|check|verify)\b", title))


def is_optional(title: str) -> bool:
    return bool(re.search(_as_a_label("optional"), title))
