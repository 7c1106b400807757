"""Fitting the parts of a text into a number of characters."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass


@dataclass(eq=False)
class BriefPart:
    """One titled part of a brief, which can be shortened."""

    title: str
    text: str
    rest: str  # the command that prints all of it
    cut: int = 0  # characters left out
    entries: Sequence[str] = ()  # if the text is a list of these, each is kept whole or not at all

    @classmethod
    def listing(cls, title: str, entries: Iterable[str], rest: str) -> "BriefPart":
        """Make a part that is a list. The entries that matter most come first."""
        listed = list(entries)
        return cls(title, "\n".join(listed), rest, entries=listed)

    def shorten(self, length: int) -> None:
        if self.entries:
            self.entries = _first_that_fit(self.entries, length)
            kept = "\n".join(self.entries)
        else:
            kept = _opening(self.text, length)
        self.cut += len(self.text) - len(kept)
        self.text = kept


def _first_that_fit(entries: Sequence[str], length: int) -> list[str]:
    """Take entries from the start while they fit.

    One that is too long by itself does not take the later ones with it.
    """
    kept, room = [], length + 1
    for entry in entries:
        if len(entry) > length:
            continue
        room -= len(entry) + 1
        if room < 0:
            break
        kept.append(entry)
    return kept


def _opening(text: str, length: int) -> str:
    """Cut a text: at a line end where that loses little, and never after a line that only introduces the rest."""
    kept = text[:length]
    lines = kept.split("\n")[:-1]
    while lines and _says_nothing_alone(lines[-1]):
        lines.pop()
    whole_lines = "\n".join(lines)
    return whole_lines if 2 * len(whole_lines) > len(kept) else kept


def _says_nothing_alone(line: str) -> bool:
    is_blank = not line.strip("> ")
    return is_blank or line.rstrip("* ").endswith(":")


def fit(stages: list[tuple[BriefPart, int]], length: Callable[[], int], budget: int) -> None:
    """Shorten each part in turn, to about its floor at most, until the whole fits."""
    excess = length() - budget
    for part, floor in stages:
        while excess > 0 and len(part.text) > floor:
            part.shorten(max(len(part.text) - excess - 1, floor))
            excess = length() - budget
