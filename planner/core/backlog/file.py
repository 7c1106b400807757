"""A tasks.json as bytes: checking it, and turning a changed backlog back into that file's own style."""

from functools import cached_property
from typing import Any

from planner.core.backlog.changes import BacklogChange, changes_to
from planner.core.backlog.tree import CHILD_KEYS, Backlog
from planner.core.hashes import seal
from planner.core.jsontext import dump_like, patch_statuses
from planner.core.protection import TASKS
from planner.core.text import decode, parse_json
from planner.errors import SessionFileError

MAX_TASKS_BYTES = 64 * 2**20
_BOMS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")
_PROBLEMS_LISTED = 20


class TasksFile:
    """A tasks.json's bytes, and the backlog in them. With `checked`, they are known to be valid."""

    def __init__(self, data: bytes, display_path: str, *, checked: bool = False) -> None:
        self.data, self.display_path = data, display_path
        self.text, self._encoding = decode(data, display_path)
        document = parse_json(self.text, display_path, check_keys=not checked)
        if not checked and not is_plainly_valid(document):
            _check_shape(document, display_path)
        self.backlog = Backlog(document)

    @cached_property
    def seal(self) -> str:
        return seal(self.data)

    def render(self) -> bytes:
        """The bytes with the backlog's unsaved changes. If only statuses changed, no other byte does."""
        backlog = self.backlog
        if not backlog.unsaved:
            return self.data
        statuses = changes_to("status", backlog.unsaved)
        if len(statuses) == len(backlog.unsaved):
            nodes = [backlog.items[change.item.id].node for change in statuses]
            text = patch_statuses(self.text, backlog.document, nodes)
        else:
            text = dump_like(backlog.document, self.text)
        bom = next((bom for bom in _BOMS if self.data.startswith(bom)), b"")
        return _within_limit(bom + text.encode(self._encoding, "backslashreplace"), self.display_path)

    def store_changes(self) -> list[BacklogChange]:
        """Make `data` hold the backlog's unsaved changes, and return them."""
        changes = self.backlog.unsaved
        if changes:
            self.data = self.render()
            self.text = decode(self.data, self.display_path)[0]
            self.seal = seal(self.data)
        self.backlog.unsaved = []
        return changes


def render_new(backlog: Backlog) -> bytes:
    return _within_limit(dump_like(backlog.document).encode(errors="backslashreplace"), TASKS)


def _within_limit(data: bytes, display_path: str) -> bytes:
    if len(data) > MAX_TASKS_BYTES:
        message = f"{display_path} would be over the limit of 64 MB."
        raise SessionFileError(
            "file-too-large", message, "Split the work between projects.", path=display_path, operation="write"
        )
    return data


def is_plainly_valid(document: Any) -> bool:
    """A quick yes for an ordinary tasks.json. Anything else goes to schema.py, which decides and says why."""
    if type(document) is not dict:
        return False
    nodes = document.get("backlog")
    if type(nodes) is not list:
        return False
    ids: list[str] = []
    for key in CHILD_KEYS:
        if not all(_is_item(node) and type(node.get(key, [])) is list for node in nodes):
            return False
        ids += [node["id"] for node in nodes]
        nodes = [child for node in nodes for child in node.get(key, ())]
    if not all(_is_item(node) and _is_subtask(node) for node in nodes):
        return False
    ids += [node["id"] for node in nodes]
    return len(set(ids)) == len(ids)


def _is_item(node: Any) -> bool:
    if type(node) is not dict or not node.get("id"):
        return False
    lists = [node.get("dependencies", []), node.get("prd_selectors", [])]
    if not all(type(values) is list for values in lists):
        return False
    texts = [node["id"], node.get("title"), node.get("status"), node.get("description", ""), *lists[0], *lists[1]]
    return all(type(text) is str for text in texts)


def _is_subtask(node: Any) -> bool:
    if type(node.get("context_scope", "")) is not str:
        return False
    points = node.get("story_points", 0)
    return type(points) in (int, float) and 0 <= points < 1e9


def _check_shape(document: Any, display_path: str) -> None:
    from planner.core.backlog.schema import shape_problems

    problems = shape_problems(document)
    if not problems:
        return
    listed = problems[:_PROBLEMS_LISTED]
    if len(problems) > _PROBLEMS_LISTED:
        listed.append(f"and {len(problems) - _PROBLEMS_LISTED} more")
    message = f"{display_path} is not a valid backlog: {'; '.join(listed)}."
    raise SessionFileError("invalid-tasks", message, "Mend those places, or run `planner restore`.", path=display_path)


def as_tasks(data: bytes | None, display_path: str) -> TasksFile | None:
    """Reads a tasks.json. Returns None if it is absent, empty or damaged."""
    if not data:
        return None
    try:
        return TasksFile(data, display_path)
    except SessionFileError:
        return None
