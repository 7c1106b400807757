"""What a requirement's first line or its body says of it."""

import re
from functools import lru_cache

from planner.core.prd.attributes import NOTHING_SAID, Attributes, read_field, split_attributes
from planner.core.prd.document import Unit
from planner.core.prd.requirement_ids import split_label
from planner.core.prd.shape import own_text
from planner.core.prd.words import plain, prose_key

BOX = re.compile(r"^\s*(?:[-*+]|[0-9]+[.)])\s+\[(.)\]", re.M)
_MAY_HOLD_A_FIELD = re.compile("[:：|]")
_NESTED = re.compile(r"\n\s*(?:\n|[-*+] |[0-9]+[.)] |```|\*\*[^*\n]{1,30}(?:\*\*[:：]|[:：]\*\*))")
_BOLD_LINE = re.compile(r"\A(\*\*[^*\n]+[^*\n.:：。])\*\*\s*\n")


def read_opening(unit: Unit) -> tuple[str, Attributes]:
    """Returns a unit's opening without id, marks or tags, and what those say."""
    first_lines = _NESTED.split(own_text(unit)[:2000], maxsplit=1)[0]
    opening = plain(_BOLD_LINE.sub(r"\1**: ", first_lines))  # a bold line is a name
    label, rest = split_label(opening.removeprefix("~~"))
    if label:
        opening = f"~~{rest}" if opening.startswith("~~") else rest
    return split_attributes(opening)


@lru_cache(maxsize=4096)
def read_body(text: str) -> Attributes:
    """Reads a text's fields. With none for status, it is done if it has boxes and all are ticked."""
    said = NOTHING_SAID
    for line in text.split("\n"):
        for field in _fields_in(line):
            if attributes := read_field(field.strip()):
                said = said.over(attributes)
    if boxes := BOX.findall(text):
        return said.over(Attributes(is_done=all(box in "xX" for box in boxes)))
    return said


def _fields_in(line: str) -> list[str]:
    """Cuts a line into what may be fields. A table's row is one, and bars part several in any other line."""
    if len(line) >= 200 or not _MAY_HOLD_A_FIELD.search(line):
        return []
    text = prose_key(line).strip("| ")
    if line.lstrip().startswith("|"):
        return [text.replace("|", ":", 1)]
    return text.split("|")
