"""`@part.md` includes, and the parts that an index links to."""

import re
from collections.abc import Callable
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


class Expansion:
    """A PRD with its includes expanded. `locate` gives the file that a token names, if planner may take it."""

    def __init__(
        self, entry: str, locate: Locate, read: Callable[[str], str], fenced_lines: Callable[[str, str], list[int]]
    ) -> None:
        self._locate, self._read, self._fenced_lines = locate, read, fenced_lines
        self._entry = entry
        self._room = MAX_PRD_BYTES
        self._texts: dict[str, str] = {}
        self.text = self._expand([entry])

    @property
    def parts(self) -> list[str]:
        return [path for path in self._texts if path != self._entry]

    def append_linked(self, locate: Locate) -> None:
        """Each part comes once, after the index and in its order."""
        for token in linked_parts(self._texts[self._entry]):
            path = locate(token)
            if path and path not in self._texts:
                self.text = f"{self.text.rstrip()}\n\n{self._expand([self._entry, path])}"

    def _expand(self, stack: list[str]) -> str:
        if stack[-1] not in self._texts:
            self._texts[stack[-1]] = self._read(stack[-1])
        text = self._texts[stack[-1]]
        self._room -= len(text.encode())
        if self._room < 0:
            raise too_large(stack[0])
        named = set(map(self._locate, re.findall(_TOKEN, text))) if "@" in text else set()
        if named <= {None, *stack}:
            return text
        lines = text.split("\n")
        fenced = set(self._fenced_lines(stack[-1], text))
        for position, line in enumerate(lines):
            if "@" in line and position not in fenced:
                lines[position] = re.sub(f"{_CODE_SPAN}|{_TOKEN}", lambda token: self._replace(token, stack), line)
        return "\n".join(lines)

    def _replace(self, token: re.Match[str], stack: list[str]) -> str:
        path = token[2] and self._locate(token[2])
        if not path or path in stack:
            return token[0]
        if len(stack) > MAX_DEPTH:
            message = f"Includes go more than {MAX_DEPTH} deep: {' -> '.join([*stack, path])}."
            raise PlannerError("includes-too-deep", message, f"Include {path} from {stack[0]} itself.")
        return self._expand([*stack, path]).rstrip("\n")


def too_large(entry: str) -> PlannerError:
    message = f"{entry}, with its includes, is over the limit of 16 MB."
    return PlannerError("prd-too-large", message, "Move data and images out of the PRD, and link to them.")


def linked_parts(text: str) -> list[str]:
    """The Markdown files that lines of the text open with a link to, as an index's do."""
    return list(dict.fromkeys(unquote(target) for target in re.findall(_INDEX_ENTRY, text))) if "](" in text else []
