"""The subtasks that a PRD asks for."""

import re
from collections import Counter

from planner.core.backlog.nodes import shorten
from planner.core.draft.feature import DraftFeature
from planner.core.draft.restatements import merge_restatements
from planner.core.draft.subtask_text import heading_title, unit_title
from planner.core.draft.tags import tags_of
from planner.core.prd.document import Document, Force, Genre, Role, Section, Unit
from planner.core.prd.requirement_ids import STORY_PREFIXES, WORK_PREFIXES, prefix_of
from planner.core.prd.shape import is_lead_in, is_story
from planner.core.prd.statements import force_of
from planner.core.prd.targets import Target
from planner.core.prd.topics import LISTS_OF_WORK, Topic, names
from planner.core.prd.unit_tags import is_later_part
from planner.core.prd.vocabulary import lists_in, lists_of
from planner.core.prd.words import words

_SUBSTANTIAL_WORDS = 25


def draft_requirements(document: Document) -> list[DraftFeature]:
    """In the PRD's order. A PRD in which nothing reads as work is drafted from whatever it does say."""
    repeated = Counter(section.name for section in document.sections)
    is_flat = len(document.sections) <= 2
    stated = [entry for section in document.sections for entry in _stated_in(section, repeated, is_flat)]
    return merge_restatements(stated, document) or _last_resort(document)


def _stated_in(section: Section, repeated: Counter[str], is_flat: bool) -> list[DraftFeature]:
    stated = [_from_unit(unit) for unit in section.requirements]
    if section.role is not Role.WORK or is_flat:
        return stated
    details = [
        Target(inner)
        for child in section.children
        if child.role is Role.DETAIL
        for inner in child.walk()
        if inner.role is Role.DETAIL
    ]
    if details or _asks_for_work(section):
        title = heading_title(section)
        story = next(filter(is_story, section.units), None)
        if story and "words.feature" in lists_of(section.name):  # the heading gives only a number
            title = shorten(f"{title}: {re.sub(r'^[^:：]{1,24}[:：] ?', '', unit_title(story))}", 140)
        elif (
            repeated[section.name] > 1 and section.parent and section.parent.level > 1 and not re.search("[0-9]", title)
        ):
            title = f"{shorten(heading_title(section.parent), 40)}: {title}"
        stated.insert(
            0, DraftFeature(title, [Target(section), *details], section.reading.genre, tags_of(Target(section)))
        )
    return stated


def _from_unit(unit: Unit) -> DraftFeature:
    section, prefix = unit.section, prefix_of(unit.label)
    genre = section.reading.genre
    if prefix in STORY_PREFIXES or (is_story(unit) and genre is not Genre.ROADMAP):
        genre = Genre.STORIES
    elif (prefix in WORK_PREFIXES and genre is not Genre.ROADMAP) or _is_under_the_title(unit):
        genre = Genre.REQUIREMENTS
    elif section.reading.states_goals or (section.reading.overruled_by is Force.DESCRIBES and not unit.label):
        genre = Genre.SUMMARY
    elif unit.phase and not section.phase and not unit.label:
        genre = Genre.ROADMAP
    return DraftFeature(_title_of(unit), [Target(section, unit)], genre, tags_of(Target(section, unit)))


def _is_under_the_title(unit: Unit) -> bool:
    section = unit.section
    return section.reading.is_opening and (unit.checked is not None or names(section.name, Topic.REQUIREMENTS))


def _title_of(unit: Unit) -> str:
    """A nested item, such as `ask for its number`, means little without the item above it."""
    if unit.under and not unit.label and not is_story(unit):
        for above in unit.section.requirements:
            if above.line == unit.under:
                return shorten(f"{shorten(above.headline or unit_title(above), 50)}: {unit_title(unit)}", 140)
    return unit_title(unit)


def _asks_for_work(section: Section) -> bool:
    """Whether the prose is a requirement, and not only the way in to a list or to subsections."""
    if section.is_bare:
        return bool(section.name) and not any(names(section.name, topic) for topic in (*LISTS_OF_WORK, Topic.CRITERIA))
    prose = [unit for unit in section.prose if unit.role is Role.WORK and unit.kind != "header"]
    if section.reading.is_feature or (_lists_only_later_parts(section) and not section.children):
        return bool(prose) and not (
            section.reading.genre is Genre.SUMMARY
            and all(unit.kind == "para" for unit in prose)
            and not _demands(prose)
        )
    prose = [unit for unit in prose if not is_lead_in(unit)]
    if section.reading.genre is not Genre.PROSE:
        return _demands(prose) and section.reading.genre is Genre.REQUIREMENTS
    if all(unit.kind in ("para", "quote") for unit in prose):
        if any(force_of(unit) >= Force.ASKS for unit in prose):
            return True
        if section.requirements and all(force_of(unit) is Force.NONE for unit in prose):
            return _demands(prose)
    return _demands(prose) or sum(len(words(unit.key[:2000])) for unit in prose) >= _SUBSTANTIAL_WORDS


def _lists_only_later_parts(section: Section) -> bool:
    """Whether it has no requirements but the lines that a tag took out of its own work."""
    if not section.requirements:
        return True
    return all(map(is_later_part, section.requirements)) and any(
        unit.role is Role.WORK and unit.kind != "header" and not is_lead_in(unit) for unit in section.prose
    )


def _demands(units: list[Unit]) -> bool:
    return any("words.demand" in lists_in(unit.key) for unit in units)


def _last_resort(document: Document) -> list[DraftFeature]:
    written = [section for section in document.sections if section.units and not section.reading.is_forced]
    written = [section for section in written if section.role is not Role.EXCLUDED]
    goals = [
        unit for section in written if section.reading.states_goals for unit in section.units if unit.kind == "item"
    ]
    if goals:
        return [DraftFeature(unit_title(unit), [Target(unit.section, unit)]) for unit in goals]
    return [DraftFeature(heading_title(section), [Target(section)]) for section in written or document.sections[-1:]]
