"""What opens a PRD and looks like work: a subtitle, and an introduction under headings of the author's own."""

from itertools import pairwise

from planner.core.prd.document import Document, Force, Genre, Role, Section, Unit
from planner.core.prd.shape import is_metadata, states_a_need
from planner.core.prd.statements import force_of
from planner.core.prd.topics import topic_of
from planner.core.prd.traits import has_own_id
from planner.core.prd.vocabulary import lists_in, opens_with


def subtitles(document: Document) -> list[Section]:
    """The first headings, if they only name the product. In a PRD of bare headings, each is a requirement."""
    found = []
    for section, following in pairwise(document.sections[1:4]):
        if section in document.covers:
            if any(map(_is_a_statement, section.units)):
                break
        elif _is_only_a_name(section) and not _is_sibling_of_a_kind(section, following):
            found.append(section)
        else:
            break
    return found


def _is_only_a_name(section: Section) -> bool:
    if section.children or section.number or has_own_id(section) or topic_of(section.name):
        return False
    is_an_order = opens_with(section.name, "words.action") or states_a_need(section.name)
    return not is_an_order and not any(map(_is_a_statement, section.units))


def _is_a_statement(unit: Unit) -> bool:
    """As against a motto, or a fact about the document."""
    if is_metadata(unit) or unit.kind == "html":
        return False
    is_sentence = unit.key.endswith((".", "。")) or force_of(unit) is not Force.NONE
    return is_sentence or bool(unit.label) or unit.kind not in ("para", "quote")


def _is_sibling_of_a_kind(section: Section, following: Section) -> bool:
    """Whether the next heading is as bare, and so one of a list of headings."""
    return following.level == section.level and following.is_bare


def preamble(document: Document) -> list[Section]:
    """The prose that is kept as work, but comes before the goals, the users or the list of requirements."""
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
    if section.reading.genre is not Genre.PROSE or section.reading.is_forced or section.reading.is_feature:
        return True
    return any(unit.label or unit.checked is not None or "words.demand" in lists_in(unit.key) for unit in section.units)


def _belongs_in_an_introduction(section: Section) -> bool:
    is_top = section.parent is None or section.parent.reading.is_opening
    return is_top and section.role is Role.CONTEXT and not section.reading.is_opening


def _weight(section: Section) -> int:
    if section.reading.genre is Genre.PROSE or section.reading.is_feature:
        return 1
    return len(section.units)
