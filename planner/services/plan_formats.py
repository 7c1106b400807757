"""Telling the format of a plan that is being imported, by its shape."""

import re

from planner.core.exchange.answer import read_answer
from planner.core.exchange.checklists import read_checklist
from planner.core.exchange.incoming_plan import IncomingPlan
from planner.core.exchange.ralph import STORIES, read_ralph
from planner.core.exchange.taskmaster import read_task_master, tags_of
from planner.core.fences import find_fences
from planner.core.prd.parse import parse
from planner.core.shell_quotes import quote
from planner.core.text import parse_json, without_colours
from planner.errors import SessionFileError

_CHECKBOX = re.compile(r"^\s*(?:[-*+]|[0-9]+[.)])\s+\[(?:[xX]|[^\]\w])\](?!\()", re.M)


def read_incoming(text: str, display_path: str, tag: str | None) -> IncomingPlan:
    text = without_colours(text)  # an agent's command line may colour its answer
    json_text: str | None = text
    if text.lstrip()[:1] not in ("{", "[", ""):
        json_text = _fenced_json(text)
        holds_an_answer = json_text is not None and '"backlog"' in json_text
        if _CHECKBOX.search(text) and not holds_an_answer:
            return read_checklist(parse(text))
    document = None
    if json_text is not None:
        document = parse_json(json_text, display_path, cure="Give one whole JSON object.")
    if isinstance(document, list):
        return read_answer({"backlog": document})
    if isinstance(document, dict):
        if "backlog" in document:
            return read_answer(document)
        if tags_of(document):
            return read_task_master(document, tag)
        if STORIES in document:
            return read_ralph(document)
    hint = (
        "Give the JSON that `planner breakdown --print` asks for, Task Master's tasks.json, Ralph's prd.json, "
        "or a list of checkboxes."
    )
    raise SessionFileError(
        "unknown-format", f"{display_path} is not a plan that planner can read.", hint, path=display_path
    )


def refuse_task_list(text: str, display_path: str) -> None:
    """Refuse another tool's JSON as a PRD, since it would become one subtask of braces and quotes."""
    try:
        incoming = read_incoming(text, display_path, tag=None)
    except SessionFileError:
        return
    message = f"{display_path} is a list of tasks ({incoming.format}), and not a PRD."
    hint = (
        "Run `planner start --prd FILE` with the Markdown that it was made from, or `planner init` to write one. "
        f"Then `planner import {quote(display_path)}` takes the tasks in."
    )
    raise SessionFileError("prd-is-a-plan", message, hint, path=display_path)


def _fenced_json(text: str) -> str | None:
    """The longest block of JSON, after enough blank lines that an error names its line in the whole text."""
    blocks = [
        fence
        for fence in find_fences(text)
        if fence.language in ("", "json", "jsonc") and fence.content.lstrip()[:1] in ("{", "[")
    ]
    if not blocks:
        return None
    longest = max(blocks, key=lambda fence: len(fence.content))
    return "\n" * (longest.first_line + 1) + longest.content
