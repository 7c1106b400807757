"""`@part.md` includes, and the parts that an index links to."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from planner.errors import PlannerError

MAX_DEPTH = 10
MAX_PRD_BYTES = 16 * 2**20

_TOKEN = r"@(?<![\w.~/-]@)([\w.~/-]+\.(?i:md|markdown))(?![\w/-]|\.\w)"
_CODE_SPAN = r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)"

_INDEX_ENTRY = (
    r"(?m)^[ \t]*(?:(?:[-*+|]|[0-9]+[.)]|#+)[ \t]+)?[^\w\[\n]{0,6}\[[^\]\n]+\]\(<?([^()#:>\n]+\.(?i:md|markdown))[#>)]"
)

Locate = Callable[[str], str | None]


class _Expanded(NamedTuple):
    text: str
    size: int  # the bytes of every file that went into it, counted each time that it was included
    named: frozenset[str]  # the files that its tokens name, at any depth
    left_as_typed: frozenset[str]  # those of them that were already being expanded


class _Token(NamedTuple):
    typed: str
    path: str


class Expansion:
    """A PRD with its includes expanded. `locate` gives the file that a token names, if planner may take it.

    A file that is included many times is expanded once, so includes that fan out cost no more than their text.
    """

    def __init__(
        self, entry: str, locate: Locate, read: Callable[[str], str], fenced_lines: Callable[[str, str], list[int]]
    ) -> None:
        self._locate, self._read, self._fenced_lines = locate, read, fenced_lines
        self._entry = entry
        self._room = MAX_PRD_BYTES
        self._texts: dict[str, str] = {}
        self._pieces: dict[str, list[str | _Token]] = {}
        self._expanded: dict[tuple[str, int], _Expanded] = {}  # by file and depth
        self.text = self._expand([entry]).text

    @property
    def parts(self) -> list[str]:
        return [path for path in self._texts if path != self._entry]

    def append_linked(self, locate: Locate) -> None:
        """Appends the parts that the entry links to. Each comes once, after the index and in its order."""
        texts = [self.text]
        for token in linked_parts(self._texts[self._entry]):
            path = locate(token)
            if path and path not in self._texts:
                texts.append(self._expand([self._entry, path]).text)
        *earlier, last = texts
        self.text = "\n\n".join([*(text.rstrip() for text in earlier if text.strip()), last])

    def _expand(self, stack: list[str]) -> _Expanded:
        """Expands the last file of the stack, which the others include in turn."""
        key = (stack[-1], len(stack))
        known = self._expanded.get(key)
        if known and known.named.intersection(stack) == known.left_as_typed:
            self._spend(known.size)
            return known
        self._expanded[key] = self._expand_afresh(stack)
        return self._expanded[key]

    def _expand_afresh(self, stack: list[str]) -> _Expanded:
        path, room = stack[-1], self._room
        if path not in self._texts:
            self._texts[path] = self._read(path)
            self._pieces[path] = self._split(path)
        self._spend(len(self._texts[path].encode()))
        texts = []
        named: set[str] = set()
        for piece in self._pieces[path]:
            if isinstance(piece, str):
                texts.append(piece)
            elif piece.path in stack:
                texts.append(piece.typed)
                named.add(piece.path)
            elif len(stack) > MAX_DEPTH:
                raise _too_deep([*stack, piece.path])
            else:
                inner = self._expand([*stack, piece.path])
                texts.append(inner.text.rstrip("\n"))
                named.update(inner.named, [piece.path])
        return _Expanded("".join(texts), room - self._room, frozenset(named), frozenset(named.intersection(stack)))

    def _spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise _too_large(self._entry)

    def _split(self, path: str) -> list[str | _Token]:
        """Cuts a file's text at each token that names a part and stands outside code."""
        text = self._texts[path]
        if "@" not in text or {*map(self._locate, re.findall(_TOKEN, text))} <= {None, path}:
            return [text]
        pieces: list[str | _Token] = []
        taken = 0
        for offset, found in _tokens_outside_code(text, set(self._fenced_lines(path, text))):
            if part := self._locate(found[2]):
                pieces += [text[taken : offset + found.start()], _Token(found[0], part)]
                taken = offset + found.end()
        return [*pieces, text[taken:]]


def _tokens_outside_code(text: str, fenced: set[int]) -> Iterator[tuple[int, re.Match[str]]]:
    """Yields each token as it was found in its line, with the offset of that line."""
    offset = 0
    for position, line in enumerate(text.split("\n")):
        if "@" in line and position not in fenced:
            for found in re.finditer(f"{_CODE_SPAN}|{_TOKEN}", line):
                if found[2]:
                    yield offset, found
        offset += len(line) + 1


def _too_deep(stack: list[str]) -> PlannerError:
    message = f"Includes go more than {MAX_DEPTH} deep: {' -> '.join(stack)}."
    return PlannerError("includes-too-deep", message, f"Include {stack[-1]} from {stack[0]} itself.")


def _too_large(entry: str) -> PlannerError:
    message = f"{entry}, with its includes, is over the limit of 16 MB."
    return PlannerError("prd-too-large", message, "Move data and images out of the PRD, and link to them.")


def linked_parts(text: str) -> list[str]:
    """Returns the Markdown files that lines of the text open with a link to, as an index's do."""
    if "](" not in text:
        return []
    return list(dict.fromkeys(unquote(target) for target in re.findall(_INDEX_ENTRY, text)))
