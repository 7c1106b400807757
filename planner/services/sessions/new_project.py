"""Whether a project is new, and the subtask that then sets it up."""

from collections.abc import Iterator
from pathlib import Path

from planner.core.backlog.status import CLOSED
from planner.core.backlog.tree import Item
from planner.core.draft.first_subtask import CHECK, KIND, SCRIPT, first_phase
from planner.core.fields import Json
from planner.services.load.plan import LoadedSession
from planner.store.disk import names_in_folder, walk_files
from planner.store.project import Project
from planner.store.settings import BUILDER

_DOCUMENTS = ("docs", "doc", "design", "designs", "mockups")  # a page or a schema there is not the product


def own_files(project: Project) -> Iterator[str]:
    """The files in the code's folder, but for the plan, documents, hidden files and what tools have made."""
    from planner.core.file_kinds import is_made_by_tools

    root = project.code.root
    passed_over = {project.plan, *(root / name for name in _DOCUMENTS)}

    def names_in(folder: str) -> list[str]:
        return names_in_folder(root / folder)

    def is_own(folder: Path) -> bool:
        if folder.name.startswith(".") or folder in passed_over:
            return False
        return not is_made_by_tools(f"{folder.relative_to(root).as_posix()}/", names_in)

    for path in walk_files(root, is_own):
        if not path.name.startswith("."):
            yield path.relative_to(root).as_posix()


def has_code(project: Project) -> bool:
    from planner.core.file_kinds import is_source

    return any(map(is_source, own_files(project)))


def needs_setting_up(project: Project) -> bool:
    """Whether a builder is to be judged by a script that nobody has written, in a project with no code."""
    settings = project.settings
    if BUILDER not in settings.agents or CHECK not in settings.checks:
        return False
    return not (project.code.root / SCRIPT).exists() and not has_code(project)


def opening_phase(project: Project) -> Json | None:
    """The phase with which a draft begins, if the project is new."""
    if needs_setting_up(project):
        return first_phase(project.settings.junit)
    return None


def first_subtask(loaded: LoadedSession) -> Item | None:
    for history in loaded.own_ledger.histories:
        if history.item and history.link.kind == KIND:
            return history.item
    return None


def open_first_subtask(loaded: LoadedSession) -> Item | None:
    """The subtask that new work must wait for."""
    first = first_subtask(loaded)
    if first and first.status not in CLOSED:
        return first
    return None


def lacks_first_subtask(loaded: LoadedSession) -> bool:
    return needs_setting_up(loaded.plan.project) and not first_subtask(loaded)
