"""Text that no longer stands alone, but is still in the PRD: run into a paragraph, say, or swallowed by a fence."""

from functools import cached_property

from planner.core.delta.matches import Matching
from planner.core.prd.document import Role, Unit
from planner.core.prd.targets import Target
from planner.core.prd.words import words

_WORDS_IN_A_RUN = 3


def _runs(text: str) -> list[tuple[str, ...]]:
    found = words(text)
    return [tuple(found[start : start + _WORDS_IN_A_RUN]) for start in range(len(found) - _WORDS_IN_A_RUN + 1)]


class Relocations:
    def __init__(self, matching: Matching) -> None:
        self._matching = matching

    @cached_property
    def _new_runs(self) -> dict[tuple[str, ...], Unit]:
        """The runs of words that are new in their unit. The same line under another feature is another requirement."""
        found: dict[tuple[str, ...], Unit] = {}
        for unit in self._matching.new.units:
            earlier = self._matching.units.backward.get(unit)
            old_key = earlier.key if earlier else ""
            if unit.role is not Role.EXCLUDED and unit.key != old_key:
                found |= dict.fromkeys(set(_runs(unit.key)).difference(_runs(old_key)), unit)
        return found

    def container_of(self, target: Target) -> Unit | None:
        """Finds the new unit that holds all of an old text."""
        texts = [unit.key for unit in target.units] or [target.section.name]
        runs = [run for text in texts for run in _runs(text)]
        if runs and all(run in self._new_runs for run in runs):
            return self._new_runs[runs[0]]
        return None
