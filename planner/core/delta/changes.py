"""The changes between two PRDs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from planner.core.delta.matches import Matching
from planner.core.delta.pairs import out_of_order
from planner.core.delta.references import Renumbering
from planner.core.delta.sections import moved_sections
from planner.core.delta.terms import Term, find_terms
from planner.core.journal.links import TextEdit
from planner.core.prd.document import Role, Section, Unit
from planner.core.prd.first_lines import BOX
from planner.core.prd.targets import Target, holder_of, prose_text, prose_wording
from planner.core.prd.words import figures

ADDED, MODIFIED, REMOVED, RENAMED, MOVED = CHANGE_KINDS = ("added", "modified", "removed", "renamed", "moved")
_ProseGroups = dict[tuple[Section, Section], tuple[list[Unit], list[Unit]]]


@dataclass(eq=False)
class Change:
    """A change to one requirement, to a section, or to a term throughout."""

    kind: str
    old: Target | None
    new: Target | None
    before: str = ""
    after: str = ""
    wording_before: str = ""
    touched: list[Target] = field(default_factory=list)  # the old text whose work this affects
    details: list[str] = field(default_factory=list)
    term: Term | None = None
    old_units: list[Unit] = field(default_factory=list)  # of a text that is on both sides
    new_units: list[Unit] = field(default_factory=list)
    only_status: bool = False
    home: Section | None = None  # for a requirement that came or went, its section on the other side

    @property
    def target(self) -> Target | None:
        """The text as it is now, or as it was if it is gone. A replaced term has none."""
        return self.new or self.old

    def as_text_edit(self) -> TextEdit:
        return TextEdit(self.before, self.after, self.wording_before)


class Comparison:
    def __init__(self, matching: Matching) -> None:
        self.matching = matching
        self._renumbering = Renumbering(matching)
        self._replaced: dict[Term, dict[Target, None]] = {term: {} for term in find_terms(matching)}
        self._moved = moved_sections(matching.sections, matching.old)
        self._origins = {section: matching.origin(section) for section in matching.new.sections}
        self._destinations = {section: matching.destination(section) for section in matching.old.sections}
        changes = [*self._section_changes(), *self._requirement_changes()]
        changes.sort(key=self._position)
        self.changes = [*self._term_changes(), *changes]

    def _position(self, change: Change) -> tuple[bool, int]:
        """Sorts by line, with removals last."""
        return change.new is None, change.target.line if change.target else 0

    def _same(self, old: str, new: str, place: Target) -> bool:
        """Whether two texts say the same, once replaced terms and renumbered references are set aside."""
        if old == new:
            return True
        for term, places in self._replaced.items():
            restored = term.without_replaced(old, new)
            if restored != new:
                places[place] = None
                # A longer or shorter name shifts the columns of the code around it.
                old, new = (re.sub(r"(?<=\S) {2,}", " ", text) for text in (old, restored))
        return old == self._renumbering.without_followed(old, new)

    def _term_changes(self) -> Iterator[Change]:
        for term, places in self._replaced.items():
            if places:
                count = len({place.section for place in places})
                detail = f"replaced throughout, in {count} {'section' if count == 1 else 'sections'}"
                yield Change(
                    MODIFIED, None, None, term.old, term.new, touched=list(places), details=[detail], term=term
                )

    def _section_changes(self) -> Iterator[Change]:
        groups = self._prose_by_sections()
        for section, destination in self._destinations.items():
            if destination:
                groups.setdefault((section, destination), ([], []))
            else:
                yield _removed_section(section, self.matching)
        for section, origin in self._origins.items():
            if origin:
                groups.setdefault((origin, section), ([], []))
            else:
                yield Change(ADDED, None, Target(section), after=section.text)
        for (old, new), (before, after) in groups.items():
            if change := self._prose_change(old, new, before, after):
                yield change

    def _prose_by_sections(self) -> _ProseGroups:
        """Groups the old prose and the new by the section that it was in and the one that it is in."""
        matching = self.matching
        groups: _ProseGroups = {pair: ([], []) for pair in matching.sections.forward.items()}
        for unit in matching.old.units:
            partner = matching.units.forward.get(unit)
            home = partner.section if partner else self._destinations[unit.section]
            if home and not self._is_requirement(unit, partner):
                groups.setdefault((unit.section, home), ([], []))[0].append(unit)
        for unit in matching.new.units:
            partner = matching.units.backward.get(unit)
            home = partner.section if partner else self._origins[unit.section]
            if home and not self._is_requirement(unit, partner):
                groups.setdefault((home, unit.section), ([], []))[1].append(unit)
        return groups

    def _is_requirement(self, unit: Unit, partner: Unit | None) -> bool:
        """Whether a unit is compared on its own, and not as part of its section's prose."""
        if not partner:
            return unit.is_requirement or _is_a_rule_with_an_id(unit)
        if unit in self.matching.regrouped or partner in self.matching.regrouped:
            return False
        if unit.is_requirement or partner.is_requirement:
            return True
        return _is_a_rule_with_an_id(unit) and _is_a_rule_with_an_id(partner)

    def _prose_change(self, old: Section, new: Section, before: list[Unit], after: list[Unit]) -> Change | None:
        change = Change(MODIFIED, Target(old), Target(new), prose_text(old, before), prose_text(new, after))
        change.wording_before = prose_wording(old, before)
        change.old_units, change.new_units = before, after
        is_same_section = self.matching.sections.forward.get(old) is new
        if is_same_section:
            change.details = self._heading_details(old, new)
        else:
            change.details = [self._transfer(old, new)]
        is_retitled = is_same_section and not self._same(old.name, new.name, Target(old))
        edited = self._edited(before, after)
        if is_retitled and _title_asks_for_something(old, new):
            change.touched = [Target(old), *(Target(old, unit) for unit in old.units)]
        elif edited is not None:
            change.touched = [Target(old), *(Target(old, unit) for unit in edited)]
        elif _a_box_changed(before, after):
            change.touched, change.only_status = [Target(old)], True
        elif not is_same_section or old in self._moved:
            change.kind = MOVED
        elif is_retitled or old.number != new.number:
            change.kind = RENAMED
        else:
            return None
        return change

    def _edited(self, before: list[Unit], after: list[Unit]) -> list[Unit] | None:
        """Returns the old units that changed, or None if the prose says what it did. Order counts, as in steps."""
        forward = self.matching.units.forward
        compared = [unit for unit in before if unit not in self.matching.regrouped]
        edited = [unit for unit in compared if not self._is_kept(unit)]
        edited += out_of_order([(unit, forward[unit].line) for unit in compared if unit in forward])
        if not edited and all(unit in self.matching.units.backward for unit in after):
            return None
        if _all_words(before) == _all_words(after):
            return None
        return edited

    def _is_kept(self, unit: Unit) -> bool:
        partner = self.matching.units.forward.get(unit)
        return partner is not None and self._same(unit.labelled_key, partner.labelled_key, holder_of(unit))

    def _heading_details(self, old: Section, new: Section) -> list[str]:
        details = []
        if (old.number, old.name) != (new.number, new.name):
            details.append(f"was “{old.title}”")
        if old.level != new.level:
            details.append(f"was a level {old.level} heading")
        elif old in self._moved:
            details.append(self._new_place(old, new))
        return details

    def _new_place(self, old: Section, new: Section) -> str:
        if new.parent and self._origins[new.parent] is not old.parent:
            return f"now under “{new.parent.title}”"
        return "in another place"

    def _transfer(self, old: Section, new: Section) -> str:
        if new not in self.matching.sections.backward and self._origins[new] is old:
            return f"split from “{old.display_title}”"
        if old not in self.matching.sections.forward and self._destinations[old] is new:
            return f"“{old.display_title}” was merged into it"
        return f"text came from “{old.display_title}”"

    def _requirement_changes(self) -> Iterator[Change]:
        units = self.matching.units
        for section, destination in self._destinations.items():
            reordered = self._reordered(section, destination)
            for unit in section.units:
                partner = units.forward.get(unit)
                if not self._is_requirement(unit, partner):
                    continue
                if partner:
                    if change := self._requirement_change(unit, partner, unit in reordered):
                        yield change
                elif destination:
                    target = Target(section, unit)
                    yield Change(REMOVED, target, None, before=unit.text, touched=[target], home=destination)
        for section, origin in self._origins.items():
            if not origin:
                continue
            for unit in section.units:
                if unit not in units.backward and self._is_requirement(unit, None):
                    yield Change(ADDED, None, Target(section, unit), after=unit.text, home=origin)

    def _reordered(self, section: Section, destination: Section | None) -> set[Unit]:
        """Returns the requirements that stayed with their section, but not in their order."""
        forward = self.matching.units.forward
        paired = [unit for unit in section.requirements if unit in forward and unit not in self.matching.regrouped]
        return out_of_order([(unit, forward[unit].line) for unit in paired if forward[unit].section is destination])

    def _requirement_change(self, old: Unit, new: Unit, reordered: bool) -> Change | None:
        source = Target(old.section, old)
        change = Change(MODIFIED, source, Target(new.section, new), old.text, new.text, source.wording)
        change.old_units, change.new_units = [old], [new]
        box_changed = bool(old.checked) != bool(new.checked)
        tag_changed = old.attributes != new.attributes and old.text != new.text
        travelled = self._destinations[old.section] is not new.section and self._origins[new.section] is not old.section
        if old.label != new.label:
            change.details.append(f"was {old.label or 'without an id'}")
        if travelled:
            change.details.append(f"came from “{old.section.display_title}”")
        if box_changed:
            change.details.append("box ticked" if new.checked else "box cleared")
        if not self._same(old.key, new.key, holder_of(old)):
            change.touched = list(dict.fromkeys([source, holder_of(old)]))
        elif box_changed or tag_changed:
            change.touched, change.only_status = [source], True
        elif travelled or reordered:
            change.kind = MOVED
        elif old.label != new.label:
            change.kind = RENAMED
        else:
            return None
        return change


def headings_are_the_text(old: Section, new: Section) -> bool:
    """Whether the heading is the requirement: with nothing under it, or as a rule in the form `Database: SQLite`."""
    if old.is_bare and new.is_bare:
        return True
    subject, colon, _ = old.name.partition(": ")
    if not colon or new.role is not Role.RULE:
        return False
    return new.name.startswith(subject + colon)


def _title_asks_for_something(old: Section, new: Section) -> bool:
    """Whether a new title changes the requirement: it is all the text, or it has other figures."""
    if headings_are_the_text(old, new):
        return True
    return figures(old.name) != figures(new.name) and figures(old.title) != figures(new.title)


def _is_a_rule_with_an_id(unit: Unit) -> bool:
    return bool(unit.label) and unit.role is Role.RULE


def _a_box_changed(before: list[Unit], after: list[Unit]) -> bool:
    old, new = _boxes(before), _boxes(after)
    return len(old) == len(new) and old != new


def _boxes(units: list[Unit]) -> list[bool]:
    return [box in "xX" for unit in units if "]" in unit.text for box in BOX.findall(unit.text)]


def _all_words(units: list[Unit]) -> str:
    return " ".join(unit.labelled_key for unit in units)


def _removed_section(section: Section, matching: Matching) -> Change:
    gone = [Target(section, unit) for unit in section.units if unit not in matching.units.forward]
    return Change(REMOVED, Target(section), None, before=section.text, touched=[Target(section), *gone])
