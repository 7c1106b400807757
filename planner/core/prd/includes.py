"""`@part.md` includes."""

import re
from collections.abc import Callable

from planner.errors import PlannerError

MAX_DEPTH = 10
MAX_PRD_BYTES = 16 * 2**20

_TOKEN = r"@(?<![\w.~/-]@)([\w.~/-]+\.(?i:md|markdown))(?![\w/-]|\.\w)"
_CODE_SPAN = r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)"

Locate = Callable[[str], str | None]


class Expansion:
    """A PRD with its includes expanded. `locate` gives the file that a token names, if planner may take it."""

    def __init__(
        self, entry: str, locate: Locate, read: Callable[[str], str], fenced_lines: Callable[[str, str], list[int]]
    ) -> None:
        self._locate, self._read, self._fenced_lines = locate, read, fenced_lines
        self._room = MAX_PRD_BYTES
        self._texts: dict[str, str] = {}
        self.text = self._expand([entry])
        self.parts = [path for path in self._texts if path != entry]

    def _expand(self, stack: list[str]) -> str:
        if stack[-1] not in self._texts:
            self._texts[stack[-1]] = self._read(stack[-1])
        text = self._texts[stack[-1]]
        self._room -= len(text.encode())
        if self._room < 0:
            raise too_large(stack[0])
        if "@" not in text or not any(map(self._locate, re.findall(_TOKEN, text))):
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
