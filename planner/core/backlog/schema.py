"""The shape of a tasks.json that planner can open.

Importing this costs more than a quick command may, so do it late.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from planner.core.backlog.tree import Backlog


class _Item(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True)

    id: Annotated[str, Field(min_length=1)]
    title: str
    status: str
    description: str | None = None
    dependencies: list[str] | None = None
    prd_selectors: list[str] | None = None


class Subtask(_Item):
    story_points: Annotated[float, Field(ge=0, allow_inf_nan=False, strict=False)] | None = None
    context_scope: str | None = None


class Task(_Item):
    subtasks: list[Subtask] | None = None


class Milestone(_Item):
    tasks: list[Task] | None = None


class Phase(_Item):
    milestones: list[Milestone] | None = None


class Tasks(BaseModel):
    """A whole tasks.json."""

    model_config = ConfigDict(extra="allow", strict=True)

    backlog: list[Phase]


def shape_problems(document: Any) -> list[str]:
    try:
        Tasks.model_validate(document)
    except ValidationError as error:
        return describe(error, document)
    counts = Counter(item.id for item in Backlog(document).walk())
    return [f"the id {item_id} is used {count} times" for item_id, count in counts.items() if count > 1]


def describe(error: ValidationError, document: Any) -> list[str]:
    """Each problem in words, with its place."""
    problems = []
    for problem in error.errors():
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "model_type":
            message = "Input should be a JSON object"
        problems.append(f"{_place(problem['loc'], document)}: {message}")
    return problems


def _place(steps: Sequence[int | str], document: Any) -> str:
    """A path such as `backlog[0].title`, with the id of the item there if it has one."""
    path, item_id, value = "", None, document
    for step in steps:
        if isinstance(step, int):
            path += f"[{step}]"
        elif isinstance(value, dict):
            path += f".{step}"
        else:
            continue  # pydantic names each type that a field may have, as in `checks.list[str]`
        value = value.get(step) if isinstance(value, dict) else value[step]
        if isinstance(value, dict):
            item_id = value.get("id", item_id)
    place = path.lstrip(".") or "the top level"
    if item_id:
        place += f" ({item_id})"
    return place
