"""Lines for a terminal. Users' text only ever goes in as plain `Text`, never as markup."""

import sys
from collections.abc import Iterable, Iterator
from functools import cache

from rich.console import Console
from rich.text import Text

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


@cache
def console() -> Console:
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_lines(lines: Iterable[Text | str]) -> None:
    texts = [entry if isinstance(entry, Text) else Text(harmless(entry)) for entry in lines]
    if console().is_terminal:
        console().print(Text("\n").join(texts))
    else:
        sys.stdout.write("".join(f"{text.plain}\n" for text in texts))


def line(*parts: Part) -> Text:
    """One line, from plain strings and (string, style) pairs."""
    text = Text()
    for part in parts:
        if isinstance(part, Text):
            text.append_text(part)
        else:
            content, style = (part, "") if isinstance(part, str) else part
            text.append(harmless(content).replace("\n", "\\n").replace("\t", " "), style or None)
    return text


def fitted(*parts: Part, tail: Part = "") -> Text:
    """One line, cut to the terminal's width in front of `tail`."""
    text = line(*parts)
    end = line(tail)
    text.truncate(max(console().width - end.cell_len, 20), overflow="ellipsis")
    return text + end


def wrapped(*parts: Part, indent: int = 2) -> Lines:
    for position, piece in enumerate(line(*parts).wrap(console(), max(console().width - indent, 20))):
        piece.rstrip()
        margin = " " * indent if position else ""
        yield Text(margin) + piece


def block(text: str | Text, indent: str = "  ") -> Lines:
    if isinstance(text, str):
        text = Text(harmless(text))
    for piece in text.split("\n"):
        yield Text(indent) + piece if piece else ""


def diff_block(segments: Iterable[tuple[str, str]], indent: str = "  ") -> Lines:
    """The marks stay beside the colours, for pipes and for readers who cannot tell red from green."""
    text = Text()
    for kind, content in segments:
        marks, style = _DIFF_LOOKS[kind]
        text.append(marks.format(harmless(content)), style or None)
    yield from block(text, indent)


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


def then(command: str) -> Text:
    return line(("Next: ", "dim"), (command if command.startswith("the same") else pointed(command), "bold"))


def count(number: float, noun: str) -> str:
    return f"{number:,.10g} {noun}{'' if number == 1 else 's'}"
