"""Matching paths as .gitignore and find do."""

import re
from fnmatch import fnmatchcase

from planner.core.guard.actions import UNKNOWN, unescaped


def matches(pattern: str, path: str, *, is_folder: bool = False) -> bool:
    """Whether a .gitignore pattern takes in this path, or a folder above it."""
    anchored = "/" in pattern.rstrip("/")
    pieces = re.split(r"(\*\*/|/\*\*|\*|\?|\[[^\]/]+\])", pattern.strip("/"))
    wildcards = {"**/": "(?:.*/)?", "/**": "/.+", "*": "[^/]*", "?": "[^/]"}
    body = "".join(
        wildcards.get(piece, f"[{re.escape(piece[1:-1]).replace(chr(92) + '-', '-')}]") if at % 2 else re.escape(piece)
        for at, piece in enumerate(pieces)
    )
    ending = "/.+" if pattern.endswith("/") and not is_folder else "(?:/.+)?"
    return bool(re.fullmatch(("" if anchored else "(?:.*/)?") + body + ending, path))


def ignored_by(text: str, paths: list[str]) -> list[str]:
    """The paths that these lines of a .gitignore would hide. The last line that matches decides."""
    lines = [
        line.strip() for line in text.split("\n") if line.strip() and not line.startswith("#") and UNKNOWN not in line
    ]
    verdicts = ((path, [line for line in lines if matches(line.removeprefix("!"), path)]) for path in paths)
    return [path for path, matching in verdicts if matching and not matching[-1].startswith("!")]


def find_selects(filters: tuple[tuple[str, str], ...], printed: str, depth: int, *, is_folder: bool) -> bool:
    """Whether `find` could select a path. A test that is not understood is taken to pass."""
    passed = []
    for test, value in filters:
        name, pattern = test.lstrip("!"), unescaped(value)
        if name in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            subject = printed if "name" not in name or name == "-wholename" else printed.rpartition("/")[2]
            passed.append(
                (fnmatchcase(subject.lower(), pattern.lower()) if name[1] == "i" else fnmatchcase(subject, pattern))
                != (test != name)
            )
        elif (
            (name == "-type" and (value == ("d" if is_folder else "f")) == (test != name))
            or (name == "-maxdepth" and value.isdigit() and depth > int(value))
            or (name == "-mindepth" and value.isdigit() and depth < int(value))
            or test == "-empty"
        ):
            return False
    return any(passed) if passed and any(test in ("-o", "-or") for test, _ in filters) else all(passed)
