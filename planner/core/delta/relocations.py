"""Text that no longer stands alone, but is still in the PRD: run into a paragraph, say, or swallowed by a fence."""

from functools import cached_property

from planner.core.delta.matches import Matching
from planner.core.prd.document import Role, Unit
from planner.core.prd.targets import Target
from planner.core.prd.words import words

_RUN = 3


def _runs(text: str) -> list[tuple[str, ...]]:
    found = words(text)
    return [tuple(found[start : start + _RUN]) for start in range(len(found) - _RUN + 1)]


class Relocations:
    def __init__(self, matching: Matching) -> None:
        self._matching = matching

    @cached_property
    def _hosts(self) -> dict[tuple[str, ...], Unit]:
        """Only words that are new in their place count. The same line under another feature is another requirement."""
        hosts: dict[tuple[str, ...], Unit] = {}
        for unit in self._matching.new.units:
            earlier = self._matching.units.backward.get(unit)
            if unit.role is not Role.EXCLUDED and not (earlier and earlier.key == unit.key):
                arrived = set(_runs(unit.key)).difference(_runs(earlier.key) if earlier else ())
                hosts |= dict.fromkeys(arrived, unit)
        return hosts

    def host_of(self, target: Target) -> Unit | None:
        """The new unit that holds all of an old text."""
        units = [target.unit] if target.unit else target.section.prose
        runs = [run for unit in units for run in _runs(unit.key)] or _runs(target.section.name if not units else "")
        if runs and all(run in self._hosts for run in runs):
            return self._hosts[runs[0]]
        return None
