"""One change that several passages repeat."""

import re
from functools import cached_property
from typing import Generic, TypeVar

from planner.core.delta.pairs import align
from planner.core.delta.substance import tokens
from planner.core.draft.similarity import keywords
from planner.core.prd.document import Document

T = TypeVar("T")

_READ_CHARACTERS = 20_000
_CODE_NAME = re.compile(r"(?<![\w-])(?:--[a-z][\w-]+|[a-z][a-z0-9]*_\w+)")
_FEWEST_WORDS = 3
_ALIKE = 0.4
_RECENT = 200  # comparing with more would make a large delta quadratic


class Difference:
    """The words that an edit took out and put in."""

    def __init__(self, before: str, after: str) -> None:
        self.is_whole = max(len(before), len(after)) <= _READ_CHARACTERS
        old, new = tokens(before[:_READ_CHARACTERS]), tokens(after[:_READ_CHARACTERS])
        runs = [(old_run, new_run) for same, old_run, new_run in align(old, new) if not same]
        self.removed = [old[at] for old_run, _ in runs for at in old_run]
        self.added = [new[at] for _, new_run in runs for at in new_run]
        self.runs = frozenset(_run_key(old, new, old_run, new_run) for old_run, new_run in runs)
        self.figures = {word for word in (*self.removed, *self.added) if any(map(str.isdigit, word))}
        self.words = {
            (side, word) for side, words in enumerate((self.removed, self.added)) for word in keywords(" ".join(words))
        }

    def is_like(self, other: "Difference") -> bool:
        if min(len(self.words), len(other.words)) < _FEWEST_WORDS:
            return False
        figures_agree = self.figures <= other.figures or other.figures <= self.figures
        return figures_agree and len(self.words & other.words) >= _ALIKE * len(self.words | other.words)


def _run_key(old: list[str], new: list[str], old_run: range, new_run: range) -> tuple[str, str]:
    """Returns what a run took out and put in. A short one has the next word too: 7 days and 7 photos are two things."""
    following = 1 if max(len(old_run), len(new_run)) < _FEWEST_WORDS else 0
    return " ".join(old[old_run.start : old_run.stop]), " ".join(new[new_run.start : new_run.stop + following])


class RepeatedChanges(Generic[T]):
    """Remembers what was made for each edit, and finds it again for an edit that says the same."""

    def __init__(self, old: Document | None) -> None:
        self._old = old
        self._by_new_name: dict[str, T] = {}
        self._exact: dict[frozenset[tuple[str, str]], T] = {}
        self._seen: list[tuple[Difference, T]] = []

    def find(self, difference: Difference) -> T | None:
        """Finds what was made for the very same edit, or one that brought the same name, or a similar one."""
        if not difference.runs or not difference.is_whole:
            return None
        if difference.runs in self._exact:
            return self._exact[difference.runs]
        for name in self._new_names(difference):
            if name in self._by_new_name:
                return self._by_new_name[name]
        for other, made in self._seen[-_RECENT:]:
            if difference.is_like(other):
                return made
        return None

    def _new_names(self, difference: Difference) -> list[str]:
        """Returns the names in code that the PRD did not have. Edits that bring in the same one belong together."""
        if not self._old:
            return []
        added = " ".join(difference.added).lower()
        return [name for name in _CODE_NAME.findall(added) if name not in self._old_names]

    @cached_property
    def _old_names(self) -> set[str]:
        sections = self._old.sections if self._old else []
        return {name for section in sections for name in _CODE_NAME.findall(section.text.lower())}

    def remember(self, difference: Difference, made: T) -> None:
        self._exact.setdefault(difference.runs, made)
        self._seen.append((difference, made))
        self._by_new_name |= dict.fromkeys(self._new_names(difference), made)
