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
    """Those of a change's new units that are added or reworded."""
    if not change.new:
        return []
    units = change.units[1]
    if change.kind == ADDED:
        units = [change.new.unit] if change.new.unit else change.new.section.units
    earlier = matching.units.backward
    return [unit for unit in units if unit not in earlier or earlier[unit].key != unit.key]


def edits_a_rule(change: Change, fresh: list[Unit]) -> bool:
    """A rule that is dropped asks for nothing new. Nor does a flow or a tree of files, which only describe."""
    if change.old and change.new and change.new.section.role is Role.RULE and not change.new.unit:
        sections = change.old.section, change.new.section
        if sections[0].name != sections[1].name and headings_are_the_text(*sections):
            return True
    if _changes_a_defined_figure(change, fresh):
        return True
    rules = [unit for unit in fresh if unit.role is Role.RULE and unit.kind != "header" and not _is_a_drawing(unit)]
    if not rules:
        return False
    difference = Difference(change.before, change.after)
    if "words.descriptive" in lists_in(rules[0].section.name):
        return _is_weighty(" ".join(difference.added))
    only_lost_a_column = not difference.added and all(unit.kind == "row" for unit in rules) and len(rules) > 1
    return not only_lost_a_column


def _changes_a_defined_figure(change: Change, fresh: list[Unit]) -> bool:
    """A glossary and assumptions are context, but the work is built on the figures in them."""
    if not fresh or "words.binding" not in lists_in(fresh[0].section.name):
        return False
    return bool(
        Counter(figures(" ".join(unit.key for unit in change.units[0]))) - Counter(figures(change.after))
    ) and any(figures(unit.key) for unit in fresh)


def _is_a_drawing(unit: Unit) -> bool:
    return unit.kind == "code" and bool(re.search(r"[─│├└┌→]|-->|\A\W*mermaid", unit.text))


def requirements_cited(fresh: list[Unit], known: Collection[str]) -> list[str]:
    """By notes in the context, such as a remark on a risk. An open question and a record of the past cite none."""
    cited = []
    for unit in fresh:
        headings = " ".join(part.name for part in (unit.section, *unit.section.ancestors()) if part.parent)
        if unit.role is not Role.CONTEXT or unit.key.endswith(("?", "？")) or "words.history" in lists_in(headings):
            continue
        labels = labels_cited(f"{unit.label} {unit.key}", known)
        if len(labels) <= _MOST_CITED and not is_metadata(unit):
            cited += labels
    return list(dict.fromkeys(cited))


def only_rewords(change: Change, term: Term) -> bool:
    """Whether all that changed stands beside a replaced term, and so is part of that replacement."""
    before, after = tokens(change.before), tokens(change.after)
    named = set(tokens(term.new))
    if len(before) + len(after) > 2000:
        return False
    return all(
        max(len(old_run), len(new_run)) <= 6
        and not named.isdisjoint(after[max(new_run.start - 2, 0) : new_run.stop])
        and not _is_weighty(" ".join([*before[old_run.start : old_run.stop], *after[new_run.start : new_run.stop]]))
        for same, old_run, new_run in align(before, after)
        if not same
    )


def _is_weighty(text: str) -> bool:
    return bool(figures(text)) or not lists_in(text).isdisjoint(("words.modal", "words.negation"))
