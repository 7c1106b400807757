"""One step back in a requirement's history."""

from typing import TYPE_CHECKING, NamedTuple

from planner.core.journal.effects import RecordedEffect
from planner.core.prd.document import Document
from planner.core.prd.targets import Target, holder_of
from planner.core.prd.values import Place, Places

if TYPE_CHECKING:
    from planner.core.delta.changes import Comparison


class PlacedChange(NamedTuple):
    effect: RecordedEffect  # with no work
    old: Place | None
    new: Place | None
    touched: tuple[Place, ...]


class Step(NamedTuple):
    """A comparison of two PRDs as a value. It holds places, so it can be used without reading either."""

    changes: list[PlacedChange]
    origins: dict[tuple[int, int | None], tuple[int, int | None]]  # for each new section and unit, the old one


def step_of(comparison: "Comparison") -> Step:
    from planner.core.delta.effects import Effect

    matching = comparison.matching
    old, new = Places(matching.old), Places(matching.new)
    changes = []
    for change in comparison.changes:
        old_place = old.of(change.old) if change.old else None
        new_place = new.of(change.new) if change.new else None
        touched = tuple(map(old.of, change.touched))
        changes.append(PlacedChange(Effect(change).recorded(), old_place, new_place, touched))
    pairs = [(Target(unit.section, unit), Target(was.section, was)) for unit, was in matching.units.backward.items()]
    pairs += [(Target(section), Target(was)) for section in matching.new.sections if (was := matching.origin(section))]
    return Step(changes, {new.of(now)[:2]: old.of(was)[:2] for now, was in pairs})


def step_back(
    step: Step, old: Document, new: Document, subject: list[Target]
) -> tuple[list[RecordedEffect], list[Target]]:
    """Returns the changes that made the subject what it is in the new PRD, and the subject as the old one had it."""
    old_places, new_places = Places(old), Places(new)
    earlier = []
    for part in subject:
        if origin := step.origins.get(new_places.of(part)[:2]):
            earlier.append(old_places.target(Place(*origin, whole=part.is_whole_section)))
    now, before = _Extent(subject, new_places), _Extent(earlier, old_places)
    sections = {new_places.of(Target(part.section)) for part in subject}

    def concerns(change: PlacedChange) -> bool:
        if change.effect.term:
            return any(map(before.covers, change.touched))
        if change.new is None:
            return before.covers(change.old)
        adds_its_section = change.effect.kind == "added" and change.new in sections
        if adds_its_section and not earlier:
            return True
        return now.covers(change.new)

    return [change.effect for change in step.changes if concerns(change)], earlier


def removals(step: Step, old: Document, inside: list[Target]) -> list[RecordedEffect]:
    """Returns what became of these requirements of the old PRD."""
    places = set(map(Places(old).of, inside))

    def concerns(change: PlacedChange) -> bool:
        if change.old in places:
            return True
        return change.effect.kind == "removed" and not places.isdisjoint(change.touched)

    return [change.effect for change in step.changes if concerns(change)]


class _Extent:
    """The requirements that are part of a subject."""

    def __init__(self, subject: list[Target], places: Places) -> None:
        self._sections: set[int] = set()
        self._parts: set[Place] = set()
        for part in subject:
            if part.unit:
                self._parts.add(places.of(holder_of(part.unit)))
            elif part.whole:
                self._sections.update(places.of(Target(section)).section for section in part.section.walk())
            else:
                self._parts.add(places.of(part))

    def covers(self, place: Place | None) -> bool:
        if place is None:
            return False
        return place.section in self._sections or place in self._parts
