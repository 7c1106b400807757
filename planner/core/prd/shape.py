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
    """Returns the text as written, without a bullet or a box."""
    if unit.kind != "item" or unit.text.startswith("**"):
        return unit.text
    if marker := _MARKER.match(unit.text):
        return unit.text[marker.end() :]
    return unit.text


def cells_of(unit: Unit) -> list[str]:
    row = f"{unit.label} | {unit.key}" if unit.label else unit.key
    return [cell.strip() for cell in row.split("|")]


def first_of_block(unit: Unit) -> Unit:
    """Returns the unit that opens its block in its section. For a row, that is the table's header."""
    return next((other for other in unit.section.units if other.block == unit.block), unit)


def headers_of(row: Unit) -> list[Unit]:
    """Returns the headers in a row's block. There is one, unless tables are nested in a list."""
    return [unit for unit in row.section.units if unit.kind == "header" and unit.block == row.block]


def bold_name(unit: Unit) -> str:
    if "**" not in unit.text and "__" not in unit.text:
        return ""
    opening = _BOLD_OPENING.match(own_text(unit))
    return opening[2].strip(" :：") if opening else ""


def field_name(unit: Unit) -> str:
    """Returns the `Description` of `Description: …`, or of a row that has it as its first cell."""
    if unit.kind == "row":
        return cells_of(unit)[0]
    return bold_name(unit) or split_field(unit.key[:40])[0]


def is_field(unit: Unit) -> bool:
    return not unit.label and "words.fields" in lists_of(field_name(unit))


def is_story(unit: Unit) -> bool:
    return unit.kind != "code" and "words.story" in lists_in(unit.key)


def is_metadata(unit: Unit) -> bool:
    """Whether it is front matter, a comment, or a line such as `Last updated: 3 May`."""
    if unit.kind == "meta" or _is_only_markup(unit.key):
        return True
    if unit.kind not in ("para", "item", "quote") or unit.label:
        return False
    if unit.kind == "item" and len(unit.key) >= 60:
        return False
    return all(is_metadata_line(prose_key(line)) for line in own_text(unit).split("\n"))


def _is_only_markup(text: str) -> bool:
    return text.startswith("<!--") or bool(re.fullmatch(r"(?:</?[\w-]+> ?)+", text))


def is_metadata_line(line: str) -> bool:
    name, value = split_field(line.lstrip(">*_ "))
    if "words.metadata" in lists_of(name):
        return "attributes.status" not in lists_of(name) or len(value) < 60
    if len(line) >= 90 or not opens_with(line, "words.metadata"):
        return False
    has_year_or_version = bool(re.search(r"[0-9]{4}|[0-9]\.[0-9]", line))
    return has_year_or_version and not states_a_need(line)


def states_a_need(text: str) -> bool:
    return "words.modal" in lists_in(text)


def lead_in_of(unit: Unit) -> str | None:
    """Returns the line by which a paragraph introduces what follows: it ends in a colon, is bold, or names a topic."""
    if unit.kind != "para":
        return None
    line = unit.text.rpartition("\n")[2].strip()
    words = prose_key(line)
    if words.endswith((":", "：")):
        return words[:-1].strip()
    is_bold = line.startswith(("**", "__")) and line.endswith(("**", "__"))
    if is_bold and len(words) < 100:
        return words
    if unit.text == line and _is_the_name_of_a_topic(words):
        return words
    return None


def _is_the_name_of_a_topic(line: str) -> bool:
    if len(line) >= 40 or line.endswith((".", "。")):
        return False
    return topic_of(line) is not None


def is_lead_in(unit: Unit) -> bool:
    """Whether it does nothing but introduce."""
    return lead_in_of(unit) is not None and len(unit.key) < 120


def columns_of(section: Section) -> list[frozenset[str]]:
    return [lists_of(cell) for unit in section.units if unit.kind == "header" for cell in cells_of(unit)]


def is_link(unit: Unit) -> bool:
    """Whether it holds nothing but links, as an entry of an index does."""
    if unit.kind != "item" or "](" not in unit.key:
        return False
    return not terms(re.sub(r"\[[^\]]*\]\([^)]*\)", "", unit.key[:2000]))


def says_nothing(unit: Unit) -> bool:
    """Whether it is like `None so far` or `TBD`."""
    if unit.label or len(unit.key) >= 40:
        return False
    return opens_with(unit.key, "words.nothing") and not states_a_need(unit.key)


def demands_a_mechanism(unit: Unit) -> bool:
    """Whether it is a rule that holds only once something has been built for it, as `Data must be encrypted` is."""
    return unit.kind in ("item", "para") and {"words.demand", "words.mechanism"} <= lists_in(unit.key)
