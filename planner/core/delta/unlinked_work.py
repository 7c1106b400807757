"""The work that an edit reaches although none is linked to its text."""

import re
from collections import Counter
from collections.abc import Collection

from planner.core.delta.changes import ADDED, Change, headings_are_the_text
from planner.core.delta.matches import Matching
from planner.core.delta.pairs import align
from planner.core.delta.repeated_changes import Difference
from planner.core.delta.substance import tokens
from planner.core.delta.terms import Term
from planner.core.draft.citations import labels_cited
from planner.core.prd.document import Role, Unit
from planner.core.prd.shape import is_metadata
from planner.core.prd.vocabulary import lists_in
from planner.core.prd.words import figures

_MOST_CITED = 3  # a passage that names more is an index


def fresh_units(change: Change, matching: Matching) -> list[Unit]:
    """Returns those of a change's new units that are added or reworded."""
    if not change.new:
        return []
    if change.kind != ADDED:
        units = change.new_units
    elif change.new.unit:
        units = [change.new.unit]
    else:
        units = change.new.section.units
    earlier = matching.units.backward
    return [unit for unit in units if unit not in earlier or earlier[unit].key != unit.key]


def edits_a_rule(change: Change, fresh: list[Unit]) -> bool:
    """Whether a rule now asks for something else. One that is dropped does not, nor does a flow or a tree of files."""
    if _edits_a_rule_in_a_heading(change) or _changes_a_defined_figure(change, fresh):
        return True
    rules = [unit for unit in fresh if unit.role is Role.RULE]
    rules = [unit for unit in rules if unit.kind != "header" and not _is_a_drawing(unit)]
    if not rules:
        return False
    added = Difference(change.before, change.after).added
    if "words.descriptive" in lists_in(rules[0].section.name):
        return _has_a_figure_or_a_demand(" ".join(added))
    are_several_rows = len(rules) > 1 and all(unit.kind == "row" for unit in rules)
    only_lost_a_column = are_several_rows and not added
    return not only_lost_a_column


def _edits_a_rule_in_a_heading(change: Change) -> bool:
    if not change.old or not change.new:
        return False
    old, new = change.old.section, change.new.section
    if change.new.unit or new.role is not Role.RULE:
        return False
    return old.name != new.name and headings_are_the_text(old, new)


def _changes_a_defined_figure(change: Change, fresh: list[Unit]) -> bool:
    """Whether a figure changed in a glossary or in assumptions. They are context, but the work is built on them."""
    if not fresh or "words.binding" not in lists_in(fresh[0].section.name):
        return False
    old_figures = figures(" ".join(unit.key for unit in change.old_units))
    lost = Counter(old_figures) - Counter(figures(change.after))
    return bool(lost) and any(figures(unit.key) for unit in fresh)


def _is_a_drawing(unit: Unit) -> bool:
    return unit.kind == "code" and bool(re.search(r"[─│├└┌→]|-->|\A\W*mermaid", unit.text))


def requirements_cited(fresh: list[Unit], known: Collection[str]) -> list[str]:
    """Returns the ids that notes in the context name, as a remark on a risk may."""
    cited = []
    for unit in filter(_is_a_note, fresh):
        labels = labels_cited(unit.labelled_key, known)
        if len(labels) <= _MOST_CITED:
            cited += labels
    return list(dict.fromkeys(cited))


def _is_a_note(unit: Unit) -> bool:
    """Whether it is context that says something. An open question and a record of the past do not."""
    if unit.role is not Role.CONTEXT or unit.key.endswith(("?", "？")):
        return False
    headings = " ".join(part.name for part in (unit.section, *unit.section.ancestors()) if part.parent)
    return "words.history" not in lists_in(headings) and not is_metadata(unit)


def only_rewords(change: Change, term: Term) -> bool:
    """Whether all that changed stands beside a replaced term, and so is part of that replacement."""
    before, after = tokens(change.before), tokens(change.after)
    named = set(tokens(term.new))
    if len(before) + len(after) > 2000:
        return False
    for same, old_run, new_run in align(before, after):
        if same:
            continue
        removed, added = before[old_run.start : old_run.stop], after[new_run.start : new_run.stop]
        is_short = max(len(removed), len(added)) <= 6
        is_beside_the_term = not named.isdisjoint(after[max(new_run.start - 2, 0) : new_run.stop])
        if not is_short or not is_beside_the_term:
            return False
        if _has_a_figure_or_a_demand(" ".join(removed + added)):
            return False
    return True


def _has_a_figure_or_a_demand(text: str) -> bool:
    return bool(figures(text)) or not lists_in(text).isdisjoint(("words.modal", "words.negation"))
