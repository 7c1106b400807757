"""Fitting the parts of a text into a number of characters."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(eq=False)
class BriefPart:
    title: str
    text: str
    rest: str  # the command that prints all of it
    cut: int = 0  # characters left out


def fit(stages: list[tuple[BriefPart, int]], length: Callable[[], int], budget: int) -> None:
    """Shorten each part in turn, to no less than its floor, until the whole fits."""
    excess = length() - budget
    for part, floor in stages:
        while excess > 0 and len(part.text) > floor:
            kept = part.text[: max(len(part.text) - excess - 1, floor)]
            whole_lines = kept.rpartition("\n")[0]
            kept = whole_lines if 2 * len(whole_lines) > len(kept) else kept
            part.cut += len(part.text) - len(kept)
            part.text = kept
            excess = length() - budget
