"""What a passage asks for, as a list of words, without all that is only said about it."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Flag, auto
from itertools import chain, repeat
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
_UNITS = frozenset({"Mb", "MB", "Gb", "GB", "Kb", "KB", "Tb", "TB", "M", "B"})  # in which letter case is meaning
_FENCED_CODE = "`\n"  # opens a line that stands for a fenced block


def substance(units: Sequence[Unit], asides: Aside = ALL_ASIDES, *, may_be_footer: bool = False) -> list[str]:
    """Returns the words without the `asides`. Prose is in lower case; figures, code and names stay as they are."""
    found: list[str] = []
    for position, unit in enumerate(units, 1):
        is_footer = may_be_footer and all(map(is_metadata, units[position : position + 8]))
        if unit.kind == "code":
            found += [unit.key]
        elif unit.kind != "header" and not _is_an_aside(unit, asides, is_footer):
            found += tokens(" ".join(_lines(unit, asides, is_footer)))
    return [word for word in found if word not in _GLUE]


def tokens(text: str) -> list[str]:
    name = _NAME.format(r"\w")
    if may_hold_cjk(text):
        name = _NAME.format(rf"[^\W{CJK}]") + rf"|(?=\w)[{CJK}]"
    found = re.findall(f"`[^`]+`|{_FIGURE}|{_SIGN}|{_SYMBOL}|{name}", unicodedata.normalize("NFC", text))
    return list(map(_folded, found))


def _folded(token: str) -> str:
    """Takes the letter case off a word, but not off code, a unit such as `Mb` or a name such as `userId`."""
    if token.islower() and token.isalpha():
        return token
    if token[0] == "`":
        return token.strip("`")
    word = token.replace("’", "").replace("'", "")
    if not word.isalpha() or word in _UNITS:
        return word
    if word.istitle() or word.isupper():
        return word.lower()
    return word


def _is_an_aside(unit: Unit, asides: Aside, is_footer: bool) -> bool:
    if is_metadata(unit):
        may_be_a_rule = not is_footer and "words.prescribable" in lists_of(field_name(unit))
        return Aside.METADATA in asides and not may_be_a_rule
    not_work = (Role.CONTEXT, Role.EXCLUDED)
    is_a_remark_beside_work = unit.role in not_work and unit.section.role not in not_work
    return Aside.CONTEXT in asides and is_a_remark_beside_work


def _lines(unit: Unit, asides: Aside, is_footer: bool) -> list[str]:
    """Returns a unit's lines, or a row's cells, without the `asides`."""
    if unit.kind == "row":
        lines = _cells(unit, asides)
    elif Aside.METADATA in asides:
        lines = _unfenced(_COMMENT.sub("", unit.text))
    else:
        lines = _unfenced(unit.text)
    may_hold_a_status = unit.is_requirement or unit.kind != "row"
    kept = []
    for position, line in enumerate(lines):
        if line.startswith(_FENCED_CODE):
            kept.append(line)
            continue
        if position == 0:
            line = _first_line(unit, line, asides)
        line = _spell_out_strikes(line)
        if Aside.METADATA in asides:
            if is_footer and is_metadata_line(line):
                continue
            line = _TRACKING.sub("", line)
        if Aside.STATUS in asides and may_hold_a_status:
            line = _without_status(line)
        if Aside.LINKS in asides and "](" in line:
            line = _without_links(line)
        kept.append(line)
    return kept


def _first_line(unit: Unit, line: str, asides: Aside) -> str:
    """Takes off the requirement id, and a strike that only gives a status."""
    if Aside.STATUS in asides and _is_struck_as_a_status(unit, line):
        if unit.attributes.is_done:
            line = split_attributes(line)[0]
        line = line.replace("~~", "")
    line = _spell_out_strikes(line)
    if not unit.label:
        return line
    if line == unit.label:
        return ""
    return split_label(line)[1]


def _spell_out_strikes(line: str) -> str:
    """Makes a word of each mark, so that striking a passage counts as an edit."""
    return line.replace("~~", " struck ")


def _is_struck_as_a_status(unit: Unit, line: str) -> bool:
    """Whether all of it is struck, as put off or done. To strike a part of a requirement takes that part out."""
    if "~~" not in line:
        return False
    if unit.attributes.is_deferred:
        return True
    return line.startswith("~~") and bool(split_attributes(line)[1].is_done)


def _without_status(line: str) -> str:
    """Takes the marks and tags off a line. One with several marks uses them as words, as in `Staff ✅, guests ❌`."""
    if len(line) >= 2000 or not terms(line):
        return line
    if _is_a_status_field(line):
        return ""
    bare = line.removeprefix(leading_marks(line)) or line
    if len(_YES_OR_NO.findall(bare)) > 1:
        return line
    return split_attributes(bare)[0]


def _is_a_status_field(line: str) -> bool:
    return read_field(line) not in (None, NOTHING_SAID)


def _cells(unit: Unit, asides: Aside) -> list[str]:
    cells = cells_of(unit)
    if Aside.STATUS not in asides:
        return cells
    if len(cells) == 2 and _is_a_status_field(": ".join(cells)):
        return []
    columns = chain(columns_of(unit.section), repeat(frozenset[str]()))
    return [cell for cell, column in zip(cells, columns, strict=False) if not _is_a_status_cell(unit, cell, column)]


def _unfenced(text: str) -> list[str]:
    """Returns each line without its bullet and number. Fenced code inside an item comes as one span."""
    lines = []
    for position, part in enumerate(re.split(r"(?m)^\s*(?:```|~~~).*$", text)):
        if position % 2:
            lines.append(f"{_FENCED_CODE}{dedent(part).replace('`', '')}`")
        else:
            paragraphs = re.split(r"\n(?=\s*(?:[-*+>] |[0-9]{1,3}[.)] |\*\*|\n))|  \n", part)
            lines += [_without_numbers(prose_key(_LINE_OPENING.sub("", line.strip()))) for line in paragraphs]
    return [line for line in lines if line]


def _without_numbers(line: str) -> str:
    """Takes off an outline number. `2.1 Search` opens with one, and `2.5 GB is the limit` does not."""
    bare = without_outline(line)
    had_a_number = line[:1] != bare[:1] and "." in line[:4]
    opens_like_a_sentence = bare[:1].istitle() and bare[1:2].islower()
    if had_a_number and opens_like_a_sentence:
        return bare
    return line


def _is_a_status_cell(unit: Unit, cell: str, column: frozenset[str]) -> bool:
    """Whether a cell only tracks the work. A Priority column inside a feature may be its logic."""
    if not column.isdisjoint(("attributes.status", "attributes.done")):
        return _reads_as_a_status(unit, cell)
    is_about_work = unit.is_requirement or bool(unit.label) or unit.role is Role.CONTEXT
    if is_about_work:
        if "attributes.priority" in column:
            return _reads_as_a_status(unit, cell)
        if "words.aside" in column:
            return True
    return "columns.id" in column and cell.isdigit()


def _reads_as_a_status(unit: Unit, cell: str) -> bool:
    """Whether it is a status or a priority. A Status column may also hold HTTP codes."""
    if unit.label and not figures(cell):
        return True
    return read_cell(cell) != NOTHING_SAID or not terms(cell)


def _without_links(line: str) -> str:
    """Takes out each `See [x](x.md)`, and the address of any other link to a document."""
    return _DOCUMENT_LINK.sub(_text_of_link, _POINTER.sub(_unless_a_pointer, line))


def _unless_a_pointer(found: re.Match[str]) -> str:
    return "" if "words.pointer" in lists_of(found[1]) else found[0]


def _text_of_link(found: re.Match[str]) -> str:
    is_a_file_name = re.fullmatch(r"`?\S+\.\w+`?", found[1])
    return "" if is_a_file_name else found[1]
