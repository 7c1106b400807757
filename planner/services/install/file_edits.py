"""Edits to files that belong to the user. Each can be made twice, and taken back."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from planner.core.jsontext import dump_like
from planner.core.text import parse_json
from planner.errors import SessionFileError


class Edit(NamedTuple):
    """A change to one file.

    `add` and `remove` take a file's text, which is empty if there is no file, and give the new text.
    """

    path: Path
    add: Callable[[str], str]
    remove: Callable[[str], str]


def block_edit(path: Path, body: str, *, comment: str = "# {}", opening: str = "", name: str = "planner") -> Edit:
    """A block between marker lines, at the end of the file. A new file begins with `opening`."""
    first = comment.format(f"{name}: begin")
    last = comment.format(f"{name}: end")
    pattern = re.compile(rf"{re.escape(first)}\r?\n.*?{re.escape(last)}(?:\r?\n)?", re.S)

    def add(text: str) -> str:
        newline = "\r\n" if "\r\n" in text else "\n"
        block = f"{first}\n{body.rstrip()}\n{last}\n".replace("\n", newline)
        if pattern.search(text):
            return pattern.sub(lambda _: block, text)
        if not text:
            return opening + block
        if not text.endswith("\n"):
            text += newline
        return text + newline + block

    def remove(text: str) -> str:
        remaining = re.sub(rf"(?:(?<=\n)\r?\n)?{pattern.pattern}", "", text, flags=re.S)
        only_opening_is_left = remaining != text and remaining.strip() == opening.strip()
        return "" if only_opening_is_left else remaining

    return Edit(path, add, remove)


def json_edit(path: Path, ours: dict[str, Any], is_ours: Callable[[Any], bool]) -> Edit:
    """Merge `ours` in. In a list, `is_ours` knows planner's entries from the user's."""

    def parsed(text: str) -> Any:
        cure = (
            "planner will not rewrite it and lose comments. Make it plain JSON, or merge this in by hand: "
            f"{json.dumps(ours)}"
        )
        return parse_json(text, path.name, cure=cure) if text.strip() else {}

    def rewrite(text: str, change: Callable[[Any], Any]) -> str:
        changed = change(parsed(text))
        if changed == parsed(text):
            return text
        if not changed:
            return ""
        layout = text if "\n" in text.strip() else "{\n  }\n"
        return dump_like(changed, layout)

    def add(text: str) -> str:
        return rewrite(text, lambda theirs: _merged(theirs, ours, is_ours, path))

    def remove(text: str) -> str:
        return rewrite(text, lambda theirs: _without(theirs, ours, is_ours))

    return Edit(path, add, remove)


def _merged(theirs: Any, ours: Any, is_ours: Callable[[Any], bool], path: Path) -> Any:
    if type(theirs) is not type(ours):
        message = f"{path.name} holds {json.dumps(theirs)[:40]} where its host expects another type."
        raise SessionFileError("invalid-settings", message, "Mend the file, and try again.", path=path.name)
    if isinstance(ours, list):
        return theirs if any(map(is_ours, theirs)) else theirs + ours
    if not isinstance(ours, dict) or "command" in ours:
        return theirs
    merged = dict(theirs)
    for key, value in ours.items():
        if key in theirs:
            value = _merged(theirs[key], value, is_ours, path)
        merged[key] = value
    return merged


def _without(theirs: Any, ours: Any, is_ours: Callable[[Any], bool]) -> Any:
    if isinstance(theirs, list) and isinstance(ours, list):
        return _without_entries(theirs, is_ours)
    if not isinstance(theirs, dict) or not isinstance(ours, dict):
        return theirs
    if "command" in ours:
        return {} if _arguments(theirs) == _arguments(ours) else theirs
    kept = {}
    for key, value in theirs.items():
        remaining = _without(value, ours[key], is_ours) if key in ours else value
        was_emptied = not remaining and remaining != value
        if not was_emptied:
            kept[key] = remaining
    only_header_is_left = kept.keys() <= {"version", "$schema"} and kept != theirs
    return {} if only_header_is_left else kept


def _arguments(server: dict[str, Any]) -> Any:
    """What follows an MCP server's program. Some hosts keep the two in one list."""
    command = server.get("command")
    if isinstance(command, list):
        return command[1:]
    return server.get("args")


def _without_entries(entries: list[Any], is_ours: Callable[[Any], bool]) -> list[Any]:
    """Take planner's entries out of a list. A group of hooks stays if the user has put one of their own in it."""
    kept = []
    for entry in entries:
        if not is_ours(entry):
            kept.append(entry)
        elif hooks := _without(entry.get("hooks"), [], is_ours):
            kept.append(entry | {"hooks": hooks})
    return kept
