"""What becomes of each block of a PRD, so that no text is lost unseen.

A block is a unit, or a heading with nothing under it. A table's header goes wherever its rows do.
"""

from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.delta.links import LinkedSubtask
from planner.core.draft.citations import labels_cited
from planner.core.draft.rules import is_rule
from planner.core.journal.links import FOLLOW_UP
from planner.core.prd.decisions import questions_in
from planner.core.prd.document import Document, Role, Section, Unit
from planner.core.prd.requirement_ids import canonical_label, is_work_id, section_label
from planner.core.prd.shape import is_lead_in, is_metadata, says_nothing
from planner.core.prd.targets import Target
from planner.core.prd.topics import LISTS_OF_WORK, names, names_a_phase


class Fate(Enum):
    SUBTASK = "subtask"
    BRIEF = "brief"
    CONTEXT = "context"
    DEFERRED = "deferred"
    DONE = "done"
    UNCOVERED = "uncovered"  # a requirement whose work was dropped, skipped or never linked. A draft leaves none


class Place(NamedTuple):
    fate: Fate
    works: Sequence[LinkedSubtask] = ()  # none for a rule or a decision, which any brief may give


def block_fates(document: Document, works: Iterable[LinkedSubtask], stated: Iterable[Target]) -> dict[Target, Place]:
    """Gives each block its fate, in the PRD's order. `stated` is the text that a draft would plan."""
    placer = _Placer(document, works, stated)
    places: dict[Target, Place] = {}
    for section in document.sections:
        if section.is_bare and section.level:
            places[Target(section)] = placer.place_of(Target(section))
        for unit, place in placer.places_in(section).items():
            places[Target(section, unit)] = place
    return places


class _Placer:
    def __init__(self, document: Document, works: Iterable[LinkedSubtask], stated: Iterable[Target]) -> None:
        self._covers, self._stated = document.covers, set(stated)
        building = [work for work in works if work.kind in (None, FOLLOW_UP)]
        self._works = [work for work in building if work.targets and work.status != OBSOLETE]
        self._linked: dict[Section | Unit, list[LinkedSubtask]] = {}
        self._within: dict[Section, list[LinkedSubtask]] = {}  # the work of a section and of all beneath it
        self._with_own_work: set[Section] = set()
        for work in self._works:
            for part in dict.fromkeys(part for target in work.targets for part in _parts_of(target)):
                self._linked.setdefault(part, []).append(work)
            sections = {target.section for target in work.targets}
            self._with_own_work |= sections
            for section in sections.union(*(section.ancestors() for section in sections)):
                self._within.setdefault(section, []).append(work)

    def places_in(self, section: Section) -> dict[Unit, Place]:
        tables = {unit.block for unit in section.units if unit.kind == "row"}
        blocks = [unit for unit in section.units if unit.kind != "header" or unit.block not in tables]
        places = {unit: self.place_of(Target(section, unit)) for unit in blocks}
        for question in questions_in(section):
            for unit in question.units:
                if places[unit].fate in (Fate.BRIEF, Fate.CONTEXT):
                    places[unit] = Place(Fate.BRIEF if question.is_decided else Fate.CONTEXT)
        for unit, following in reversed(list(pairwise(blocks))):  # so an inner lead-in is placed before an outer one
            if places[unit].fate is not Fate.BRIEF or not places[unit].works:
                continue
            if introduced := _introduced_by(unit, following, blocks):
                places[unit] = _with_what_follows([places[other] for other in introduced]) or places[unit]
        return places

    def place_of(self, block: Target) -> Place:
        section, part = block.section, block.part
        linked = self._linked.get(part, [])
        is_stated = block in self._stated
        if block.unit and _goes_with_its_section(block.unit):
            linked = linked + self._linked.get(section, [])
            is_stated |= Target(section) in self._stated
        if not is_stated:  # a follow-up to a rule or a table does not take it out of the other briefs
            linked = [work for work in linked if work.is_ordinary]
        if unfinished := [work for work in linked if work.status != COMPLETE]:
            return Place(Fate.SUBTASK, unfinished)
        if linked:
            return Place(Fate.DONE, linked)
        if is_stated and part.role is not Role.CONTEXT:
            return Place(Fate.UNCOVERED)
        if is_rule(block):
            return Place(Fate.BRIEF)
        if block.is_put_off or section.attributes.is_deferred:
            return Place(Fate.DEFERRED)
        if block.unit is None:
            return Place(Fate.CONTEXT)
        if block.unit.role is Role.CONTEXT:
            return self._place_of_context(block.unit)
        return self._place_of_loose_work(block.unit)

    def _place_of_context(self, unit: Unit) -> Place:
        """Places an example or a note with the feature that it stands in, if there is one."""
        feature = self._feature_around(unit.section)
        if not feature or unit.section.reading.is_forced:
            return Place(Fate.CONTEXT)
        if is_metadata(unit) or says_nothing(unit):
            return Place(Fate.CONTEXT)
        return Place(Fate.BRIEF, self._within[feature])

    def _feature_around(self, section: Section) -> Section | None:
        for above in (section, *section.ancestors()):
            if above.role is not Role.WORK or above in self._covers:
                continue
            if above in self._with_own_work:
                return above
            if above in self._within:
                names_a_list = any(names(above.name, topic) for topic in LISTS_OF_WORK)
                return None if names_a_list else above
        return None

    def _place_of_loose_work(self, unit: Unit) -> Place:
        """Places what reads as work and has no subtask, as an introduction or a table beside the requirements does."""
        if unit.is_requirement or unit.section not in self._within:
            if scheduled := self._work_scheduled_by(unit):
                return Place(Fate.BRIEF, scheduled)
            if _states_one_feature(unit):  # the draft left it out, so a status elsewhere has put it off
                return Place(Fate.DEFERRED)
        for section in (unit.section, *unit.section.ancestors()):
            if section in self._within:
                return Place(Fate.BRIEF, self._within[section])
        if self._works:
            return Place(Fate.BRIEF, self._works)
        return Place(Fate.UNCOVERED)

    def _work_scheduled_by(self, unit: Unit) -> list[LinkedSubtask]:
        """Finds the work that a line such as `Beta: FR-1 and FR-2` names."""
        if is_work_id(unit.label or section_label(unit.section)):
            return []
        cited = labels_cited(unit.key, self._labelled)
        return list(dict.fromkeys(work for label in cited for work in self._labelled[label]))

    @cached_property
    def _labelled(self) -> dict[str, list[LinkedSubtask]]:
        labelled: dict[str, list[LinkedSubtask]] = {}
        for part, works in self._linked.items():
            label = part.label if isinstance(part, Unit) else section_label(part)
            if label:
                labelled.setdefault(canonical_label(label), []).extend(works)
        return labelled


def _goes_with_its_section(unit: Unit) -> bool:
    return not unit.is_requirement and unit.role is not Role.EXCLUDED


def _parts_of(target: Target) -> list[Section | Unit]:
    if not target.is_whole_section:
        return [target.part]
    sections = list(target.section.walk())
    return [*sections, *(unit for section in sections for unit in section.units)]


def _states_one_feature(unit: Unit) -> bool:
    if unit.is_requirement:
        return not names_a_phase(unit.key)
    return unit.section.is_of_one_feature


def _introduced_by(unit: Unit, following: Unit, blocks: list[Unit]) -> list[Unit]:
    """Returns the items nested in an item, or the list or table that a lead-in opens."""
    if following.under == unit.line:
        return [other for other in blocks if other.under == unit.line]
    if is_lead_in(unit):
        return [other for other in blocks if other.block == following.block and other is not unit]
    return []


def _with_what_follows(places: list[Place]) -> Place | None:
    works = list(dict.fromkeys(work for place in places for work in place.works))
    if works:
        return Place(Fate.BRIEF, works)
    if all(place.fate is Fate.DEFERRED for place in places):
        return Place(Fate.DEFERRED)
    return None
