"""What a table's row says of its requirement."""

from planner.core.prd.attributes import (
    CROSS_MARKS,
    NOTHING_SAID,
    Attributes,
    read_cell,
    read_release,
    read_whole_tag,
    split_attributes,
    without_remark,
)
from planner.core.prd.document import Unit
from planner.core.prd.releases import CURRENT_RELEASE, release_number
from planner.core.prd.shape import cells_of, first_of_block
from planner.core.prd.vocabulary import lists_in, lists_of, terms
from planner.core.prd.words import plain

_NOT_A_NAME = frozenset({"columns.id", "words.phase", "words.depends", "words.aside"})
_NAMES_RELEASES = frozenset({"attributes.release", "columns.release"})
_PUT_OFF = Attributes(is_deferred=True)
_UNNAMED_COLUMNS = [""] * 50  # a row may have more cells than its header


def read_row(unit: Unit) -> tuple[str, Attributes]:
    """Returns the first two cells that say what a row is, and what the others say of status, priority and release."""
    header = first_of_block(unit)
    names = cells_of(header) if header.kind == "header" else []
    is_a_feature = bool(unit.label) or any("columns.name" in lists_of(name) for name in names)
    said = NOTHING_SAID
    texts: list[str] = []
    ticked: list[tuple[Attributes, str]] = []
    for cell, name in zip(cells_of(unit), names + _UNNAMED_COLUMNS, strict=False):
        lists = lists_of(name)
        release_of_column = _release_of_column(name)
        may_be_a_note = is_a_feature and bool(texts)
        if lists & {"attributes.status", "attributes.priority"}:
            said = said.over(read_cell(cell))
        elif texts and release_of_column:
            ticked.append((release_of_column, cell))
        elif release := _release_in_cell(cell, lists, may_be_a_note=may_be_a_note):
            said = said.over(release)
        elif cell != unit.label and _may_name_the_row(cell, lists):
            text, own = split_attributes(plain(cell))
            if not texts:
                said = said.over(own)
            texts.append(text)
    return ": ".join(texts[:2]), said.over(_first_ticked(ticked))


def _may_name_the_row(cell: str, column: frozenset[str]) -> bool:
    if cell.isdigit() or column & _NOT_A_NAME:
        return False
    return bool(terms(cell))


def _release_of_column(name: str) -> Attributes | None:
    """Reads the name of a column such as `In v1?`, `Phase 2` or `Later`, whose cells say whether a row is in it."""
    if "columns.included" in lists_of(name):
        return Attributes(release="MVP")
    if release_number(name) is not None or "attributes.deferred" in lists_of(name):
        return read_whole_tag(name)
    return None


def _release_in_cell(cell: str, column: frozenset[str], *, may_be_a_note: bool) -> Attributes | None:
    """Reads the release in a cell. Among notes, `v2` names one, but `Rejected` may be what the feature does."""
    if column & _NAMES_RELEASES:
        return read_release(cell)
    if not may_be_a_note:
        return None
    tag = read_whole_tag(cell.strip("()[]"))
    if not tag:
        return None
    if tag.release or "attributes.deferred" in lists_in(cell):
        return Attributes(is_deferred=tag.is_deferred, release=tag.release)
    return None


def _first_ticked(ticked: list[tuple[Attributes, str]]) -> Attributes:
    """Returns the first release that holds the row. The row is put off if the columns say that none does."""
    for release, cell in ticked:
        stated = read_whole_tag(cell.strip(f"{CROSS_MARKS}\ufe0f ()"))
        if stated and stated.says_when:
            return stated
        if not _says_no(cell) and cell.strip(" -–—"):
            return release
    for release, cell in ticked:
        if _says_no(cell) and release_number(release.release) == CURRENT_RELEASE:
            return _PUT_OFF
    return NOTHING_SAID


def _says_no(cell: str) -> bool:
    opening = without_remark(cell)
    return opening.startswith((*CROSS_MARKS, "✖", "✕", "×", "❎")) or "columns.no" in lists_of(opening)
