"""Edits to files that belong to the user. Each can be made twice, and taken back."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from planner.core.jsontext import dump_like
from planner.errors import SessionFileError
from planner.store.text import parse_json


class Edit(NamedTuple):
    """`add` and `remove` take a file's text, which is empty if there is no file, and give the new text."""

    path: Path
    add: Callable[[str], str]
    remove: Callable[[str], str]


def block_edit(path: Path, body: str, *, comment: str = "# {}", opening: str = "", name: str = "planner") -> Edit:
    """A block between marker lines, at the end of the file. A new file begins with `opening`."""
    first, last = comment.format(f"{name}: begin"), comment.format(f"{name}: end")
    pattern = re.compile(rf"{re.escape(first)}\r?\n.*?{re.escape(last)}(?:\r?\n)?", re.S)

    def add(text: str) -> str:
        newline = "\r\n" if "\r\n" in text else "\n"
        block = f"{first}\n{body.rstrip()}\n{last}\n".replace("\n", newline)
        if pattern.search(text):
            return pattern.sub(lambda _: block, text)
        return (text + newline * (2 - text.endswith("\n")) if text else opening) + block

    def remove(text: str) -> str:
        remaining = re.sub(rf"(?:(?<=\n)\r?\n)?{pattern.pattern}", "", text, flags=re.S)
        return "" if remaining != text and remaining.strip() == opening.strip() else remaining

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
        return (
            text
            if changed == parsed(text)
            else dump_like(changed, text if "\n" in text.strip() else "{\n  }\n")
            if changed
            else ""
        )

    return Edit(
        path,
        lambda text: rewrite(text, lambda theirs: _merged(theirs, ours, is_ours, path)),
        lambda text: rewrite(text, lambda theirs: _without(theirs, ours, is_ours)),
    )


def _merged(theirs: Any, ours: Any, is_ours: Callable[[Any], bool], path: Path) -> Any:
    if type(theirs) is not type(ours):
        message = f"{path.name} holds {json.dumps(theirs)[:40]} where its host expects another type."
        raise SessionFileError("invalid-settings", message, "Mend the file, and try again.", path=path.name)
    if isinstance(ours, list):
        return theirs if any(map(is_ours, theirs)) else theirs + ours
    if not isinstance(ours, dict) or "command" in ours:
        return theirs
    return theirs | {
        key: _merged(theirs[key], value, is_ours, path) if key in theirs else value for key, value in ours.items()
    }


def _without(theirs: Any, ours: Any, is_ours: Callable[[Any], bool]) -> Any:
    if isinstance(theirs, list) and isinstance(ours, list):
        groups = [
            entry | {"hooks": _without(entry["hooks"], [], is_ours)} if is_ours(entry) and "hooks" in entry else entry
            for entry in theirs
        ]
        return [entry for entry, was in zip(groups, theirs, strict=True) if not is_ours(was) or entry.get("hooks")]
    if not isinstance(theirs, dict) or not isinstance(ours, dict):
        return theirs
    if "command" in ours:
        return {} if theirs.get("args") == ours.get("args") else theirs
    kept = {key: _without(value, ours[key], is_ours) if key in ours else value for key, value in theirs.items()}
    kept = {key: value for key, value in kept.items() if value or value == theirs[key]}
    return {} if kept.keys() <= {"version"} and kept != theirs else kept
