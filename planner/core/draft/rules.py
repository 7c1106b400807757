"""What a PRD says of all its work: its rules, its goals and what it leaves out."""

import re
from collections.abc import Collection
from math import sqrt

from planner.core.draft.similarity import Similarity
from planner.core.draft.subtask_text import heading_title
from planner.core.prd.decisions import questions_in
from planner.core.prd.document import Document, Role, Section, Unit
from planner.core.prd.requirement_ids import ids_in
from planner.core.prd.shape import is_metadata
from planner.core.prd.targets import Target, join_units
from planner.core.prd.vocabulary import lists_in

_RELEVANCE_OF_ANY_RULE = 0.1  # a rule can hold for work that shares no word with it
_SHORT_RULE = 80


def is_rule(block: Target) -> bool:
    """Whether it holds for all the work. Work that stands among the rules does too."""
    if block.part.role is Role.WORK:
        return block.section.role is Role.RULE
    return block.part.role is Role.RULE


def area_of(rule: Section) -> Section | None:
    """Returns the section of work that a rule stands in, or None if it holds for the whole project."""
    for section in (rule, *rule.ancestors()):
        if section.role is Role.WORK and section.parent:
            return section
    return None


def rules_by_relevance(
    document: Document, title: str, text: str, without: Collection[Unit], around: Collection[Section]
) -> list[str]:
    """Returns the rules, with those that matter most to this work first, so a brief that is cut loses the least.

    They are the rules that it cites, then those in the sections `around` it, then the most alike for their length.
    """
    rules = [(section, rule) for section in document.sections for rule in _rules_in(section, without)]
    similarity = Similarity([(title, text), *(("", rule) for _, rule in rules)]).neighbours(0)
    cited = set(ids_in(text))

    def importance(position: int) -> tuple[bool, bool, float]:
        section, rule = rules[position]
        relevance = _RELEVANCE_OF_ANY_RULE + similarity.get(position + 1, 0)
        is_cited = not cited.isdisjoint(ids_in(rule))
        return is_cited, area_of(section) in around, relevance / sqrt(max(len(rule), _SHORT_RULE))

    return [rules[position][1] for position in sorted(range(len(rules)), key=importance, reverse=True)]


def _rules_in(section: Section, without: Collection[Unit]) -> list[str]:
    """Returns each rule that has an id, then the others as one passage, as they may lean on each other."""
    if section.is_bare:
        return [heading_title(section)] if section.role is Role.RULE else []
    units = [unit for unit in section.units if is_rule(Target(section, unit))]
    undecided = {unit for question in questions_in(section) if not question.is_decided for unit in question.units}
    units = [unit for unit in units if unit not in without and unit not in undecided]
    labelled = [unit for unit in units if unit.label and unit.kind != "row"]
    rest = [unit for unit in units if not unit.label or unit.kind == "row"]
    return [unit.text for unit in labelled] + under_heading(section, rest)


def goals(document: Document, without: Collection[Unit]) -> list[str]:
    """Returns the goals. The first prose of the context counts too, whatever its heading, unless it is a title's."""
    titles = (document.opening, *document.covers)
    context = [section for section in document.sections if section.role is Role.CONTEXT and section not in titles]
    context = [section for section in context if "words.history" not in lists_in(section.name)]
    first = [section for section in context if _has_a_sentence(section) and not questions_in(section)][:1]
    stating = [section for section in document.sections if section.reading.states_goals]
    if first and not _comes_after_the_work(first[0], document):
        stating = sorted({*stating, *first}, key=lambda section: section.line)
    stating.sort(key=lambda section: not _has_a_sentence(section))
    passages = []
    for section in stating:
        units = [unit for unit in section.units if not is_metadata(unit) and unit not in without]
        passages += under_heading(section, units)
    return passages


def _comes_after_the_work(section: Section, document: Document) -> bool:
    earlier = [other for other in document.sections if other.line < section.line]
    return any(other.role is Role.WORK and other.units for other in earlier)


def _has_a_sentence(section: Section) -> bool:
    """Whether it has a sentence, as a title page's `Status: Draft` is not."""
    prose = [unit for unit in section.units if unit.kind in ("para", "quote")]
    return any(re.search(r"[.!](?: |$)|。", unit.key) and not is_metadata(unit) for unit in prose)


def exclusions(document: Document) -> list[str]:
    passages = []
    for section in document.sections:
        if section.is_bare and section.role is Role.EXCLUDED:
            passages.append(heading_title(section))
        passages += under_heading(section, [unit for unit in section.units if unit.role is Role.EXCLUDED])
    return passages


def under_heading(section: Section, units: list[Unit]) -> list[str]:
    """Returns the units as one passage, or none. Rows come with their table's header, which never comes alone."""
    wanted = set(units)
    tables = {unit.block for unit in section.units if unit.kind == "row"}
    wanted_tables = {unit.block for unit in units if unit.kind == "row"}

    def is_shown(unit: Unit) -> bool:
        if unit.kind == "header" and unit.block in tables:
            return unit.block in wanted_tables
        return unit in wanted

    shown = [unit for unit in section.units if is_shown(unit)]
    if not shown:
        return []
    return [f"{heading_title(section)}:\n{join_units(shown)}"]
