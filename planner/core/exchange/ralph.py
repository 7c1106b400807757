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
    incoming = IncomingPlan("ralph")
    try:
        file = _File.model_validate(document)
    except ValidationError as error:
        incoming.problems = [f"{problem}." for problem in describe(error, document)]
        return incoming
    incoming.mended += repeated_ids([str(story.id) for story in file.userStories if story.id])
    title = (file.project or "").strip() or "User stories"
    placed = []
    for story in sorted(file.userStories, key=_turn):
        node = _subtask(story)
        incoming.links[id(node)] = [story.id] if isinstance(story.id, str) and story.id else []
        placed.append(([title, title, node["title"]], node))
    incoming.phases = arrange(placed)
    return incoming


def _turn(story: _Story) -> float:
    """Ralph takes the lowest number first."""
    return story.priority if isinstance(story.priority, float) else float("inf")


def _subtask(story: _Story) -> Json:
    lines = [story.description or story.title]
    if story.acceptanceCriteria:
        lines += ["Acceptance criteria:", *(f"- {criterion}" for criterion in story.acceptanceCriteria)]
    scope = contract("\n".join(lines), research=f"Ralph's story {story.id}. {story.notes or ''}".strip())
    title = story.title.strip() or "Story"
    if isinstance(story.id, str) and story.id:
        title = f"{story.id}: {title}"
    node = subtask_node(title, scope, status=COMPLETE if story.passes else PLANNED)
    return node | {"id": str(story.id), "dependencies": [str(other) for other in story.dependencies or ()]}
