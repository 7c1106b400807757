"""Cutting a PRD at its headings. Where they are plain to see, that needs no Markdown parser."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from planner.core.prd.dialects import may_be_dialect
from planner.core.prd.words import plain, prose_key, split_number

_HEADING_OR_FENCE = re.compile(r"\n(?:#{1,6} |(```|~~~))")
_HEADING_LINE = re.compile(r"(#{1,6}) (.*)")
_ANCHOR = re.compile(r" \{#[^\s{}]*\}$")  # as Google Docs and Pandoc name a heading
_CLOSED_FENCE = re.compile(
    r"""\n(\ *)(`{3,}(?=[^`\n]*\n)|~{3,}(?!~)).*
    (?:\n(?![ \t]*\2)(?:\1.*|[ \t]*))*
    \n\1\2[ \t]*(?=\n|\Z)""",
    re.X,
)
_NEEDS_THE_PARSER = re.compile(
    r"""\n(?:
        [ \t]*\#{1,6}(?!\S)                        # another heading
      | [-*+0-9.) \t]*(?:```|~~~)                  # a fence that may be open
      | (?<!\n\n)\ {0,3}(?:=+|-+)[ \t]*(?=\n|\Z)   # a line that may underline a heading
      | \ {0,3}<(?!!--.*-->)                       # HTML, which may swallow one
      | (?:[ \t>]|[-*+]\ |[0-9]+[.)]\ ){50}        # nesting at which the parser may give up
    )""",
    re.X,
)


class Heading(NamedTuple):
    level: int
    title: str
    number: str
    name: str


def heading_of(level: int, content: str) -> Heading:
    content = _ANCHOR.sub("", content)
    return Heading(level, plain(content), *split_number(prose_key(content)))


def without_fences(text: str) -> str:
    """Makes one line of each fenced block that is plainly closed."""
    return _CLOSED_FENCE.sub("\ncode", f"\n{text}")


def chunk_ends(text: str) -> Iterator[int]:
    """Guesses where the headings are. A chunk runs from one to the next."""
    fence = None
    for found in _HEADING_OR_FENCE.finditer(text):
        if found[1] and fence in (None, found[1]):
            fence = None if fence else found[1]
        elif not fence:
            yield found.start()
    yield len(text)


class Chunk(NamedTuple):
    heading: Heading | None
    text: str
    lines: int
    is_plain: bool  # Markdown sees no heading in it but the first line, and it hides none that follows
    may_be_dialect: bool


def chunks_of(text: str) -> list[Chunk]:
    starts = [0, *(end + 1 for end in chunk_ends(text))]
    return [_glance_at(text[start : end - 1]) for start, end in pairwise(starts)]


@lru_cache(maxsize=4096)  # a PRD's revisions share most of their chunks
def _glance_at(text: str) -> Chunk:
    heading, body = None, text
    if opening := _HEADING_LINE.match(text):
        heading = heading_of(len(opening[1]), re.sub(r"(?:^|[ \t])#+[ \t]*$", "", opening[2]).strip())
        body = text[opening.end() :]
    is_plain = not _NEEDS_THE_PARSER.search(without_fences(body))
    return Chunk(heading, text.strip("\n"), text.count("\n") + 1, is_plain, may_be_dialect(text))
