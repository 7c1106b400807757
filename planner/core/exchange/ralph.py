"""Ralph's prd.json: a list of user stories, each of which passes or does not."""

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from planner.core.backlog.nodes import contract, subtask_node
from planner.core.backlog.schema import describe
from planner.core.backlog.status import COMPLETE, PLANNED
from planner.core.exchange.incoming_plan import IncomingPlan, arrange, repeated_ids
from planner.core.fields import Json

STORIES = "userStories"


class _Story(BaseModel):
    id: int | str = ""
    title: str
    description: str | None = None
    acceptanceCriteria: list[str] | None = None
    priority: float | str | None = None
    passes: bool = False
    notes: str | None = None
    dependencies: list[int | str] | None = Field(None, validation_alias=AliasChoices("dependencies", "dependsOn"))


class _File(BaseModel):
    project: str | None = Field(None, validation_alias=AliasChoices("project", "projectName", "name", "feature"))
    userStories: list[_Story]


def read_ralph(document: Json) -> IncomingPlan:
    plan = IncomingPlan("ralph")
    try:
        file = _File.model_validate(document)
    except ValidationError as error:
        plan.problems = [f"{problem}." for problem in describe(error, document)]
        return plan
    plan.mended += repeated_ids([str(story.id) for story in file.userStories if story.id])
    title = (file.project or "").strip() or "User stories"
    placed = []
    for story in sorted(file.userStories, key=_priority):
        node = _subtask(story)
        label = _label(story)
        plan.links[id(node)] = [label] if label else []
        placed.append(([title, title, node["title"]], node))
    plan.phases = arrange(placed)
    return plan


def _priority(story: _Story) -> float:
    """Sorts as Ralph does: the lowest number first, and no number last."""
    if isinstance(story.priority, float):
        return story.priority
    return float("inf")


def _label(story: _Story) -> str:
    """Returns an id such as US-001, which may be the PRD's too. A plain number is none."""
    return story.id if isinstance(story.id, str) else ""


def _subtask(story: _Story) -> Json:
    lines = [story.description or story.title]
    if story.acceptanceCriteria:
        lines += ["Acceptance criteria:", *(f"- {criterion}" for criterion in story.acceptanceCriteria)]
    scope = contract("\n".join(lines), research=f"Ralph's story {story.id}. {story.notes or ''}".strip())
    title = story.title.strip() or "Story"
    if label := _label(story):
        title = f"{label}: {title}"
    node = subtask_node(title, scope, status=COMPLETE if story.passes else PLANNED)
    return node | {"id": str(story.id), "dependencies": [str(other) for other in story.dependencies or ()]}
