"""A backlog in planner's own format, as an agent writes it in answer to `breakdown`."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from planner.core.backlog.ids import SUBTASK
from planner.core.backlog.nodes import MAX_TITLE, as_contract, is_contract, parent_node, subtask_node
from planner.core.backlog.schema import describe
from planner.core.backlog.status import PLANNED, STATUSES, read_status
from planner.core.backlog.tree import CHILD_KEYS, TYPES
from planner.core.exchange.incoming_plan import IncomingPlan
from planner.core.fields import Json


def _known_status(status: str) -> str:
    if read_status(status) not in STATUSES:
        raise ValueError(f"'{status}' is not a status; use one of {', '.join(STATUSES)}")
    return status


class _Item(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: Annotated[str, Field(description="P1, P1.M1, P1.M1.T1 or P1.M1.T1.S1, numbered from 1")] = ""
    title: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TITLE)]
    status: Annotated[str, AfterValidator(_known_status), Field(json_schema_extra={"enum": list(STATUSES)})] = PLANNED
    dependencies: Annotated[list[str] | None, Field(description="Ids that must be finished first")] = None
    prd_selectors: Annotated[
        list[str] | None, Field(description="Handles of requirements, such as FR-1 or line.14")
    ] = None


class Subtask(_Item):
    story_points: Annotated[float, Field(ge=0.5, le=21, multiple_of=0.5)] = 1
    context_scope: Annotated[str | None, Field(description="The contract, in the form that the prompt gives")] = None
    evidence: Annotated[
        list[str] | str | None,
        Field(description="For work that exists already: its files and tests, each as path or path:line"),
    ] = None
    checks: Annotated[list[str] | str | None, Field(description="Shell commands that exit 0 once it is done")] = None


class Task(_Item):
    description: str | None = None
    subtasks: list[Subtask] = []


class Milestone(_Item):
    description: str | None = None
    tasks: list[Task] = []


class Phase(_Item):
    description: str | None = None
    milestones: list[Milestone] = []


class NoWork(BaseModel):
    change: Annotated[int, Field(ge=1, description="The change's number")]
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Answer(BaseModel):
    backlog: list[Phase]
    no_work: Annotated[list[NoWork], Field(description="Changes to the PRD that need no work")] = []


def read_answer(document: Json) -> IncomingPlan:
    plan = IncomingPlan("planner")
    try:
        answer = Answer.model_validate(document)
        plan.no_work = [f"Change {entry.change} needs no work: {entry.reason}" for entry in answer.no_work]
    except ValidationError as error:
        plan.problems = [f"{problem}." for problem in describe(error, document)]
    # Built even from a faulty answer, so that its dependencies are checked in the same run.
    plan.phases = [_node(phase, 0, plan) for phase in _objects(document.get("backlog"))]
    counts = Counter(name for phase in plan.phases for name in _ids(phase, 0) if name)
    plan.problems += [
        f"The id {name} is used {count} times. Give each item its own." for name, count in counts.items() if count > 1
    ]
    return plan


def _objects(value: Any) -> list[Json]:
    if not isinstance(value, list):
        return []
    return [entry for entry in value if isinstance(entry, dict)]


def _ids(node: Json, level: int) -> Iterator[str]:
    yield node["id"]
    if level < SUBTASK:
        for child in node[CHILD_KEYS[level]]:
            yield from _ids(child, level + 1)


def _text(given: Json, key: str) -> str:
    return str(given.get(key) or "")


def _texts(value: Any) -> list[str]:
    """Reads a field that takes one text or a list of them, without those that are blank."""
    if not isinstance(value, list):
        value = [value]
    return [text for text in value if isinstance(text, str) and text.strip()]


def _node(given: Json, level: int, plan: IncomingPlan) -> Json:
    node = _subtask(given, plan) if level == SUBTASK else _parent(given, level, plan)
    node |= {key: value for key, value in given.items() if key not in node and value is not None}
    if plan.checks.get(id(node)):  # the journal keeps them
        node.pop("checks", None)
        node.pop("check", None)
    node["id"] = _text(given, "id")
    for key in ("dependencies", "prd_selectors"):
        if isinstance(given.get(key), list):
            node[key] = [str(name) for name in given[key]]
    if not isinstance(node.get("dependencies", []), list):
        del node["dependencies"]
    plan.links[id(node)] = []
    if isinstance(given.get("prd_selectors"), list):
        plan.links[id(node)] = node["prd_selectors"]
    if unread := [key for key in given if _is_a_misnamed_link(key)]:
        name = node["id"] or node["title"]
        plan.mended.append(f"{name} has '{unread[0]}', which is kept but not read. Use dependencies or prd_selectors.")
    return node


def _is_a_misnamed_link(key: str) -> bool:
    return key not in _Item.model_fields and bool(re.search(r"(?i)depend|block|requir|link|selector", key))


def _subtask(given: Json, plan: IncomingPlan) -> Json:
    title = _text(given, "title")
    scope = _text(given, "context_scope") or _text(given, "description") or title
    if not is_contract(scope):
        plan.mended.append(f"The scope of {_text(given, 'id') or title} was put into contract form.")
    points = 1 if plan.problems else float(given.get("story_points", 1))
    status = read_status(_text(given, "status") or PLANNED)
    scope = as_contract(scope)
    if evidence := _texts(given.get("evidence")):
        scope = scope.replace("1. RESEARCH NOTE:", f"1. RESEARCH NOTE: Found in the code: {', '.join(evidence)}\n", 1)
    node = subtask_node(title, scope, points=points, status=status)
    plan.checks[id(node)] = _texts(given.get("checks") or given.get("check"))
    plan.evidence[id(node)] = evidence
    return node


def _parent(given: Json, level: int, plan: IncomingPlan) -> Json:
    title = _text(given, "title")
    children = [_node(child, level + 1, plan) for child in _objects(given.get(CHILD_KEYS[level]))]
    misplaced = [key for key in CHILD_KEYS if given.get(key) and key != CHILD_KEYS[level]]
    if misplaced:
        name = _text(given, "id") or title
        plan.problems.append(f"{name}: a {TYPES[level]} holds '{CHILD_KEYS[level]}', not '{misplaced[0]}'.")
    return parent_node(level, title, _text(given, "description"), children)
