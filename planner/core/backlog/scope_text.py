"""Reading a subtask's scope, without the frame that its format demands."""

import re
from typing import NamedTuple

_PARTS = re.compile(
    r"CONTRACT DEFINITION:\n(.*?)^1\. RESEARCH NOTE:(.*?)^2\. INPUT:(.*?)^3\. LOGIC:(.*?)^4\. OUTPUT:(.*)", re.S | re.M
)
# What planner fills in where it has nothing to say.
_FILLER = (
    "None recorded.",
    "The project.",
    "The project as it stands.",
    "The work above, done and tested.",
    "It works, and a test shows it.",
)
_PLACE_ALONE = re.compile(r"PRD, “[^\n]*”\.")  # a drafted subtask's parents have those headings as their titles


class _Parts(NamedTuple):
    """Each is empty if it says nothing."""

    opening: str
    research: str
    given: str
    logic: str
    output: str


def _parts(scope: str) -> _Parts | None:
    """None for a scope of another form."""
    if scope.count("\n3. LOGIC:") != 1:
        return None
    found = _PARTS.match(scope)
    if not found:
        return None
    return _Parts(*map(_without_filler, found.groups()))


def _without_filler(part: str) -> str:
    part = part.strip()
    if part in _FILLER or _PLACE_ALONE.fullmatch(part):
        return ""
    return part


def telling_parts(scope: str) -> str:
    """The parts of a scope that say something. What is to be done comes first, so that it is the last to be cut."""
    parts = _parts(scope)
    if not parts:
        return scope
    lines = [text for text in (parts.opening, parts.logic) if text]
    labelled = {"Output": parts.output, "Input": parts.given, "Research note": parts.research}
    lines += [f"{label}: {text}" for label, text in labelled.items() if text]
    return "\n".join(lines)


def logic_of(scope: str) -> str:
    if parts := _parts(scope):
        return parts.logic
    return scope


def output_of(scope: str) -> str:
    if parts := _parts(scope):
        return parts.output
    return scope.partition("4. OUTPUT:")[2].strip()
