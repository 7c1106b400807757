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
    incoming = IncomingPlan("task-master")
    tags = tags_of(document)
    if not tag:
        tag = next(iter(tags)) if len(tags) == 1 else "master"
    if tag not in tags:
        incoming.problems.append(f"There is no tag '{tag}'. Choose one with --tag: {', '.join(tags)}.")
        return incoming
    try:
        entries = _Tag.model_validate(tags[tag]).tasks
    except ValidationError as error:
        incoming.problems = [f"{problem}." for problem in describe(error, tags[tag])]
        return incoming
    incoming.mended += [
        f"The tag '{other}' was left out; --tag {other} --append adds it." for other in tags if other != tag
    ]
    incoming.mended += repeated_ids([str(entry.id) for entry in entries])
    title = "Tasks" if tag == "master" else tag
    tasks = [_task(entry, incoming) for entry in entries]
    incoming.phases = [parent_node(0, title, "", [parent_node(1, title, "", tasks)])] if tasks else []
    return incoming


def _task(entry: _Entry, incoming: IncomingPlan) -> Json:
    name = str(entry.id)
    status = _status(entry, name, incoming)
    hold = read_hold(entry.status or "")
    inherited = [str(other) for other in entry.dependencies or ()]
    siblings = [str(inner.id).removeprefix(f"{name}.") for inner in entry.subtasks or ()]
    incoming.mended += repeated_ids([f"{name}.{sibling}" for sibling in siblings])
    subtasks = []
    for inner, own in zip(entry.subtasks or (), siblings, strict=True):
        node = _subtask(inner, f"{name}.{own}", _status(inner, f"{name}.{own}", incoming))
        needed = [f"{name}.{other}" if other in siblings else other for other in map(str, inner.dependencies or ())]
        if status == OBSOLETE and node["status"] != COMPLETE:
            node["status"] = OBSOLETE
        subtasks.append(node | {"dependencies": needed + inherited})
        _keep_hold(subtasks[-1], read_hold(inner.status or "") or hold, incoming)
    if status == COMPLETE and any(node["status"] not in CLOSED for node in subtasks):
        incoming.mended.append(f"Task {name} is done, but not all its subtasks are; it follows its subtasks.")
    text = "\n\n".join(filter(None, [entry.description, entry.details, entry.testStrategy]))
    standing_in = _subtask(entry, name, status) | {"id": "", "dependencies": inherited}
    if not subtasks:
        _keep_hold(standing_in, hold, incoming)
    return parent_node(2, entry.title.strip() or f"Task {name}", text, subtasks or [standing_in]) | {"id": name}


def _keep_hold(node: Json, hold: str | None, incoming: IncomingPlan) -> None:
    if hold and node["status"] == PLANNED:
        incoming.holds[id(node)] = hold


def _subtask(entry: _Entry, name: str, status: str) -> Json:
    scope = contract(
        "\n".join(filter(None, [entry.description, entry.details])) or entry.title,
        research=f"Task Master's {name}" + (f", of {entry.priority} priority." if entry.priority else "."),
        output=entry.testStrategy or "The work above, done and tested.",
    )
    return subtask_node(entry.title.strip() or f"Task {name}", scope, status=status) | {"id": name}


def _status(entry: _Entry, name: str, incoming: IncomingPlan) -> str:
    if read_hold(entry.status or ""):
        return PLANNED
    status = IMPLEMENTING if entry.status == "review" else read_status(entry.status or PLANNED)
    if status not in STATUSES:
        incoming.mended.append(f"{name} was '{entry.status}', and is Planned.")
        return PLANNED
    return status
