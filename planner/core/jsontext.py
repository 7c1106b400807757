"""Writing JSON the way its file was already written."""

import json
import re
from collections.abc import Iterator
from typing import Any

# Inside a JSON string every quote is escaped, so this can match only a real key.
_STATUS_VALUE = re.compile(r'"status"(?<!\\"status")\s*:\s*("(?:[^"\\]|\\.)*")?')
_INDENT = re.compile(r"\s*[{\[]\r?\n([ \t]*)")


def dump_like(document: Any, model: str = "{\n  }\n") -> str:
    """`document` with the indent, escaping, line ends and final newline of the text `model`."""
    indent = _INDENT.match(model)
    text = json.dumps(
        document,
        indent=indent[1] if indent else None,
        separators=None if indent or '": ' in model[:200] else (",", ":"),
        ensure_ascii=model.isascii() and bool(re.search(r"(?<!\\)\\u(?!00[01])", model)),
    )
    return (text.replace("\n", "\r\n") if "\r\n" in model[:200] else text) + model[len(model.rstrip()) :]


def patch_statuses(text: str, document: Any, changed: list[dict[str, Any]]) -> str:
    """`text` with the status values of the `changed` objects of `document` replaced, and not another byte."""
    wanted = {id(node) for node in changed}
    pieces, done = [], 0
    for match, node in zip(_STATUS_VALUE.finditer(text), _status_holders(document), strict=True):
        if id(node) in wanted:
            pieces += [text[done : match.start(1)], json.dumps(node["status"], ensure_ascii=False)]
            done = match.end(1)
    return "".join([*pieces, text[done:]])


def _status_holders(value: Any) -> Iterator[dict[str, Any]]:
    """Each object that has a `status` key, in the order in which those keys stand in the text."""
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        if key == "status":
            yield value
        if child and isinstance(child, (dict, list)):
            yield from _status_holders(child)
