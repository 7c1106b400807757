"""What a table's row says of its requirement."""

import re

from planner.core.prd.attributes import (
    CROSS_MARKS,
    NOTHING_SAID,
    Attributes,
    read_cell,
    read_release,
    read_whole_tag,
    split_attributes,
)
from planner.core.prd.document import Unit
from planner.core.prd.releases import CURRENT_RELEASE, release_number
from planner.core.prd.shape import cells_of
from planner.core.prd.vocabulary import lists_in, lists_of, terms
from planner.core.prd.words import plain

_NOT_A_NAME = frozenset({"columns.id", "words.phase", "words.depends", "words.aside"})
_NAMES_RELEASES = frozenset({"attributes.release", "columns.release"})
_PUT_OFF = Attributes(is_deferred=True)


def read_row(unit: Unit) -> tuple[str, Attributes]:
    """Its first two cells that say what it is, and what the others say of its status, priority and release."""
    header = next((other for other in unit.section.units if other.block == unit.block), unit)
    names = cells_of(header) if header.kind == "header" else []
    cells = list(zip(cells_of(unit), [*names, *[""] * 50], strict=False))
    is_a_feature = bool(unit.label) or any("columns.name" in lists_of(name) for name in names)
    said = NOTHING_SAID
    texts: list[str] = []
    ticked: list[tuple[Attributes, str]] = []
    for cell, name in cells:
        lists = lists_of(name)
        if lists & {"attributes.status", "attributes.priority"}:
            said = said.over(read_cell(cell))
        elif texts and (release := _release_of_column(name)):
            ticked.append((release, cell))
        elif release := _release_in_cell(cell, lists, may_be_a_note=is_a_feature and bool(texts)):
            said = said.over(release)
        elif cell != unit.label and terms(cell) and not cell.isdigit() and not lists & _NOT_A_NAME:
            text, own = split_attributes(plain(cell))
            texts.append(text)
            said = said.over(own) if len(texts) == 1 else said
    return ": ".join(texts[:2]), said.over(_first_ticked(ticked))


def _release_of_column(name: str) -> Attributes | None:
    """For a column such as `In v1?`, `Phase 2` or `Later`, whose cells say whether the row is in it."""
    if "columns.included" in lists_of(name):
        return Attributes(release="MVP")
    if release_number(name) is not None or "attributes.deferred" in lists_of(name):
        return read_whole_tag(name)
    return None


def _release_in_cell(cell: str, column: frozenset[str], *, may_be_a_note: bool) -> Attributes | None:
    """In a column of notes, `v2` names a release. `Rejected` may be what the feature does."""
    if column & _NAMES_RELEASES:
        return read_release(cell)
    tag = read_whole_tag(cell.strip("()[]")) if may_be_a_note else None
    if tag and (tag.release or "attributes.deferred" in lists_in(cell)):
        return Attributes(is_deferred=tag.is_deferred, release=tag.release)
    return None


def _first_ticked(ticked: list[tuple[Attributes, str]]) -> Attributes:
    """The first release that holds the row. It is put off if the columns say that none does."""
    for release, cell in ticked:
        stated = read_whole_tag(cell.strip(f"{CROSS_MARKS}\ufe0f ()"))
        if stated and (stated.release or stated.is_deferred):
            return stated
        if not _says_no(cell) and cell.strip(" -–—"):
            return release
    for release, cell in ticked:
        if _says_no(cell) and release_number(release.release) == CURRENT_RELEASE:
            return _PUT_OFF
    return NOTHING_SAID


def _says_no(cell: str) -> bool:
    opening = re.split(r"[(（,;，]| [—–-] ", cell, maxsplit=1)[0].strip()
    return opening.startswith((*CROSS_MARKS, "✖", "✕", "×", "❎")) or "columns.no" in lists_of(opening)
