"""One step back in a requirement's history."""

from planner.core.delta.changes import Change, Comparison
from planner.core.prd.targets import Target, holder_of


def covers(subject: list[Target], target: Target | None) -> bool:
    """Whether a requirement is part of the subject."""
    if target is None:
        return False
    around = (target.section, *target.section.ancestors())
    return any(
        part.section in around
        if part.whole and not part.unit
        else (holder_of(part.unit) if part.unit else part) == target
        for part in subject
    )


def step_back(comparison: Comparison, subject: list[Target]) -> tuple[list[Change], list[Target]]:
    """The changes that made the subject what it is in the new PRD, and the subject as the old one had it."""
    matching, earlier = comparison.matching, []
    for part in subject:
        if part.unit and (unit := matching.units.backward.get(part.unit)):
            earlier.append(Target(unit.section, unit))
        elif not part.unit and (origin := matching.origin(part.section)):
            earlier.append(Target(origin, whole=part.whole))
    changes = [change for change in comparison.changes if _concerns(change, subject, earlier)]
    return changes, earlier


def _concerns(change: Change, subject: list[Target], earlier: list[Target]) -> bool:
    if change.term:
        return any(covers(earlier, target) for target in change.touched)
    came_with_section = (
        change.kind == "added" and not earlier and any(change.new == Target(part.section) for part in subject)
    )
    return came_with_section or covers(subject, change.new) or (change.new is None and covers(earlier, change.old))
