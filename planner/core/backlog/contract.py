"""Reading a subtask's scope, without the frame that its format demands."""

import re

_PARTS = re.compile(
    r"CONTRACT DEFINITION:\n(.*?)^1\. RESEARCH NOTE:(.*?)^2\. INPUT:(.*?)^3\. LOGIC:(.*?)^4\. OUTPUT:(.*)", re.S | re.M
)
# What planner fills in where it has nothing to say.
_FILLER = (
    "",
    "None recorded.",
    "The project.",
    "The project as it stands.",
    "The work above, done and tested.",
    "It works, and a test shows it.",
)
_PLACE_ALONE = re.compile(r"PRD, “[^\n]*”\.")  # a drafted subtask's parents have those headings as their titles


def _parts(scope: str) -> list[str]:
    """The opening, research, input, logic and output, each empty if it says nothing. None, for another form."""
    found = _PARTS.match(scope) if scope.count("\n3. LOGIC:") == 1 else None
    if not found:
        return []
    parts = [part.strip() for part in found.groups()]
    return ["" if part in _FILLER or _PLACE_ALONE.fullmatch(part) else part for part in parts]


def telling_parts(scope: str) -> str:
    """What is to be done comes first, so that it is the last to be cut."""
    parts = _parts(scope)
    if not parts:
        return scope
    opening, research, given, logic, output = parts
    labelled = {"Output": output, "Input": given, "Research note": research}
    lines = [opening, logic, *(f"{label}: {text}" for label, text in labelled.items() if text)]
    return "\n".join(filter(None, lines))


def logic_of(scope: str) -> str:
    parts = _parts(scope)
    return parts[-2] if parts else scope


def output_of(scope: str) -> str:
    parts = _parts(scope)
    return parts[-1] if parts else scope.partition("4. OUTPUT:")[2].strip()
