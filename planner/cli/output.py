"""Text that is safe to print, and errors."""

import io
import json
import re
import sys

from planner.cli.hints import pointed
from planner.errors import PlannerError

_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"


def prepare_streams() -> None:
    """Give a pipe UTF-8 on every system, and a terminal a stand-in for a character that it lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def harmless(text: str) -> str:
    """Show control characters as escapes, so that they do nothing."""
    return re.sub(_CONTROL, lambda found: found[0].encode("unicode_escape").decode(), text)


def print_warnings(warnings: list[str]) -> None:
    """Warn on stderr, for a command that git starts: the commit guard's hook shows nothing else unless it fails."""
    for warning in warnings:
        print(harmless(f"planner: warning: {warning}"), file=sys.stderr)


def print_error(error: PlannerError, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"error": error.as_json()}))
    else:
        print(harmless(f"error: {error.message}\nhint: {pointed(error.hint)}"), file=sys.stderr)
