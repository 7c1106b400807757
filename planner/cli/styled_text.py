"""Styled text. Only a terminal needs rich to show it, and loading that is a quarter of a quick command's time."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.text import Text as RichText


class Text:
    """Pieces of text, each of which is a string that is safe to print, and its style."""

    def __init__(self, *pieces: tuple[str, str]) -> None:
        self.pieces = pieces

    def __str__(self) -> str:
        return "".join(content for content, _ in self.pieces)

    def __add__(self, other: Text) -> Text:
        return Text(*self.pieces, *other.pieces)

    def __rich__(self) -> RichText:
        from rich.text import Text as RichText

        return RichText.assemble(*self.pieces)

    @property
    def width(self) -> int:
        from rich.cells import cell_len

        return cell_len(str(self))

    def part(self, start: int, end: int) -> Text:
        pieces = []
        for content, style in self.pieces:
            pieces.append((content[max(start, 0) : max(end, 0)], style))
            start, end = start - len(content), end - len(content)
        return Text(*pieces)

    def cut_to(self, width: int) -> Text:
        if self.width <= width:
            return self
        from rich.cells import set_cell_size

        return self.part(0, len(set_cell_size(str(self), width - 1))) + Text(("…", ""))

    def lines(self) -> list[Text]:
        found: list[list[tuple[str, str]]] = [[]]
        for content, style in self.pieces:
            first, *rest = content.split("\n")
            found[-1].append((first, style))
            found += [[(piece, style)] for piece in rest]
        return [Text(*pieces) for pieces in found]

    def wrapped(self, width: int) -> list[Text]:
        if self.width <= width:
            return [self]
        from rich.console import Console

        plain, start = str(self), 0
        rows: list[Text] = []
        for row in self.__rich__().wrap(Console(), width):
            words = row.plain.strip()
            start = plain.index(words, start)
            rows.append(self.part(start if rows else 0, start + len(words)))
            start += len(words)
        return rows
