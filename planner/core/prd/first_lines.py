"""What a requirement's first line or its body says of it."""

import re
from functools import lru_cache

from planner.core.prd.attributes import NOTHING_SAID, Attributes, read_field, split_attributes
from planner.core.prd.document import Unit
from planner.core.prd.requirement_ids import split_label
from planner.core.prd.shape import own_text
from planner.core.prd.words import plain, prose_key

BOX = re.compile(r"^\s*(?:[-*+]|[0-9]+[.)])\s+\[(.)\]", re.M)
_NESTED = re.compile(r"\n\s*(?:\n|[-*+] |[0-9]+[.)] |```|\*\*[^*\n]{1,30}(?:\*\*[:：]|[:：]\*\*))")
_BOLD_LINE = re.compile(r"\A(\*\*[^*\n]+[^*\n.:：。])\*\*\s*\n")


def read_opening(unit: Unit) -> tuple[str, Attributes]:
    """Its opening without id, marks or tags, and what those say."""
    first_lines = _NESTED.split(own_text(unit)[:2000], maxsplit=1)[0]
    opening = plain(
        _BOLD_LINE.sub(r"\1**: ", first_lines) if first_lines[:2] == "**" else first_lines
    )  # a bold line is a name
    struck = opening.startswith("~~")
    label, rest = split_label(opening.removeprefix("~~"))
    if label:
        opening = f"~~{rest}" if struck else rest
    return split_attributes(opening)


@lru_cache(maxsize=4096)
def read_body(text: str) -> Attributes:
    """What its fields say. With none for status, it is done if it has boxes and all are ticked."""
    said = NOTHING_SAID
    for line in text.split("\n"):
        if len(line) < 200 and (":" in line or "：" in line or "|" in line):
            words = prose_key(line).strip("| ")
            fields = [words.replace("|", ":", 1)] if line.lstrip().startswith("|") else words.split("|")
            for field in filter(None, (read_field(field.strip()) for field in fields)):
                said = said.over(field)
    boxes = BOX.findall(text)
    return said.over(Attributes(is_done=all(box in "xX" for box in boxes))) if boxes else said
