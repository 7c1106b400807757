"""Ways to pair the parts of an old text with those of a new one, each close to linear in time."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from planner.core.draft.similarity import acts_differ, keywords
from planner.core.prd.words import words

T = TypeVar("T")
Features = frozenset[Hashable]

_COMMON = 12  # a feature that more candidates share does not help to find one
_CANDIDATES = 6
_MOST_EDITS = 3000
_ANCHOR = 6


class _Run(NamedTuple):
    old_start: int
    new_start: int
    length: int


def features(text: str) -> Features:
    """Returns a text's words, and its pairs of neighbouring words."""
    found = words(text)
    return frozenset([*found, *pairwise(found)])


def similarity(one: Features, other: Features) -> float:
    total = len(one) + len(other)
    return 2 * len(one & other) / total if total else 0


def align(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[bool, range, range]]:
    """Yields the runs that are the same in both, and the runs between them."""
    if old == new and old:
        yield True, range(len(old)), range(len(new))
        return
    codes: dict[Hashable, int] = {}
    one, other = ([codes.setdefault(value, len(codes)) for value in side] for side in (old, new))
    old_done = new_done = 0
    for old_start, new_start, length in _equal_runs(one, other):
        if (old_done, new_done) != (old_start, new_start):
            yield False, range(old_done, old_start), range(new_done, new_start)
        old_done, new_done = old_start + length, new_start + length
        yield True, range(old_start, old_done), range(new_start, new_done)
    if (old_done, new_done) != (len(one), len(other)):
        yield False, range(old_done, len(one)), range(new_done, len(other))


def _equal_runs(one: list[int], other: list[int]) -> list[_Run]:
    """Finds what both have. Long texts that differ in many places are cut at what they plainly share."""
    if _is_quick_to_compare(one, other):
        return _exact_runs(one, other)
    cuts = [(0, 0), *_anchors(one, other), (len(one), len(other))]
    runs: list[_Run] = []
    for (old_start, new_start), (old_end, new_end) in pairwise(cuts):
        pieces = one[old_start:old_end], other[new_start:new_end]
        if not _is_quick_to_compare(*pieces):
            continue
        for old_at, new_at, length in _exact_runs(*pieces):
            _append_run(runs, _Run(old_start + old_at, new_start + new_at, length))
    return runs


def _append_run(runs: list[_Run], run: _Run) -> None:
    """Appends a run, or lengthens the last if it goes straight on from that."""
    if runs:
        last = runs[-1]
        if (last.old_start + last.length, last.new_start + last.length) == (run.old_start, run.new_start):
            runs[-1] = last._replace(length=last.length + run.length)
            return
    runs.append(run)


def _is_quick_to_compare(one: list[int], other: list[int]) -> bool:
    from rapidfuzz.distance import Levenshtein

    is_short = min(len(one), len(other)) <= _MOST_EDITS
    return is_short or Levenshtein.distance(one, other, score_cutoff=_MOST_EDITS) <= _MOST_EDITS


def _exact_runs(one: list[int], other: list[int]) -> list[_Run]:
    from rapidfuzz.distance import Levenshtein

    opcodes = Levenshtein.opcodes(one, other, score_hint=64).as_list()
    return [_Run(old_at, new_at, old_end - old_at) for tag, old_at, old_end, new_at, _ in opcodes if tag == "equal"]


def _anchors(one: list[int], other: list[int]) -> list[tuple[int, int]]:
    """Finds where both have the same few values in a row, in the same order."""
    starts = {tuple(other[at : at + _ANCHOR]): at for at in range(len(other))}
    found = [(at, starts.get(tuple(one[at : at + _ANCHOR]), -1)) for at in range(0, len(one), 8 * _ANCHOR)]
    shared = [(pair, pair[1]) for pair in found if pair[1] >= 0]
    moved = out_of_order(shared)
    return [pair for pair, _ in shared if pair not in moved]


def out_of_order(placed: list[tuple[T, int]]) -> set[T]:
    """Returns the fewest parts that must have moved, given each part's new position in the old order."""
    tails: list[int] = []
    lengths = []
    for _, position in placed:
        length = bisect_left(tails, position)
        tails[length : length + 1] = [position]
        lengths.append(length)
    moved, wanted = set(), len(tails) - 1
    for (part, _), length in zip(reversed(placed), reversed(lengths), strict=True):
        if length == wanted:
            wanted -= 1
        else:
            moved.add(part)
    return moved


class Pairing(Generic[T]):
    """A one-to-one match, built in passes. Each pass sees only what the earlier ones left."""

    def __init__(self, allowed: Callable[[T, T], bool]) -> None:
        self.forward: dict[T, T] = {}
        self.backward: dict[T, T] = {}
        self._allowed = allowed

    def join(self, old: T, new: T) -> None:
        are_free = old not in self.forward and new not in self.backward
        if are_free and self._allowed(old, new):
            self.forward[old], self.backward[new] = new, old

    def unpaired(self, olds: Iterable[T], news: Iterable[T]) -> tuple[list[T], list[T]]:
        return [old for old in olds if old not in self.forward], [new for new in news if new not in self.backward]

    def by_alignment(self, olds: list[T], news: list[T], key: Callable[[T], Hashable]) -> None:
        for same, old_run, new_run in align([*map(key, olds)], [*map(key, news)]):
            if same:
                for old, new in zip(old_run, new_run, strict=True):
                    self.join(olds[old], news[new])

    def by_position(self, olds: list[T], news: list[T], belong_together: Callable[[T, T], bool]) -> None:
        """Pairs the first with the first, and so on, if as many came as went."""
        olds, news = self.unpaired(olds, news)
        if len(olds) != len(news):
            return
        for old, new in zip(olds, news, strict=True):
            if belong_together(old, new):
                self.join(old, new)

    def by_key(
        self, olds: Iterable[T], news: Iterable[T], key: Callable[[T], Hashable], *, unique: bool = False
    ) -> None:
        """Pairs equal keys in order. A false key pairs with nothing."""
        groups: dict[Hashable, tuple[list[T], list[T]]] = {}
        for side, parts in enumerate(self.unpaired(olds, news)):
            for part in parts:
                if value := key(part):
                    groups.setdefault(value, ([], []))[side].append(part)
        for old_group, new_group in groups.values():
            if not unique or len(old_group) == len(new_group) == 1:
                for old, new in zip(old_group, new_group, strict=False):
                    self.join(old, new)

    def by_similarity(
        self,
        olds: Iterable[T],
        news: Iterable[T],
        text: Callable[[T], str],
        threshold: float,
        bonus: Callable[[T, T], float] = lambda old, new: 0,
    ) -> None:
        """Pairs the most alike first."""
        olds, news = self.unpaired(olds, news)
        if not olds or not news:
            return
        new_features = [features(text(new)) for new in news]
        holders: dict[Hashable, list[int]] = {}
        for position, found in enumerate(new_features):
            for feature in found:
                holders.setdefault(feature, []).append(position)
        scored = []
        for old_position, old in enumerate(olds):
            own = features(text(old))
            for position in _candidates(own, holders):
                score = similarity(own, new_features[position]) + bonus(old, news[position])
                if score >= threshold:
                    scored.append((-score, old_position, position))
        for _, old_position, position in sorted(scored):
            self.join(olds[old_position], news[position])

    def gaps(self, olds: list[T], news: list[T]) -> list[tuple[list[T], list[T]]]:
        """Returns the unpaired parts that stand in the same place: after the same paired part, or before it."""
        before = [(old[::-1], new[::-1]) for old, new in self._gaps_after(olds[::-1], news[::-1])]
        return self._gaps_after(olds, news) + before

    def _gaps_after(self, olds: list[T], news: list[T]) -> list[tuple[list[T], list[T]]]:
        groups: dict[T | None, tuple[list[T], list[T]]] = {}  # by the new part that they follow
        anchor = None
        for old in olds:
            if old in self.forward:
                anchor = self.forward[old]
            else:
                groups.setdefault(anchor, ([], []))[0].append(old)
        anchor = None
        for new in news:
            if new in self.backward:
                anchor = new
            else:
                groups.setdefault(anchor, ([], []))[1].append(new)
        return [(old_gap, new_gap) for old_gap, new_gap in groups.values() if old_gap and new_gap]


def _candidates(own: Features, holders: dict[Hashable, list[int]]) -> list[int]:
    """Returns the positions of the few texts that share the most rare features."""
    sharing = [holders[feature] for feature in own if feature in holders]
    votes = Counter(at for positions in sharing if len(positions) <= _COMMON for at in positions)
    return sorted(votes, key=lambda at: (-votes[at], at))[:_CANDIDATES]


def is_a_rewrite(old: str, new: str) -> bool:
    """Whether two texts in the same place are about the same thing, however little else they share."""
    own, theirs = set(keywords(old)), set(keywords(new))
    shared = len(own & theirs)
    if not shared or 5 * shared < min(len(own), len(theirs)):
        return False
    return not acts_differ(old, new)
