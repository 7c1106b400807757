"""Lines for a terminal. Users' text only ever goes in as plain `Text`, never as markup."""

import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from planner.cli.styled_text import Text

if TYPE_CHECKING:
    from rich.console import Console

from planner.cli.hints import pointed
from planner.cli.output import harmless

Part = str | tuple[str, str] | Text
Lines = Iterator[Text | str]

_STATUS_LOOKS = {
    "Planned": ("○", ""),
    "Researching": ("◐", "cyan"),
    "Ready": ("◎", "cyan"),
    "Implementing": ("◐", "yellow"),
    "Complete": ("✓", "green"),
    "Failed": ("✗", "red"),
    "Obsolete": ("–", "dim"),
}
_DIFF_LOOKS = {"same": ("{}", ""), "old": ("[-{}-]", "red"), "new": ("{{+{}+}}", "green")}


class Hint(Text):
    """A line that says what to run next."""


@cache
def console() -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def _has_terminal() -> bool:
    is_forced = os.environ.get("FORCE_COLOR") or os.environ.get("TTY_COMPATIBLE")
    return bool(is_forced) or any(map(os.isatty, range(3)))


def _width() -> int:
    columns = os.environ.get("COLUMNS", "")
    if columns.isdigit():
        return int(columns)
    return console().width if _has_terminal() else 80


def _as_text(text: Text | str) -> Text:
    if isinstance(text, Text):
        return text
    return Text((harmless(text), ""))


def print_lines(lines: Iterable[Text | str]) -> None:
    texts = [_as_text(entry) for entry in lines]
    if _has_terminal() and console().is_terminal:
        console().print(Text(*(piece for text in texts for piece in (*text.pieces, ("\n", "")))), end="")
    else:
        sys.stdout.write("".join(f"{text}\n" for text in texts))


def line(*parts: Part) -> Text:
    """One line, from plain strings and (string, style) pairs."""
    pieces: list[tuple[str, str]] = []
    for part in parts:
        if isinstance(part, Text):
            pieces += part.pieces
        else:
            content, style = (part, "") if isinstance(part, str) else part
            pieces.append((harmless(content).replace("\n", "\\n").replace("\t", " "), style))
    return Text(*pieces)


def fitted(*parts: Part, tail: Part = "") -> Text:
    """One line, cut to the terminal's width in front of `tail`."""
    end = line(tail)
    return line(*parts).cut_to(max(_width() - end.width, 20)) + end


def wrapped(*parts: Part, indent: int = 2) -> Lines:
    for position, piece in enumerate(line(*parts).wrapped(max(_width() - indent, 20))):
        margin = " " * indent if position else ""
        yield line(margin, piece)


def block(text: str | Text, indent: str = "  ") -> Lines:
    """Indent each line of a text."""
    for piece in _as_text(text).lines():
        yield line(indent, piece) if str(piece) else ""


def diff_block(segments: Iterable[tuple[str, str]], indent: str = "  ") -> Lines:
    """Show a diff by words. Its marks stay beside the colours, for pipes and for whoever cannot tell red from green."""
    pieces = []
    for kind, content in segments:
        marks, style = _DIFF_LOOKS[kind]
        pieces.append((marks.format(harmless(content)), style))
    yield from block(Text(*pieces), indent)


def status_mark(status: str) -> tuple[str, str]:
    return _STATUS_LOOKS.get(status, ("?", "magenta"))


def status_word(status: str) -> tuple[str, str]:
    return status, status_mark(status)[1]


def heading(text: str) -> Lines:
    yield ""
    yield line((text, "bold"))


def warnings(messages: Iterable[str]) -> Lines:
    for message in messages:
        said, *to_copy = pointed(message).split("\n")
        yield from wrapped(("warning: ", "yellow"), said)
        yield from (line("  ", text) for text in to_copy)


def then(command: str) -> Hint:
    """The line that ends a result, with the command to run next."""
    return _next_line(pointed(command))


def then_repeat(words: str) -> Hint:
    """Like `then`, for words that ask for the same command again. That has any `-C` already."""
    return _next_line(words)


def _next_line(text: str) -> Hint:
    return Hint(*line(("Next: ", "dim"), (text, "bold")).pieces)


def other_way(hint: str) -> Hint:
    """A line that names another way on."""
    return Hint(*line((pointed(hint), "dim")).pieces)


def and_more(total: int, shown: int, indent: str = "") -> Lines:
    """The line that counts what a list left out, if it left out any."""
    if total > shown:
        yield f"{indent}… and {total - shown:,} more"


def written_or_printed(path: str | None, text: str) -> Text | str:
    """The text itself, unless it went to a file."""
    if path:
        return line("Wrote ", (path, "bold"))
    return text.rstrip("\n")


def count(number: float, noun: str) -> str:
    return f"{number:,.10g} {noun}{'' if number == 1 else 's'}"
