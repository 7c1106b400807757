"""Writing JSON the way its file was already written."""

import json
import re
from collections.abc import Iterator
from typing import Any

# Inside a JSON string every quote is escaped, so this can match only a real key.
_STATUS_VALUE = re.compile(r'"status"(?<!\\"status")\s*:\s*("(?:[^"\\]|\\.)*")?')
_INDENT = re.compile(r"\s*[{\[]\r?\n([ \t]*)")


def dump_like(document: Any, model: str = "{\n  }\n") -> str:
    """Write `document` with the indent, escaping, line ends and final newline of the text `model`."""
    opening = model[:200]
    indent, separators = None, None
    if indented := _INDENT.match(model):
        indent = indented[1]
    elif '": ' not in opening:
        separators = (",", ":")
    escapes_unicode = model.isascii() and bool(re.search(r"(?<!\\)\\u(?!00[01])", model))
    text = json.dumps(document, indent=indent, separators=separators, ensure_ascii=escapes_unicode)
    if "\r\n" in opening:
        text = text.replace("\n", "\r\n")
    return text + model[len(model.rstrip()) :]


def patch_statuses(text: str, document: Any, changed: list[dict[str, Any]]) -> str:
    """Replace in `text` the status values of the `changed` objects of `document`, and not another byte."""
    wanted = {id(node) for node in changed}
    pieces, done = [], 0
    for match, node in zip(_STATUS_VALUE.finditer(text), _status_holders(document), strict=True):
        if id(node) in wanted:
            pieces += [text[done : match.start(1)], json.dumps(node["status"], ensure_ascii=False)]
            done = match.end(1)
    return "".join([*pieces, text[done:]])


def _status_holders(value: Any) -> Iterator[dict[str, Any]]:
    """Each object that has a `status` key, in the order in which those keys stand in the text."""
    children = value.items() if isinstance(value, dict) else enumerate(value)
    for key, child in children:
        if key == "status":
            yield value
        if child and isinstance(child, (dict, list)):
            yield from _status_holders(child)
