"""The shape of a tasks.json that planner can open.

Importing this costs more than a quick command may, so do it late.
"""

from collections import Counter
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
    """Each problem with its place, and the id of the item there if it has one."""
    problems = []
    for problem in error.errors():
        place, item_id, value = "", None, document
        for step in problem["loc"]:
            if isinstance(step, str) and not isinstance(value, dict):
                continue  # pydantic names each type that a field may have, as in `checks.list[str]`
            place += f"[{step}]" if isinstance(step, int) else f".{step}"
            value = _step_into(value, step)
            if isinstance(value, dict):
                item_id = value.get("id", item_id)
        message = "Input should be a JSON object" if problem["type"] == "model_type" else problem["msg"]
        where = (place.lstrip(".") or "the top level") + (f" ({item_id})" if item_id else "")
        problems.append(f"{where}: {message.removeprefix('Value error, ')}")
    return problems


def _step_into(value: Any, step: int | str) -> Any:
    if isinstance(value, dict):
        return value.get(step)
    return value[step] if isinstance(step, int) else None
