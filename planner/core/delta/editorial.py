"""Edits that change a text and not what it asks for. When in doubt, an edit is not one of these."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA

from planner.core.delta.changes import Change, headings_are_the_text
from planner.core.delta.substance import ALL_ASIDES, Aside, substance, tokens
from planner.core.prd.attributes import split_attributes
from planner.core.prd.document import Document, Section, Unit
from planner.core.prd.shape import cells_of
from planner.core.prd.targets import Target
from planner.core.prd.words import figures

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_LONG_WORD = 8
_SAMPLED_WORDS = 40
_REASONS = {
    Aside.STATUS: "Only a status or a priority changed.",
    Aside.METADATA: "Only facts about the document changed, such as its date or version.",
    Aside.LINKS: "Only a link to another document changed.",
    Aside.CONTEXT: "Only a remark, or an idea for later, changed.",
}


def editorial_reason(change: Change, new: Document) -> str | None:
    """Says why a modified text asks for what it did before. Returns None if that may have changed."""
    if change.only_status:
        return _REASONS[Aside.STATUS]
    before, after = _words_before_and_after(change, new, ALL_ASIDES)
    if before != after:
        return _other_reason(change, before, after)
    for aside, reason in _REASONS.items():
        before, after = _words_before_and_after(change, new, ALL_ASIDES & ~aside)
        if before != after:
            return reason
    return "Only letter case, punctuation, numbering or layout changed."


def _words_before_and_after(change: Change, new: Document, asides: Aside) -> tuple[list[str], list[str]]:
    may_be_footer = _is_prose_at_an_end(change.new, new)
    before = substance(change.old_units, asides, may_be_footer=may_be_footer)
    after = substance(change.new_units, asides, may_be_footer=may_be_footer)
    if not change.old or not change.new:
        return before, after
    old_section, new_section = change.old.section, change.new.section
    if change.new.unit or old_section.name == new_section.name:
        return before, after
    is_text = headings_are_the_text(old_section, new_section)
    return _heading_words(old_section, asides, is_text) + before, _heading_words(new_section, asides, is_text) + after


def _is_prose_at_an_end(target: Target | None, document: Document) -> bool:
    if not target or target.unit:
        return False
    return target.section in (document.opening, *document.covers, document.sections[-1])


def _heading_words(section: Section, asides: Aside, is_text: bool) -> list[str]:
    """Returns all the words of a heading that is the requirement, and only the figures of any other."""
    name = section.name
    if Aside.STATUS in asides:
        name = split_attributes(name)[0]
    return tokens(name) if is_text else figures(name)


def _other_reason(change: Change, before: list[str], after: list[str]) -> str | None:
    old_columns, new_columns = _column_names(change.old_units), _column_names(change.new_units)
    if bool(old_columns) != bool(new_columns):
        names = old_columns | new_columns
        if [word for word in before if word not in names] == [word for word in after if word not in names]:
            return "A table became a list, or a list a table."
    if len(before) != len(after):
        return None
    swapped = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    is_spelling = all(_corrects_a_misspelling(old, new, after) for old, new in swapped)
    if is_spelling and all(_is_a_plain_word(old, change.before) for old, _ in swapped[:20]):
        return "Only a misspelling was corrected."
    return None


def _column_names(units: list[Unit]) -> set[str]:
    sections = {unit.section for unit in units if unit.kind in ("row", "header")}
    headers = [unit for section in sections for unit in section.units if unit.kind == "header"]
    cells = [cell for header in headers for cell in cells_of(header)]
    return {word for cell in cells for word in tokens(cell)}


def _is_a_plain_word(word: str, text: str) -> bool:
    """Whether it is neither code nor a name. One with a capital inside a sentence may be a product's."""
    prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.S)
    return bool(re.search(rf"\b{re.escape(word)}\b|(?:^\W*|[.:!?]\W+){re.escape(word.title())}\b", prose, re.M))


def _corrects_a_misspelling(old: str, new: str, around: Sequence[str]) -> bool:
    """Whether the old word is not English, the new one is, and so are most of the words around them."""
    if not all(re.fullmatch("[a-z]{3,}", word) for word in (old, new)):
        return False
    most_edits = 2 if len(new) >= _LONG_WORD else 1
    if old[0] != new[0] or OSA.distance(old, new) > most_edits:
        return False
    if old in _dictionary() or new not in _dictionary():
        return False
    sample = {word for word in around[:_SAMPLED_WORDS] if word.isalpha()}
    return 4 * len(_dictionary().known(sample)) >= 3 * len(sample)


@cache
def _dictionary() -> "SpellChecker":
    """Loads the dictionary. That takes a third of a second, so it is asked only about words that are nearly alike."""
    from spellchecker import SpellChecker

    return SpellChecker()
