"""What opens a PRD and looks like work: a subtitle, and an introduction under headings of the author's own."""

from itertools import pairwise

from planner.core.prd.document import Document, Force, Genre, Role, Section, Unit
from planner.core.prd.shape import is_metadata, states_a_need
from planner.core.prd.statements import force_of
from planner.core.prd.topics import topic_of
from planner.core.prd.traits import has_own_id
from planner.core.prd.vocabulary import lists_in, opens_with


def subtitles(document: Document) -> list[Section]:
    """Returns the first headings, if they only name the product. In a PRD of bare headings, each is a requirement."""
    found = []
    for section, following in pairwise(document.sections[1:4]):
        if section in document.covers:
            if any(map(_is_a_statement, section.units)):
                break
        elif _is_only_a_name(section) and not _is_in_a_list_of_headings(section, following):
            found.append(section)
        else:
            break
    return found


def _is_only_a_name(section: Section) -> bool:
    if section.children or section.number:
        return False
    if has_own_id(section) or topic_of(section.name):
        return False
    is_an_order = opens_with(section.name, "words.action") or states_a_need(section.name)
    return not is_an_order and not any(map(_is_a_statement, section.units))


def _is_a_statement(unit: Unit) -> bool:
    """Whether it states something, as against a motto or a fact about the document."""
    if is_metadata(unit) or unit.kind == "html":
        return False
    if unit.label or unit.kind not in ("para", "quote"):
        return True
    return unit.key.endswith((".", "。")) or force_of(unit) is not Force.NONE


def _is_in_a_list_of_headings(section: Section, following: Section) -> bool:
    """Whether the next heading is as bare, and so one of a list of headings."""
    return following.level == section.level and following.is_bare


def preamble(document: Document) -> list[Section]:
    """Returns the prose that is kept as work, but comes before the goals, the users or the list of requirements."""
    work = [section for section in document.sections if section.role is Role.WORK and section.units]
    work = [section for section in work if not stands_aside(section)]
    first_sure = next((section for section in work if _is_surely_work(section)), None)
    ends = [section.line for section in document.sections if _belongs_in_an_introduction(section)]
    if first_sure:
        ends = [line for line in ends if line < first_sure.line]
        if first_sure.reading.genre is not Genre.PROSE:
            ends.append(first_sure.line)
    for end in reversed(ends):
        before = [section for section in work if section.line < end]
        if len(before) < sum(map(_weight, work[len(before) :])):  # most of a PRD is no introduction
            return before
    return []


def stands_aside(section: Section) -> bool:
    """Whether it is in the introduction, or among the context or the rules. Such work comes last."""
    if section.reading.is_preamble:
        return True
    above = [part for part in (section, *section.ancestors()) if not part.reading.is_opening]
    return any(part.role in (Role.CONTEXT, Role.RULE) for part in above)


def _is_surely_work(section: Section) -> bool:
    if section.reading.genre is not Genre.PROSE:
        return True
    if section.reading.is_forced or section.reading.is_feature:
        return True
    return any(map(_has_the_form_of_a_requirement, section.units))


def _has_the_form_of_a_requirement(unit: Unit) -> bool:
    if unit.label or unit.has_box:
        return True
    return "words.demand" in lists_in(unit.key)


def _belongs_in_an_introduction(section: Section) -> bool:
    if section.role is not Role.CONTEXT or section.reading.is_opening:
        return False
    return section.parent is None or section.parent.reading.is_opening


def _weight(section: Section) -> int:
    if section.reading.genre is Genre.PROSE or section.reading.is_feature:
        return 1
    return len(section.units)
