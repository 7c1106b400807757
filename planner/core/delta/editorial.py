"""Edits that change a text and not what it asks for. When in doubt, an edit is not one of these."""

import re

from planner.core.delta.changes import Change, headings_are_the_text
from planner.core.delta.spelling import corrects_a_misspelling
from planner.core.delta.substance import ALL_ASIDES, Aside, substance, tokens
from planner.core.prd.attributes import split_attributes
from planner.core.prd.document import Document, Unit
from planner.core.prd.shape import cells_of
from planner.core.prd.words import figures

_REASONS = {
    Aside.STATUS: "Only a status or a priority changed.",
    Aside.METADATA: "Only facts about the document changed, such as its date or version.",
    Aside.LINKS: "Only a link to another document changed.",
    Aside.CONTEXT: "Only a remark, or an idea for later, changed.",
}


def editorial_reason(change: Change, new: Document) -> str | None:
    """For a modified text. None if what it asks for may have changed."""
    if change.only_box:
        return _REASONS[Aside.STATUS]
    before, after = _sides(change, new, ALL_ASIDES)
    if before != after:
        return _other_reason(change, before, after)
    for aside, reason in _REASONS.items():
        before, after = _sides(change, new, ALL_ASIDES & ~aside)
        if before != after:
            return reason
    return "Only letter case, punctuation, numbering or layout changed."


def _sides(change: Change, new: Document, asides: Aside) -> tuple[list[str], list[str]]:
    is_at_an_end = change.new is not None and change.new.section in (new.opening, *new.covers, new.sections[-1])
    may_be_footer = is_at_an_end and change.new is not None and not change.new.unit
    before, after = (substance(units, asides, may_be_footer=may_be_footer) for units in change.units)
    if change.old and change.new and not change.new.unit and change.old.section.name != change.new.section.name:
        is_text = headings_are_the_text(change.old.section, change.new.section)
        names = [side.section.name for side in (change.old, change.new)]
        names = [split_attributes(name)[0] if Aside.STATUS in asides else name for name in names]
        old_name, new_name = (tokens(name) if is_text else figures(name) for name in names)
        return old_name + before, new_name + after
    return before, after


def _other_reason(change: Change, before: list[str], after: list[str]) -> str | None:
    old_columns, new_columns = map(_column_names, change.units)
    if bool(old_columns) != bool(new_columns):
        names = old_columns | new_columns
        if [word for word in before if word not in names] == [word for word in after if word not in names]:
            return "A table became a list, or a list a table."
    if len(before) != len(after):
        return None
    swapped = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    is_spelling = all(corrects_a_misspelling(old, new, after) for old, new in swapped)
    if is_spelling and all(_is_a_plain_word(old, change.before) for old, _ in swapped[:20]):
        return "Only a misspelling was corrected."
    return None


def _column_names(units: list[Unit]) -> set[str]:
    sections = {unit.section for unit in units if unit.kind in ("row", "header")}
    headers = [unit for section in sections for unit in section.units if unit.kind == "header"]
    return {word for header in headers for cell in cells_of(header) for word in tokens(cell)}


def _is_a_plain_word(word: str, text: str) -> bool:
    """Not code, and not a name: one with a capital inside a sentence may be a product's."""
    prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.S)
    return bool(re.search(rf"\b{re.escape(word)}\b|(?:^\W*|[.:!?]\W+){re.escape(word.title())}\b", prose, re.M))
