"""A PRD's sections before they are read, and a document that is read only when that is needed."""

import re
import threading
from collections import Counter
from collections.abc import Callable
from typing import Any

from planner.core.prd.dialects import as_markdown
from planner.core.prd.document import Document, Section
from planner.core.prd.headings import Chunk, Heading, chunks_of
from planner.core.prd.values import ParsedSection, fill_in, rebuild

_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?:#.*\n)*[\w\"'-][^\n:]*:(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?=\n|\Z)|\+\+\+\n(?:.*\n)*?\+\+\+(?=\n|\Z)"
)


def split_front_matter(text: str) -> tuple[str, str]:
    """Returns the front matter, and the text with blank lines in its place."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return "", text
    return found[0], "\n" * found[0].count("\n") + text[found.end() :]


def read_on_demand(text: str, read: Callable[[], list[ParsedSection]]) -> Document:
    """Makes a document from the outline alone, and calls `read` once a section's units or role are asked for."""
    chunks = chunks_of(split_front_matter(text)[1])
    if not _shows_its_outline(text, chunks):
        return rebuild(read())
    reader = _Reader(read)
    opening = _UnreadSection(reader, Heading(0, "", "", ""), 0, None, "")
    reader.sections.append(opening)
    counts: Counter[int] = Counter()
    line = 1
    for heading, own_text, length, *_ in chunks:
        if heading:
            section = _UnreadSection(reader, heading, line, f"h{heading.level}.{counts[heading.level]}", own_text)
            section.place_after(reader.sections[-1])
            reader.sections.append(section)
            counts[heading.level] += 1
        else:
            opening.text = "\n".join(text.split("\n", length)[:length]).strip("\n")
        line += length
    return Document(reader.sections)


def _shows_its_outline(text: str, chunks: list[Chunk]) -> bool:
    if len([chunk for chunk in chunks if chunk.heading]) < 2:  # the author may have meant others
        return False
    if any(chunk.may_be_dialect for chunk in chunks) and as_markdown(text) != text:
        return False
    return all(chunk.is_plain for chunk in chunks)


class _Reader:
    def __init__(self, read: Callable[[], list[ParsedSection]]) -> None:
        self._read, self._lock, self._is_done = read, threading.Lock(), False
        self.sections: list[Section] = []

    def read_all(self) -> None:
        with self._lock:
            if not self._is_done:
                for section, parsed in zip(self.sections, self._read(), strict=True):
                    fill_in(section, parsed)
                self._is_done = True


class _UnreadSection(Section):
    """A section that leaves unset what `fill_in` sets, so that asking for any of it has the whole PRD read."""

    __slots__ = ("_reader",)

    def __init__(self, reader: _Reader, heading: Heading, line: int, selector: str | None, text: str) -> None:
        self._reader, self.line, self.selector, self.text = reader, line, selector, text
        self.level, self.title, self.number, self.name = heading
        self.parent, self.children, self.origin = None, [], 0

    def __getattr__(self, name: str) -> Any:
        if name in Section.__slots__:
            self._reader.read_all()
        return object.__getattribute__(self, name)
