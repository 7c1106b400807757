"""Reading a host's settings, in JSON or TOML."""

import json
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any


def read_host_file(path: Path) -> dict[str, Any]:
    """A file that is missing or not valid says nothing."""
    with suppress(OSError, ValueError):
        text = path.read_text("utf-8-sig")
        return table_in(tomllib.loads(text) if path.suffix == ".toml" else json.loads(text))
    return {}


def table_in(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
