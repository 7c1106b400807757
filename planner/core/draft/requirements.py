"""The subtasks that a PRD asks for."""

import re
from collections import Counter

from planner.core.backlog.nodes import shorten
from planner.core.draft.feature import DraftFeature
from planner.core.draft.restatements import merge_restatements
from planner.core.draft.subtask_text import heading_title, unit_title
from planner.core.draft.tags import tags_of
from planner.core.prd.document import Document, Force, Genre, Role, Section, Unit
from planner.core.prd.requirement_ids import STORY_PREFIXES, is_work_id, prefix_of
from planner.core.prd.shape import is_lead_in, is_story
from planner.core.prd.statements import force_of
from planner.core.prd.targets import Target
from planner.core.prd.topics import LISTS_OF_WORK, Topic, names
from planner.core.prd.unit_tags import is_later_part
from planner.core.prd.vocabulary import lists_in, lists_of
from planner.core.prd.words import words

_SUBSTANTIAL_WORDS = 25


def draft_requirements(document: Document) -> list[DraftFeature]:
    """Returns the features in the PRD's order. If nothing reads as work, they come from whatever it does say."""
    repeated = Counter(section.name for section in document.sections)
    stated = [feature for section in document.sections for feature in _stated_in(section, repeated, document.is_flat)]
    return merge_restatements(stated, document) or _last_resort(document)


def _stated_in(section: Section, repeated: Counter[str], is_flat: bool) -> list[DraftFeature]:
    listed = [_from_unit(unit) for unit in section.requirements]
    if section.role is not Role.WORK or is_flat:
        return listed
    details = _details_of(section)
    if not details and not _asks_for_work(section):
        return listed
    title = _section_title(section, is_repeated=repeated[section.name] > 1)
    whole = DraftFeature(title, [Target(section), *details], section.reading.genre, tags_of(Target(section)))
    return [whole, *listed]


def _details_of(section: Section) -> list[Target]:
    children = [child for child in section.children if child.role is Role.DETAIL]
    return [Target(inner) for child in children for inner in child.walk() if inner.role is Role.DETAIL]


def _section_title(section: Section, *, is_repeated: bool) -> str:
    """Titles a section's subtask. A heading that is only a number, or that recurs, needs more words."""
    title = heading_title(section)
    story = next(filter(is_story, section.units), None)
    if story and "words.feature" in lists_of(section.name):
        wish = re.sub(r"^[^:：]{1,24}[:：] ?", "", unit_title(story))
        return shorten(f"{title}: {wish}", 140)
    if not is_repeated or re.search("[0-9]", title):
        return title
    if section.parent and section.parent.level > 1:
        return f"{shorten(heading_title(section.parent), 40)}: {title}"
    return title


def _from_unit(unit: Unit) -> DraftFeature:
    target = Target(unit.section, unit)
    return DraftFeature(_title_of(unit), [target], _genre_of(unit), tags_of(target))


def _genre_of(unit: Unit) -> Genre:
    reading = unit.section.reading
    if prefix_of(unit.label) in STORY_PREFIXES:
        return Genre.STORIES
    if reading.genre is not Genre.ROADMAP:
        if is_story(unit):
            return Genre.STORIES
        if is_work_id(unit.label):
            return Genre.REQUIREMENTS
    if _is_under_the_title(unit):
        return Genre.REQUIREMENTS
    if reading.states_goals:
        return Genre.SUMMARY
    if unit.label:
        return reading.genre
    if reading.overruled_by is Force.DESCRIBES:
        return Genre.SUMMARY
    if unit.phase and not unit.section.phase:
        return Genre.ROADMAP
    return reading.genre


def _is_under_the_title(unit: Unit) -> bool:
    if not unit.section.reading.is_opening:
        return False
    return unit.has_box or names(unit.section.name, Topic.REQUIREMENTS)


def _title_of(unit: Unit) -> str:
    """Titles a unit's subtask. A nested item, such as `ask for its number`, needs the item above it."""
    title = unit_title(unit)
    if not unit.under:
        return title
    if unit.label or is_story(unit):
        return title
    for above in unit.section.requirements:
        if above.line == unit.under:
            return shorten(f"{shorten(above.headline or unit_title(above), 50)}: {title}", 140)
    return title


def _asks_for_work(section: Section) -> bool:
    """Whether the prose is a requirement, and not only the way in to a list or to subsections."""
    if section.is_bare:
        return bool(section.name) and not any(names(section.name, topic) for topic in (*LISTS_OF_WORK, Topic.CRITERIA))
    genre = section.reading.genre
    prose = _work_prose(section)
    if section.reading.is_feature or _has_nothing_but_its_prose(section):
        is_only_a_summary = genre is Genre.SUMMARY and all(unit.kind == "para" for unit in prose)
        if is_only_a_summary:
            return _demands(prose)
        return bool(prose)
    prose = [unit for unit in prose if not is_lead_in(unit)]
    if genre is not Genre.PROSE:
        return genre is Genre.REQUIREMENTS and _demands(prose)
    if all(unit.kind in ("para", "quote") for unit in prose):
        force = max(map(force_of, prose), default=Force.NONE)
        if force >= Force.ASKS:
            return True
        if section.requirements and force is Force.NONE:
            return _demands(prose)
    return _demands(prose) or sum(len(words(unit.key[:2000])) for unit in prose) >= _SUBSTANTIAL_WORDS


def _work_prose(section: Section) -> list[Unit]:
    return [unit for unit in section.prose if unit.role is Role.WORK and unit.kind != "header"]


def _has_nothing_but_its_prose(section: Section) -> bool:
    """Whether it has no subsections, and no requirements but the lines that a tag took out of its own work."""
    if section.children:
        return False
    if not section.requirements:
        return True
    return all(map(is_later_part, section.requirements)) and not all(map(is_lead_in, _work_prose(section)))


def _demands(units: list[Unit]) -> bool:
    return any("words.demand" in lists_in(unit.key) for unit in units)


def _last_resort(document: Document) -> list[DraftFeature]:
    written = [section for section in document.sections if section.units and not section.reading.is_forced]
    written = [section for section in written if section.role is not Role.EXCLUDED]
    with_goals = [section for section in written if section.reading.states_goals]
    goals = [unit for section in with_goals for unit in section.units if unit.kind == "item"]
    if goals:
        return [DraftFeature(unit_title(unit), [Target(unit.section, unit)]) for unit in goals]
    return [DraftFeature(heading_title(section), [Target(section)]) for section in written or document.sections[-1:]]
