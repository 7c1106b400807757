"""A host's settings files, in JSON or TOML: reading them, and what planner asks to have in them."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from planner.core.fields import Json

HOOK_SECONDS = 10
SERVER = {"command": "planner", "args": ["mcp"]}


class JsonEntries(NamedTuple):
    """Entries to merge into a JSON file of the project's."""

    file: str
    entries: Json


class TomlTables(NamedTuple):
    """Tables to add to a TOML file of the project's: the lines of each, by its name."""

    file: str
    tables: dict[str, str]


class ScriptBlock(NamedTuple):
    """JavaScript to keep between marker lines in a file of the project's."""

    file: str
    text: str


Addition = JsonEntries | TomlTables | ScriptBlock


def has_mcp() -> bool:
    from importlib.util import find_spec

    return bool(find_spec("mcp"))


def read_host_file(path: Path) -> Json:
    """The settings in a file. One that is missing or not valid has none."""
    import tomllib

    with suppress(OSError, ValueError):
        text = path.read_text("utf-8-sig")
        if path.suffix == ".toml":
            return tomllib.loads(text)
        return table_in(json.loads(text))
    return {}


def table_in(value: Any, *keys: str) -> Json:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def hooks_switched_off(files: list[Path], key: str, *, off: bool) -> list[str]:
    """Say so if the setting `key` has the value `off`. The first file that has the setting decides."""
    *tables, name = key.split(".")
    for path in files:
        value = table_in(read_host_file(path), *tables).get(name)
        if value is off:
            return [f"{key} in {path} turns all hooks off."]
        if value is not None:
            break
    return []
