"""The digest of a run: for a terminal, or as Markdown that can be a pull request's description."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from planner.cli.hints import pointed
from planner.cli.screen import Lines, block, count, heading, line, then, then_repeat, wrapped
from planner.core.first_few import listing
from planner.services.digest.in_words import (
    NEED_LABELS,
    RUN_AGAIN,
    command_after,
    details_of_the_stop,
    duration_in_words,
    landed_in_words,
    state_in_words,
    tally_in_words,
)

if TYPE_CHECKING:
    from planner.services.digest.needs import Need
    from planner.services.digest.run import Digest

_QUOTED_IN_ALL = 15_000  # characters for each kind of quote; GitHub takes 65,536 for a whole description
_SHORTEST_QUOTE, _LONGEST_QUOTE = 120, 1200
_MARKUP = r"[\\`*\[\]<>&|~@#]|\b_|_\b|://|www\."


class Terminal:
    def heading(self, text: str) -> Lines:
        yield from heading(text)

    def paragraph(self, text: str) -> Lines:
        yield from wrapped(text, indent=0)

    def entry(self, label: str, name: str, text: str) -> Lines:
        parts = []
        if label:
            parts.append((f"{label}: ", "yellow"))
        if name:
            parts.append((f"{name} ", "cyan"))
        yield from wrapped(*parts, text)

    def quote(self, text: str) -> Lines:
        yield from block(text, "    ")

    def command(self, command: str) -> Lines:
        yield line("  ", then(command))

    def closing(self, command: str) -> Lines:
        yield ""
        yield then_repeat(command) if command == RUN_AGAIN else then(command)


class Markdown(Terminal):
    """What people and agents wrote stays text: it makes no link, image, mention or heading."""

    def heading(self, text: str) -> Lines:
        yield from ("", f"## {text}", "")

    def paragraph(self, text: str) -> Lines:
        yield _escaped(text)

    def entry(self, label: str, name: str, text: str) -> Lines:
        parts = ["-"]
        if label:
            parts.append(f"**{label}:**")
        if name:
            parts.append(_code(name))
        yield " ".join([*parts, _escaped(text)]).rstrip()

    def quote(self, text: str) -> Lines:
        fence = _backticks_around(text, 3)
        yield from block(f"{fence}text\n{text}\n{fence}")

    def command(self, command: str) -> Lines:
        yield f"  Next: {_code(pointed(command))}"

    def closing(self, command: str) -> Lines:
        yield ""
        yield f"Next: {command if command == RUN_AGAIN else _code(pointed(command))}"


def _backticks_around(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    marks, padding = _backticks_around(text, 1), " " if "`" in text else ""
    return f"{marks}{padding}{' '.join(text.split())}{padding}{marks}"


def _escaped(text: str) -> str:
    """A word that could be markup, a link or a mention goes in as code, since a forge reads past a backslash."""
    words = []
    for code, word in re.findall(r"(?<!\S)`([^`\n]+)`(?!\S)|(\S+)", text):
        is_formula = "$" in word and text.count("$") > 1
        if code or is_formula or re.search(_MARKUP, word):
            words.append(_code(code or word))
        else:
            words.append(word)
    return " ".join(words)


def view_digest(digest: "Digest", style: Terminal) -> Lines:
    yield from style.paragraph(
        f"{tally_in_words(digest)}. The run that began at {digest.began[:19]}Z {state_in_words(digest)}"
    )
    if details := details_of_the_stop(digest):
        yield from style.quote(details)
    yield from style.heading("What needs a person")
    yield from need_lines(digest.needs, style)
    if not digest.needs:
        yield from style.paragraph("Nothing.")
    if digest.landed:
        yield from style.heading("What landed")
    for landed in digest.landed:
        yield from style.entry("", landed.id, f"{landed.title.rstrip('.')}: {landed_in_words(landed)}.")
        if landed.last_words:
            yield from style.quote(_cut(landed.last_words, len(digest.landed)))
    if digest.left:
        yield from style.heading("What is left")
        yield from style.paragraph(f"{count(len(digest.left), 'subtask')}: {listing(digest.left, 20)}.")
    if digest.waits:
        yield from style.heading("Waits")
    for wait in digest.waits:
        said = f"{duration_in_words(wait.seconds)} from {wait.began[:19]}Z, for the {wait.agent}: {wait.reason}"
        yield from style.entry("", "", said)
    if digest.warnings:
        yield from style.heading("Warnings")
    for warning in digest.warnings:
        yield from style.entry("", "", warning)
    yield from style.heading("Cost")
    yield from style.paragraph(
        f"{', '.join([duration_in_words(digest.seconds), *spent_in_words(digest.tokens, digest.cost)])}."
    )
    yield from style.closing(command_after(digest))


def need_lines(needs: Sequence["Need"], style: Terminal) -> Lines:
    """Neighbours that one command deals with share it."""
    for command, group in groupby(needs, key=lambda need: need.command):
        for need in group:
            yield from style.entry(NEED_LABELS[need.kind], need.id, need.title.removeprefix(f"{need.id}: "))
            if need.kind == "question":
                yield from style.quote(need.text)
            elif need.text:
                yield from style.quote(_cut(need.text, len(needs)))
            if need.last_words:
                yield from style.quote(f"Its last words: {_cut(need.last_words, len(needs))}")
        yield from style.command(command)


def spent_in_words(tokens: int, cost: float) -> list[str]:
    said = []
    if tokens:
        said.append(count(tokens, "token"))
    if cost:
        said.append(f"${cost:,.2f}")
    return said


def _cut(text: str, among: int) -> str:
    """An error's first line says what failed, and its end says why."""
    length = min(max(_QUOTED_IN_ALL // among, _SHORTEST_QUOTE), _LONGEST_QUOTE)
    if len(text) <= length:
        return text
    return f"{text[: length // 2]} … {text[-length // 2 :]}"
