"""One question, put to every plan in a repository."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from planner.core.shell_quotes import quote
from planner.errors import PlannerError
from planner.store.all_projects import all_projects
from planner.store.project import Location, Project, find_project, has_state


@dataclass
class Answer:
    path: str  # from the repository's root
    root: Path
    result: Any = None
    error: PlannerError | None = None

    def as_json(self) -> dict[str, Any]:
        if self.error:
            return {"path": self.path, "error": self.error.as_json()}
        return {"path": self.path, **vars(self.result)}


@dataclass
class AllPlans:
    ok: bool
    projects: list[Answer]


def projects(project: Location | None = None) -> list[Path]:
    """The folders of all the plans in the repository. Every function takes one as its `project`."""
    return [found.root for found in all_projects(find_project(project))]


def ask_everywhere(location: Location | None, ask: Callable[[Path], Any], passes: Callable[[Any], bool]) -> AllPlans:
    """Put one question to each plan. A plan that cannot be read fails the whole, and hides no other."""
    here = find_project(location)
    answers = [_answer(here.top, found, ask) for found in all_projects(here)]
    if not answers:
        raise PlannerError("no-session", f"There is no plan in or under {here.top.root}.", "Run `planner start`.")
    return AllPlans(all(not answer.error and passes(answer.result) for answer in answers), answers)


def _answer(top: Project, project: Project, ask: Callable[[Path], Any]) -> Answer:
    answer = Answer(top.disk.display_path(project.root), project.root)
    if not project.session_names():
        hint = f"`git restore -- {quote(f':/{project.prefix}')}` brings it back."
        if project.root.is_dir() and has_state(project):
            hint = "Run `planner restore`."
        answer.error = PlannerError("no-session", f"The plan in {answer.path} has been deleted.", hint)
        return answer
    try:
        answer.result = ask(project.root)
    except PlannerError as error:
        answer.error = error
    return answer
