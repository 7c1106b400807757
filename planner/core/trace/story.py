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
    changes = [
        PlacedChange(
            Effect(change).recorded(),
            old.of(change.old) if change.old else None,
            new.of(change.new) if change.new else None,
            tuple(map(old.of, change.touched)),
        )
        for change in comparison.changes
    ]
    pairs = [(Target(unit.section, unit), Target(was.section, was)) for unit, was in matching.units.backward.items()]
    pairs += [(Target(section), Target(was)) for section in matching.new.sections if (was := matching.origin(section))]
    return Step(changes, {new.of(now)[:2]: old.of(was)[:2] for now, was in pairs})


def step_back(
    step: Step, old: Document, new: Document, subject: list[Target]
) -> tuple[list[RecordedEffect], list[Target]]:
    """The changes that made the subject what it is in the new PRD, and the subject as the old one had it."""
    old_places, new_places = Places(old), Places(new)
    earlier = []
    for part in subject:
        if origin := step.origins.get(new_places.of(part)[:2]):
            earlier.append(old_places.target(Place(*origin, whole=part.whole and not part.unit)))
    now, before = _Extent(subject, new_places), _Extent(earlier, old_places)
    sections = {new_places.of(Target(part.section)) for part in subject}

    def concerns(change: PlacedChange) -> bool:
        if change.effect.term:
            return any(map(before.covers, change.touched))
        if change.new is None:
            return before.covers(change.old)
        came_with_section = change.effect.kind == "added" and not earlier and change.new in sections
        return came_with_section or now.covers(change.new)

    return [change.effect for change in step.changes if concerns(change)], earlier


def removals(step: Step, old: Document, inside: list[Target]) -> list[RecordedEffect]:
    """What became of these requirements of the old PRD."""
    places = set(map(Places(old).of, inside))
    return [
        change.effect
        for change in step.changes
        if change.old in places or (change.effect.kind == "removed" and not places.isdisjoint(change.touched))
    ]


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
        return place is not None and (place.section in self._sections or place in self._parts)
