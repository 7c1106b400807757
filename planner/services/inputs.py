"""The text of a file that a user names, or of bytes that were piped in."""

from typing import NamedTuple

from planner.core.text import decode_lines
from planner.errors import SessionFileError
from planner.store.project import Location, Project


class Input(NamedTuple):
    text: str
    name: str


def read_input(project: Project, source: Location | bytes, limit: int) -> Input:
    if isinstance(source, bytes):
        data, name = source, "the input"
    else:
        path = project.locate(source)
        data, name = project.disk.read(path, limit), project.disk.display_path(path)
    if len(data) > limit:
        message = f"{name} is over the limit of {limit // 2**20} MB."
        raise SessionFileError("file-too-large", message, "Give less at once.", path=name)
    return Input(decode_lines(data, name), name)
