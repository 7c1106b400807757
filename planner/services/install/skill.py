"""The skill, which leads an agent in a chat through a subtask.

Its last line holds a fingerprint of the rest. That tells planner's file, of any release and in any clone, from one
that the user has written or edited.
"""

from pathlib import Path

from planner.core.hashes import fingerprint
from planner.hosts.base import Host
from planner.services.install.file_edits import Edit
from planner.store.disk import text_or_empty
from planner.store.project import Project
from planner.store.templates import template_text

_SEAL = "\n<!-- planner wrote this file, and leaves it alone once it is edited: "


def _path(project: Project, host: Host) -> Path:
    return project.root / host.skills_folder / "planner" / "SKILL.md"


def skill_edit(project: Project, host: Host) -> Edit:
    def add(text: str) -> str:
        skill = _current(project)
        if _with_lf(text) == skill or _is_the_users(text):
            return text
        return skill

    def remove(text: str) -> str:
        if _is_the_users(text):
            return text
        return ""

    return Edit(_path(project, host), add, remove)


def skill_cautions(project: Project, host: Host) -> list[str]:
    """What to say of a skill that is not the one that `install` writes now."""
    path = _path(project, host)
    name = project.name_of(path)
    text = text_or_empty(path)
    again = f"`planner install {host.name}`"
    if not text:
        return [f"There is no skill in {name}. To add it, run {again}."]
    if _is_the_users(text):
        return [f"{name} is your own or was edited, so it stays as it is. For planner's, delete it and run {again}."]
    if _with_lf(text) != _current(project):
        return [f"The skill in {name} is out of date. Run {again}."]
    return []


def _current(project: Project) -> str:
    return _sealed(template_text(project, "skill.md"))


def _sealed(body: str) -> str:
    return f"{body}{_SEAL}{fingerprint(body.encode())} -->\n"


def _is_the_users(text: str) -> bool:
    text = _with_lf(text)
    return bool(text) and text != _sealed(text.rpartition(_SEAL)[0])


def _with_lf(text: str) -> str:
    """git may check the file out with other line ends."""
    return text.replace("\r\n", "\n")
