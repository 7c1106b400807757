"""Task Master's tasks.json."""

from typing import Any

from pydantic import BaseModel, ValidationError

from planner.core.backlog.nodes import contract, parent_node, subtask_node
from planner.core.backlog.order import read_hold
from planner.core.backlog.schema import describe
from planner.core.backlog.status import CLOSED, COMPLETE, IMPLEMENTING, OBSOLETE, PLANNED, STATUSES, read_status
from planner.core.exchange.incoming_plan import IncomingPlan, repeated_ids
from planner.core.fields import Json


class _Entry(BaseModel):
    id: int | float | str | None = None
    title: str
    description: str | None = None
    details: str | None = None
    testStrategy: str | None = None
    priority: str | None = None
    status: str | None = None
    dependencies: list[int | float | str] | None = None
    subtasks: "list[_Entry] | None" = None


class _Tag(BaseModel):
    tasks: list[_Entry]


def tags_of(document: Json) -> dict[str, Any]:
    if "tasks" in document and isinstance(document["tasks"], list):
        return {"master": document}
    return {tag: value for tag, value in document.items() if isinstance(value, dict) and "tasks" in value}


def read_task_master(document: Json, tag: str | None) -> IncomingPlan:
    plan = IncomingPlan("task-master")
    tags = tags_of(document)
    if not tag:
        tag = next(iter(tags)) if len(tags) == 1 else "master"
    if tag not in tags:
        plan.problems.append(f"There is no tag '{tag}'. Choose one with --tag: {', '.join(tags)}.")
        return plan
    try:
        entries = _Tag.model_validate(tags[tag]).tasks
    except ValidationError as error:
        plan.problems = [f"{problem}." for problem in describe(error, tags[tag])]
        return plan
    plan.mended += [
        f"The tag '{other}' was left out; --tag {other} --append adds it." for other in tags if other != tag
    ]
    plan.mended += repeated_ids([str(entry.id) for entry in entries])
    title = "Tasks" if tag == "master" else tag
    tasks = [_task(entry, plan) for entry in entries]
    if tasks:
        plan.phases = [parent_node(0, title, "", [parent_node(1, title, "", tasks)])]
    return plan


def _task(entry: _Entry, plan: IncomingPlan) -> Json:
    name = str(entry.id)
    status = _status(entry, name, plan)
    if entry.subtasks:
        subtasks = _subtasks(entry, entry.subtasks, is_dropped=status == OBSOLETE, plan=plan)
        if status == COMPLETE and any(node["status"] not in CLOSED for node in subtasks):
            plan.mended.append(f"Task {name} is done, but not all its subtasks are; it follows its subtasks.")
    else:  # the task is its own one subtask
        subtasks = [_subtask(entry, name, status) | {"id": "", "dependencies": _dependencies(entry)}]
        _keep_hold(subtasks[0], _hold(entry), plan)
    text = _joined("\n\n", entry.description, entry.details, entry.testStrategy)
    return parent_node(2, _title(entry, name), text, subtasks) | {"id": name}


def _subtasks(task: _Entry, entries: list[_Entry], *, is_dropped: bool, plan: IncomingPlan) -> list[Json]:
    """Makes a task's subtasks. Each has the task's dependencies too, and its hold unless it has one of its own."""
    prefix = f"{task.id}."
    siblings = [str(entry.id).removeprefix(prefix) for entry in entries]
    names = [prefix + sibling for sibling in siblings]
    plan.mended += repeated_ids(names)
    nodes = []
    for entry, name in zip(entries, names, strict=True):
        node = _subtask(entry, name, _status(entry, name, plan))
        if is_dropped and node["status"] != COMPLETE:
            node["status"] = OBSOLETE
        needed = []
        for other in _dependencies(entry):
            needed.append(prefix + other if other in siblings else other)
        node["dependencies"] = needed + _dependencies(task)
        _keep_hold(node, _hold(entry) or _hold(task), plan)
        nodes.append(node)
    return nodes


def _title(entry: _Entry, name: str) -> str:
    return entry.title.strip() or f"Task {name}"


def _dependencies(entry: _Entry) -> list[str]:
    return [str(other) for other in entry.dependencies or ()]


def _hold(entry: _Entry) -> str | None:
    return read_hold(entry.status or "")


def _joined(separator: str, *texts: str | None) -> str:
    return separator.join(text for text in texts if text)


def _keep_hold(node: Json, hold: str | None, plan: IncomingPlan) -> None:
    if hold and node["status"] == PLANNED:
        plan.holds[id(node)] = hold


def _subtask(entry: _Entry, name: str, status: str) -> Json:
    origin = f"Task Master's {name}"
    if entry.priority:
        origin += f", of {entry.priority} priority"
    logic = _joined("\n", entry.description, entry.details) or entry.title
    output = entry.testStrategy or "The work above, done and tested."
    scope = contract(logic, research=f"{origin}.", output=output)
    return subtask_node(_title(entry, name), scope, status=status) | {"id": name}


def _status(entry: _Entry, name: str, plan: IncomingPlan) -> str:
    if not entry.status or _hold(entry):
        return PLANNED
    if entry.status == "review":
        return IMPLEMENTING
    status = read_status(entry.status)
    if status not in STATUSES:
        plan.mended.append(f"{name} was '{entry.status}', and is Planned.")
        return PLANNED
    return status
