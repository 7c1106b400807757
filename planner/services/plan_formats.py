"""Telling the format of a plan that is being imported, by its shape."""

import re

from planner.core.exchange.answer import read_answer
from planner.core.exchange.checklists import read_checklist
from planner.core.exchange.incoming import Incoming
from planner.core.exchange.taskmaster import read_task_master, tags_of
from planner.core.fences import find_fences
from planner.core.prd.parse import parse
from planner.core.text import parse_json, without_colours
from planner.errors import SessionFileError

_CHECKBOX = re.compile(r"^\s*(?:[-*+]|[0-9]+[.)])\s+\[(?:[xX]|[^\]\w])\](?!\()", re.M)


def read_incoming(text: str, display_path: str, tag: str | None) -> Incoming:
    text = without_colours(text)  # an agent's command line may colour its answer
    json_text = text if text.lstrip()[:1] in ("{", "[", "") else _fenced_json(text)
    if json_text is not text and _CHECKBOX.search(text) and '"backlog"' not in (json_text or ""):
        return read_checklist(parse(text))
    document = None if json_text is None else parse_json(json_text, display_path, cure="Give one whole JSON object.")
    if isinstance(document, list):
        return read_answer({"backlog": document})
    if isinstance(document, dict) and "backlog" in document:
        return read_answer(document)
    if isinstance(document, dict) and tags_of(document):
        return read_task_master(document, tag)
    hint = "Give the JSON that `planner breakdown --print` asks for, a Task Master tasks.json, or a list of checkboxes."
    raise SessionFileError(
        "unknown-format", f"{display_path} is not a plan that planner can read.", hint, path=display_path
    )


def _fenced_json(text: str) -> str | None:
    """The longest block of JSON, after enough blank lines that an error names its line in the whole text."""
    blocks = [
        fence
        for fence in find_fences(text)
        if fence.language in ("", "json", "jsonc") and fence.content.lstrip()[:1] in ("{", "[")
    ]
    longest = max(blocks, key=lambda fence: len(fence.content), default=None)
    return "\n" * (longest.first_line + 1) + longest.content if longest else None
