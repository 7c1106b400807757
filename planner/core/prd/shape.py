"""What the form of a passage shows, whatever its heading says."""

import re

from planner.core.prd.attributes import split_field
from planner.core.prd.document import Section, Unit
from planner.core.prd.topics import topic_of
from planner.core.prd.vocabulary import lists_in, lists_of, opens_with, terms
from planner.core.prd.words import prose_key

_MARKER = re.compile(r"\s*(?:[-*+•●▪◦·・]|[0-9]+[.)])\s*(?:\[.\]\*?\s*)?")
_BOLD_OPENING = re.compile(r"[^\w*]{0,4}(\*\*|__)(.{1,120}?)\1")


def own_text(unit: Unit) -> str:
    """As written, without a bullet or a box."""
    marker = _MARKER.match(unit.text) if unit.kind == "item" and not unit.text.startswith("**") else None
    return unit.text[marker.end() :] if marker else unit.text


def cells_of(unit: Unit) -> list[str]:
    return [cell.strip() for cell in (f"{unit.label} | {unit.key}" if unit.label else unit.key).split("|")]


def bold_name(unit: Unit) -> str:
    if "**" not in unit.text and "__" not in unit.text:
        return ""
    opening = _BOLD_OPENING.match(own_text(unit))
    return opening[2].strip(" :：") if opening else ""


def field_name(unit: Unit) -> str:
    """The `Description` of `Description: …`, or of a row that has it as its first cell."""
    if unit.kind == "row":
        return cells_of(unit)[0]
    return bold_name(unit) or (split_field(unit.key[:40]) or ("", ""))[0]


def is_field(unit: Unit) -> bool:
    return not unit.label and "words.fields" in lists_of(field_name(unit))


def is_story(unit: Unit) -> bool:
    return unit.kind != "code" and "words.story" in lists_in(unit.key)


def is_metadata(unit: Unit) -> bool:
    """Front matter, a comment, or a line such as `Last updated: 3 May`."""
    if unit.kind == "meta" or unit.key.startswith("<!--") or re.fullmatch(r"(?:</?[\w-]+> ?)+", unit.key):
        return True
    if unit.kind not in ("para", "item", "quote") or unit.label:
        return False
    if unit.kind == "item" and len(unit.key) >= 60:
        return False
    return all(is_metadata_line(prose_key(line)) for line in own_text(unit).split("\n"))


def is_metadata_line(line: str) -> bool:
    name, value = split_field(line.lstrip(">*_ ")) or ("", "")
    if "words.metadata" in lists_of(name):
        return "attributes.status" not in lists_of(name) or len(value) < 60
    return (
        len(line) < 90
        and opens_with(line, "words.metadata")
        and bool(re.search(r"[0-9]{4}|[0-9]\.[0-9]", line))
        and not states_a_need(line)
    )


def states_a_need(text: str) -> bool:
    return "words.modal" in lists_in(text)


def lead_in_of(unit: Unit) -> str | None:
    """The line by which a paragraph introduces what follows: one that ends in a colon, or is bold and stands alone."""
    if unit.kind != "para":
        return None
    line = unit.text.rpartition("\n")[2].strip()
    words = prose_key(line)
    if words.endswith((":", "：")):
        return words[:-1].strip()
    is_bold = line.startswith(("**", "__")) and line.endswith(("**", "__")) and len(words) < 100
    is_name = len(words) < 40 and unit.text == line and not words.endswith((".", "。")) and topic_of(words) is not None
    return words if is_bold or is_name else None


def is_lead_in(unit: Unit) -> bool:
    """Whether it does nothing but introduce."""
    return lead_in_of(unit) is not None and len(unit.key) < 120


def columns_of(section: Section) -> list[frozenset[str]]:
    return [lists_of(cell) for unit in section.units if unit.kind == "header" for cell in cells_of(unit)]


def is_link(unit: Unit) -> bool:
    """Whether it holds nothing but links, as an entry of an index does."""
    return unit.kind == "item" and "](" in unit.key and not terms(re.sub(r"\[[^\]]*\]\([^)]*\)", "", unit.key[:2000]))


def says_nothing(unit: Unit) -> bool:
    """As `None so far` and `TBD` do."""
    return (
        not unit.label and len(unit.key) < 40 and opens_with(unit.key, "words.nothing") and not states_a_need(unit.key)
    )


def demands_a_mechanism(unit: Unit) -> bool:
    """A rule such as `Data must be encrypted` holds only once something has been built for it."""
    return unit.kind in ("item", "para") and {"words.demand", "words.mechanism"} <= lists_in(unit.key)
