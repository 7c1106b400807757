"""Results as JSON."""

import json
from typing import Any


def to_json(result: Any, indent: int | None = None) -> str:
    """ASCII only, so that it is the same in any terminal or pipe and no control character is live."""
    return json.dumps(result, default=_fields, indent=indent)


def _fields(value: Any) -> Any:
    return value.as_json() if hasattr(value, "as_json") else vars(value)
