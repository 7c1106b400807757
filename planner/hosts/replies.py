"""What a turn printed, the reply that is read from it, and the reading that hosts share.

A limit or a failed login is read only from a failed run's own error, and never from what the agent wrote.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from planner.core.fields import Json
from planner.hosts.settings import table_in
from planner.store.disk import tail_of

_NOT_THE_WORK = (
    r"(?i)\b(?:40[13]|429|5[0-9][0-9])\b|(?:usage|rate|your)[ _-]limit|quota|credit|unauthori[sz]ed|log(?:ged)? ?in|"
    r"api key|authenticat|overloaded|disconnected|connection"
)
_LONGEST_LINE = 2**24


class Output(NamedTuple):
    exit: int
    has_failed: bool  # it exited with an error of its own, and not by a signal or the time limit
    stdout: Path
    stderr: Path


class Trouble(NamedTuple):
    """Why a host cannot work just now, which is no fault of the subtask's."""

    reason: str
    is_temporary: bool = False  # a limit or an outage, which waiting may cure
    resets_at: float | None = None  # in Unix seconds, if the host says


class Reply(NamedTuple):
    answer: str = ""
    tokens: int | None = None
    cost: float | None = None
    trouble: Trouble | None = None
    cut_short: str | None = None  # why its turn ended early
    denied: tuple[str, ...] = ()  # the tools that it was refused


def with_error(reply: Reply, error: str) -> Reply:
    """Add a host's error to its reply: as trouble with the host, or else as the reason that the turn ended."""
    if re.search(_NOT_THE_WORK, error):
        return reply._replace(trouble=Trouble(error[:400]))
    return reply._replace(cut_short=error[:400])


def silent_reply(output: Output) -> Reply:
    """The reply of a host that printed nothing. If it failed, it never began the work."""
    if not output.has_failed:
        return Reply()
    return Reply(trouble=Trouble(f"it exited with {output.exit}: {tail_of(output.stderr, 400)}"))


def events_in(path: Path) -> Iterator[Json]:
    """The objects of a file that has one on each line, or one in all."""
    with open(path, "rb") as file:
        lines = iter(lambda: file.readline(_LONGEST_LINE), b"")
        if file.readline().strip() == b"{":
            yield last_object_in(path)
            return
        file.seek(0)
        for line in lines:
            with suppress(ValueError, RecursionError):
                if event := table_in(json.loads(line)):
                    yield event


def last_object_in(path: Path) -> Json:
    """The last object of a file. It may span lines, and follow other text."""
    text = f"\n{tail_of(path, _LONGEST_LINE)}"
    with suppress(ValueError, RecursionError):
        return table_in(json.JSONDecoder().raw_decode(text[text.rindex("\n{") + 1 :])[0])
    return {}


def amount(value: Any) -> float | None:
    """The value, if it is a count or a cost that the journal can hold."""
    from planner.core.journal.records import MAX_TOKENS  # the hook loads a host, and has no use for the journal

    if type(value) in (int, float) and 0 <= value < MAX_TOKENS / 10:
        number: float = value
        return number
    return None


def total(usage: Json, *keys: str) -> int | None:
    if not usage:
        return None
    return int(sum(amount(usage.get(key)) or 0 for key in keys))
