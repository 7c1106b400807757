"""What a passage asks for, as a list of words, without all that is only said about it."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Flag, auto
from textwrap import dedent

from planner.core.prd.attributes import CROSS_MARKS, DONE_MARKS, NOTHING_SAID, read_cell, read_field, split_attributes
from planner.core.prd.document import Role, Unit
from planner.core.prd.requirement_ids import split_label
from planner.core.prd.shape import cells_of, columns_of, field_name, is_metadata, is_metadata_line
from planner.core.prd.vocabulary import lists_of, terms
from planner.core.prd.words import CJK, figures, leading_marks, may_hold_cjk, prose_key, without_outline

_LINE_OPENING = re.compile(r"^[\s>]*(?:(?:[-*+]|[0-9]{1,3}[.)])\s+)?(?:\[.\]\s+)?")
_DOCUMENT_LINK = re.compile(
    r"(?<!!)\[([^\[\]]*)\]\((?:#[^()\s]*|(?:[^()\s]+\.(?i:md|markdown)|[^()\s:]+\.(?i:pdf|docx?))(?:#[^()\s]*)?)\)"
)
_POINTER = re.compile(
    rf"(?:(?<=[.。(（] )|(?<=[。(（])|^)([^\W\d][^.。:：\[(（]{{0,12}}?)[:：]? ?{_DOCUMENT_LINK.pattern}"
)
_COMMENT = re.compile(r"<!--.{0,2000}?-->", re.S)
_TRACKING = re.compile(
    r"(?: [—–-]{1,2} @\w+| \((?:@\w+|(?i:PR|issue) ?#[0-9]+[^()]{0,20}|\[(?:[A-Z]+-|#)[0-9]+\]\([^()\s]*\))\))(?=\.?$)"
)
_YES_OR_NO = re.compile(f"[{DONE_MARKS}{CROSS_MARKS}]")
_SYMBOL = rf"""[{DONE_MARKS}{CROSS_MARKS}↑↓⬆⬇]|(?<=["'“‘])[^\w\s"'“”‘’]{{1,3}}(?=["'”’])"""
_FIGURE = r"(?:(?<!\w)[-−+.])?[0-9]+(?:[.,:/-][0-9]+)*"
_SIGN = r"[<>≤≥≠=%$€£¥±×]|!=|(?<=\w)[+#]+(?![\w+#])|(?<![\w-])--?(?=[A-Za-z])"
_NAME = r"/?{0}+(?:[._/@]+{0}+|://{0}+|['’](?:t|s)\b)*"


class Aside(Flag):
    """What can be set aside. Each is named in the reason that a change is given."""

    STATUS = auto()
    METADATA = auto()
    LINKS = auto()
    CONTEXT = auto()


ALL_ASIDES = ~Aside(0)
_GLUE = frozenset({"an", "the", "and"})  # they come and go when a list becomes a sentence; "or" does not


def substance(units: Sequence[Unit], asides: Aside = ALL_ASIDES, *, may_be_footer: bool = False) -> list[str]:
    """Words of prose come in lower case. Figures, code and names such as `userId` keep every character."""
    found: list[str] = []
    for position, unit in enumerate(units, 1):
        is_footer = may_be_footer and all(map(is_metadata, units[position : position + 8]))
        if unit.kind == "code":
            found += [unit.key]
        elif unit.kind != "header" and not _is_an_aside(unit, asides, is_footer):
            found += tokens(" ".join(_lines(unit, asides, is_footer)))
    return [word for word in found if word not in _GLUE]


def tokens(text: str) -> list[str]:
    letter = rf"[^\W{CJK}]" if may_hold_cjk(text) else r"\w"
    single = rf"|(?=\w)[{CJK}]" if may_hold_cjk(text) else ""
    found = re.findall(
        f"`[^`]+`|{_FIGURE}|{_SIGN}|{_SYMBOL}|{_NAME.format(letter)}{single}", unicodedata.normalize("NFC", text)
    )
    return [token if token.islower() and token.isalpha() else _folded(token) for token in found]


def _folded(token: str) -> str:
    if token[0] == "`":
        return token.strip("`")
    word = token.replace("’", "").replace("'", "")
    is_unit_or_name = not word.isalpha() or not (word.istitle() or word.isupper()) or word in _UNITS
    return word if is_unit_or_name and not word.islower() else word.lower()


_UNITS = frozenset({"Mb", "MB", "Gb", "GB", "Kb", "KB", "Tb", "TB", "M", "B"})  # in which letter case is meaning


def _is_an_aside(unit: Unit, asides: Aside, is_footer: bool) -> bool:
    if is_metadata(unit):
        return Aside.METADATA in asides and (is_footer or "words.prescribable" not in lists_of(field_name(unit)))
    is_beside_work = unit.section.role not in (Role.CONTEXT, Role.EXCLUDED)
    return Aside.CONTEXT in asides and is_beside_work and unit.role in (Role.CONTEXT, Role.EXCLUDED)


def _lines(unit: Unit, asides: Aside, is_footer: bool) -> list[str]:
    is_row = unit.kind == "row"
    text = _COMMENT.sub("", unit.text) if Aside.METADATA in asides and "<!--" in unit.text else unit.text
    kept = []
    for position, line in enumerate(_cells(unit, asides) if is_row else _unfenced(text)):
        if line.startswith("`\n"):
            kept.append(line)
            continue
        is_a_status = Aside.STATUS in asides and "~~" in line and position == 0 and _is_struck_as_a_status(unit, line)
        if is_a_status and unit.attributes.is_done:
            line = split_attributes(line)[0]
        line = line.replace("~~", "" if is_a_status else " struck ")
        if position == 0 and unit.label:
            line = split_label(line)[1] if line != unit.label else ""
        if Aside.METADATA in asides and is_footer and is_metadata_line(line):
            continue
        if Aside.METADATA in asides and ("@" in line or "#" in line or "](" in line):
            line = _TRACKING.sub("", line)
        if Aside.STATUS in asides and len(line) < 2000 and terms(line) and (unit.is_requirement or not is_row):
            line = _without_status(line)
        kept.append(_without_links(line) if Aside.LINKS in asides and "](" in line else line)
    return kept


def _is_struck_as_a_status(unit: Unit, line: str) -> bool:
    """All of a requirement is struck when it is put off or done. Striking a part of it takes that part out."""
    return unit.attributes.is_deferred or (line.startswith("~~") and bool(split_attributes(line)[1].is_done))


def _without_status(line: str) -> str:
    """A line that holds several marks uses them as words, as in `Staff ✅, guests ❌`."""
    if read_field(line) not in (None, NOTHING_SAID):
        return ""
    bare = line if line.isascii() else line.removeprefix(leading_marks(line)) or line
    return line if not line.isascii() and len(_YES_OR_NO.findall(bare)) > 1 else split_attributes(bare)[0]


def _cells(unit: Unit, asides: Aside) -> list[str]:
    cells = cells_of(unit)
    if Aside.STATUS not in asides:
        return cells
    if len(cells) == 2 and read_field(": ".join(cells)) not in (None, NOTHING_SAID):
        return []
    columns = [*columns_of(unit.section), *[frozenset[str]()] * len(cells)]
    return [cell for cell, column in zip(cells, columns, strict=False) if not _is_a_status_cell(unit, cell, column)]


def _unfenced(text: str) -> list[str]:
    """Each line without its bullet and number. Fenced code inside an item comes as one span."""
    lines = []
    for position, part in enumerate(re.split(r"(?m)^\s*(?:```|~~~).*$", text)):
        if position % 2:
            lines.append(f"`\n{dedent(part).replace('`', '')}`")
        else:
            paragraphs = re.split(r"\n(?=\s*(?:[-*+>] |[0-9]{1,3}[.)] |\*\*|\n))|  \n", part)
            lines += [_without_numbers(prose_key(_LINE_OPENING.sub("", line.strip()))) for line in paragraphs]
    return [line for line in lines if line]


def _without_numbers(line: str) -> str:
    """`2.1 Search` opens with an outline number, and `2.5 GB is the limit` does not."""
    bare = without_outline(line)
    return bare if bare[:1].istitle() and bare[1:2].islower() and line[:1] != bare[:1] and "." in line[:4] else line


def _is_a_status_cell(unit: Unit, cell: str, column: frozenset[str]) -> bool:
    """A Status column may also hold HTTP codes, and a Priority column inside a feature may be its logic."""
    is_about_work = unit.is_requirement or bool(unit.label) or unit.role is Role.CONTEXT
    if not column.isdisjoint(("attributes.status", "attributes.done")) or (
        "attributes.priority" in column and is_about_work
    ):
        is_a_requirements = bool(unit.label) and not figures(cell)
        return is_a_requirements or read_cell(cell) != NOTHING_SAID or not terms(cell)
    if is_about_work and "words.aside" in column:
        return True
    return "columns.id" in column and cell.isdigit()


def _without_links(line: str) -> str:
    line = _POINTER.sub(lambda found: "" if "words.pointer" in lists_of(found[1]) else found[0], line)
    return _DOCUMENT_LINK.sub(lambda found: "" if re.fullmatch(r"`?\S+\.\w+`?", found[1]) else found[1], line)
