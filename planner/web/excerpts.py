"""Long output and diffs, cut to what a page can show."""

from typing import NamedTuple

from planner.store.secrets import masked

_CHARACTERS_A_LINE = 100  # on average, so that one endless line is cut too


class Excerpt(NamedTuple):
    """What is shown before and after the cut. Either may be empty."""

    head: str
    tail: str = ""
    cut: str = ""  # how much is left out, in words


def ending_of(output: str, lines: int) -> Excerpt:
    """The first line of an error says what failed, and its end says why."""
    output = masked(output).strip("\n")
    head = output.partition("\n")[0][: 2 * _CHARACTERS_A_LINE]
    tail = "\n".join(output.split("\n")[-lines:])[-lines * _CHARACTERS_A_LINE :]
    left_out = output[len(head) : len(output) - len(tail)]
    if not left_out.strip():
        return Excerpt(output)
    return Excerpt(head, tail, _size_in_words(left_out))


def beginning_of(text: str, lines: int) -> Excerpt:
    text = masked(text).strip("\n")
    head = "\n".join(text.split("\n", lines)[:lines])[: lines * _CHARACTERS_A_LINE]
    if head == text:
        return Excerpt(text)
    return Excerpt(head, cut=_size_in_words(text[len(head) :]))


def _size_in_words(text: str) -> str:
    text = text.strip("\n")
    lines = text.count("\n") + 1
    if lines > 1:
        return f"{lines:,} lines"
    return f"{len(text):,} characters"
