"""The changes between two PRDs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from planner.core.delta.matches import Matching
from planner.core.delta.pairs import out_of_order
from planner.core.delta.references import Renumbering
from planner.core.delta.sections import moved_sections
from planner.core.delta.terms import Term, find_terms
from planner.core.prd.document import Role, Section, Unit
from planner.core.prd.first_lines import BOX
from planner.core.prd.targets import Target, holder_of, prose_text, prose_wording
from planner.core.prd.words import figures

ADDED, MODIFIED, REMOVED, RENAMED, MOVED = CHANGE_KINDS = ("added", "modified", "removed", "renamed", "moved")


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
    units: tuple[list[Unit], list[Unit]] = field(default_factory=lambda: ([], []))  # of a modified text, old and new
    only_box: bool = False
    home: Section | None = None  # for a requirement that came or went, its section on the other side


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
        target = change.new or change.old
        return change.new is None, target.line if target else 0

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
        matching = self.matching
        groups: dict[tuple[Section, Section], tuple[list[Unit], list[Unit]]] = {
            pair: ([], []) for pair in matching.sections.forward.items()
        }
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
        for section, destination in self._destinations.items():
            if destination:
                groups.setdefault((section, destination), ([], []))
            else:
                yield _removed_section(section, matching)
        for section, origin in self._origins.items():
            if origin:
                groups.setdefault((origin, section), ([], []))
            else:
                yield Change(ADDED, None, Target(section), after=section.text)
        for (old, new), (before, after) in groups.items():
            if change := self._prose_change(old, new, before, after):
                yield change

    def _is_requirement(self, unit: Unit, partner: Unit | None) -> bool:
        if partner and (unit in self.matching.regrouped or partner in self.matching.regrouped):
            return False
        if all(side.label and side.role is Role.RULE for side in (unit, partner or unit)):
            return True
        return unit.is_requirement or bool(partner and partner.is_requirement)

    def _prose_change(self, old: Section, new: Section, before: list[Unit], after: list[Unit]) -> Change | None:
        is_same_section = self.matching.sections.forward.get(old) is new
        details = self._heading_details(old, new) if is_same_section else [self._transfer(old, new)]
        same_name = not is_same_section or self._same(old.name, new.name, Target(old))
        edited = self._edited(before, after)
        change = Change(
            MODIFIED, Target(old), Target(new), prose_text(old, before), prose_text(new, after), details=details
        )
        change.wording_before, change.units = prose_wording(old, before), (before, after)
        has_other_figures = figures(old.name) != figures(new.name) and figures(old.title) != figures(new.title)
        if not same_name and (headings_are_the_text(old, new) or has_other_figures):
            change.touched = [Target(old), *(Target(old, unit) for unit in old.units)]
        elif edited is not None:
            change.touched = [Target(old), *(Target(old, unit) for unit in edited)]
        elif _boxes(before) != _boxes(after) and len(_boxes(before)) == len(_boxes(after)):
            change.touched, change.only_box = [Target(old)], True
        elif not is_same_section or old in self._moved:
            change.kind = MOVED
        elif not same_name or old.number != new.number:
            change.kind = RENAMED
        else:
            return None
        return change

    def _edited(self, before: list[Unit], after: list[Unit]) -> list[Unit] | None:
        """The old units that changed, or None if the prose says what it did. Order counts, as in a list of steps."""
        forward, regrouped = self.matching.units.forward, self.matching.regrouped
        edited = [
            unit
            for unit in before
            if unit not in regrouped
            and (unit not in forward or not self._same(_said(unit), _said(forward[unit]), holder_of(unit)))
        ]
        edited += out_of_order(
            [(unit, forward[unit].line) for unit in before if unit in forward and unit not in regrouped]
        )
        if not edited and all(unit in self.matching.units.backward for unit in after):
            return None
        return None if " ".join(map(_said, before)) == " ".join(map(_said, after)) else edited

    def _heading_details(self, old: Section, new: Section) -> list[str]:
        details = [f"was “{old.title}”"] if (old.number, old.name) != (new.number, new.name) else []
        if old.level != new.level:
            details.append(f"was a level {old.level} heading")
        elif old in self._moved:
            details.append(
                f"now under “{new.parent.title}”"
                if new.parent and self._origins[new.parent] is not old.parent
                else "in another place"
            )
        return details

    def _transfer(self, old: Section, new: Section) -> str:
        if new not in self.matching.sections.backward and self._origins[new] is old:
            return f"split from “{old.display_title}”"
        if old not in self.matching.sections.forward and self._destinations[old] is new:
            return f"“{old.display_title}” was merged into it"
        return f"text came from “{old.display_title}”"

    def _requirement_changes(self) -> Iterator[Change]:
        units = self.matching.units
        for section, destination in self._destinations.items():
            stayed = [
                unit for unit in section.requirements if unit in units.forward and unit not in self.matching.regrouped
            ]
            reordered = out_of_order(
                [(unit, units.forward[unit].line) for unit in stayed if units.forward[unit].section is destination]
            )
            for unit in section.units:
                partner = units.forward.get(unit)
                if partner and self._is_requirement(unit, partner):
                    if change := self._requirement_change(unit, partner, unit in reordered):
                        yield change
                elif not partner and self._is_requirement(unit, None) and destination:
                    target = Target(section, unit)
                    yield Change(REMOVED, target, None, before=unit.text, touched=[target], home=destination)
        for section, origin in self._origins.items():
            for unit in section.units:
                if origin and unit not in units.backward and self._is_requirement(unit, None):
                    yield Change(ADDED, None, Target(section, unit), after=unit.text, home=origin)

    def _requirement_change(self, old: Unit, new: Unit, reordered: bool) -> Change | None:
        source = Target(old.section, old)
        change = Change(MODIFIED, source, Target(new.section, new), old.text, new.text, source.wording)
        change.units = [old], [new]
        travelled = self._destinations[old.section] is not new.section and self._origins[new.section] is not old.section
        if old.label != new.label:
            change.details.append(f"was {old.label or 'without an id'}")
        if travelled:
            change.details.append(f"came from “{old.section.display_title}”")
        if bool(old.checked) != bool(new.checked):
            change.details.append("box ticked" if new.checked else "box cleared")
        if not self._same(old.key, new.key, holder_of(old)):
            change.touched = list(dict.fromkeys([source, holder_of(old)]))
        elif bool(old.checked) != bool(new.checked) or (old.attributes != new.attributes and old.text != new.text):
            change.touched, change.only_box = [source], True
        elif travelled or reordered:
            change.kind = MOVED
        elif old.label != new.label:
            change.kind = RENAMED
        else:
            return None
        return change


def headings_are_the_text(old: Section, new: Section) -> bool:
    """With nothing under it, a heading is the requirement. So is a rule's, in the form `Database: SQLite`."""
    names = [section.name.partition(": ") for section in (old, new)]
    states_a_value = new.role is Role.RULE and names[0][:2] == names[1][:2] and bool(names[0][1])
    return states_a_value or (old.is_bare and new.is_bare)


def _boxes(units: list[Unit]) -> list[bool]:
    return [box in "xX" for unit in units if "]" in unit.text for box in BOX.findall(unit.text)]


def _said(unit: Unit) -> str:
    return f"{unit.label} {unit.key}" if unit.label else unit.key


def _removed_section(section: Section, matching: Matching) -> Change:
    gone = [Target(section, unit) for unit in section.units if unit not in matching.units.forward]
    return Change(REMOVED, Target(section), None, before=section.text, touched=[Target(section), *gone])
