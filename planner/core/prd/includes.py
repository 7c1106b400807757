"""`@part.md` includes."""

import re
from collections.abc import Callable

from planner.errors import PlannerError

MAX_DEPTH = 10
MAX_PRD_BYTES = 16 * 2**20

_TOKEN = r"@(?<![\w.~/-]@)([\w.~/-]+\.(?i:md|markdown))(?![\w/-]|\.\w)"
_CODE_SPAN = r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)"
_FENCE = r"[ \t>]*(?:(?:[-*+]|[0-9]+[.)])[ \t]+)?(`{3,}(?!.*`)|~{3,})(.*)"

Locate = Callable[[str], str | None]


class Expansion:
    """A PRD with its includes expanded. `locate` gives the file that a token names, if planner may take it."""

    def __init__(self, entry: str, locate: Locate, read: Callable[[str], str]) -> None:
        self._locate, self._read = locate, read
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
        if "@" not in text or not re.search(_TOKEN, text):
            return text
        lines = text.split("\n")
        fence = ""
        for position, line in enumerate(lines):
            if ("```" in line or "~~~" in line) and (mark := re.match(_FENCE, line)):
                closes = mark[1].startswith(fence) and not mark[2].strip()
                fence = mark[1] if not fence else "" if closes else fence
            elif not fence and "@" in line:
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
