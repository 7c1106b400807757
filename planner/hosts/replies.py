"""What a turn printed, the reply that is read from it, and the reading that hosts share.

A limit or a failed login is read only from a failed run's own error, and never from what the agent wrote.
"""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from planner.core.fields import Json
from planner.hosts.settings import table_in
from planner.store.disk import tail_of

# What an error's words show. They are tried in this order, since a refusal can come as a broken stream,
# and an empty account as a 429.
_OF_THE_TASK = r"content.?filter|flagged|usage polic|context.(?:window|length)|is too long|incomplete response"
_NO_CREDIT = r"credit balance|insufficient.(?:quota|credit|funds|balance)|out of credits|^quota exceeded\. check"
_NO_LOGIN = r"unauthori[sz]ed|unauthenticated|authenticat|api.?key|not logged in|\b(?:log|sign) ?in\b"
_LIMIT = r"(?:usage|rate|hit your[ a-z]*).limit|quota|resource.exhausted|too many requests"
_OUTAGE = (
    r"overloaded|at capacity|high demand|unavailable|fetch failed|disconnected|connection|(?:not|unable to) connect|"
    r"network|timed out|error sending request|\b(?:econn[a-z]+|enotfound|etimedout|eai_again)\b"
)
_DELAY = r"(?:retry|try again|reset) (?:in|after) ((?:[0-9]{1,9}(?:\.[0-9]+)?(?:ms|[hms]))+)\b"
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
_STATUS = r"\bstatus:? ([45][0-9][0-9])\b"
_LOGIN_STATUSES = (401, 402, 403)
_PASSING_STATUSES = (408, 429, *range(500, 600))
_SUBJECT_KEYS = ("command", "file_path", "filePath", "pattern", "path", "dir_path", "url", "query", "description")
_LONGEST_REASON = 400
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
    session: str | None = None  # the host's id for it. None if the host opened none, as when asked for an unknown one
    session_tokens: int = 0  # over all the session's turns. The launcher keeps these two
    session_cost: float = 0


def with_error(reply: Reply, error: str, status: Any = None, *, is_outage: bool = False) -> Reply:
    """Add a host's error to its reply: as trouble with the host, or else as the reason that the turn ended."""
    if trouble := trouble_in(error, status, is_outage=is_outage):
        return reply._replace(trouble=trouble)
    return reply._replace(cut_short=_reason(error))


def trouble_in(error: str, status: Any = None, *, is_outage: bool = False) -> Trouble | None:
    """The trouble that a host's own error shows.

    `status` is its HTTP status, and `is_outage` whether the connection failed, if the host gives those apart.
    """
    words = error.lower()
    status = status or _status_in(words)
    if re.search(_OF_THE_TASK, words):
        return None
    if status in _LOGIN_STATUSES or re.search(_NO_CREDIT, words):
        return Trouble(_reason(error))
    passing = Trouble(_reason(error), is_temporary=True, resets_at=_time_after_delay(words))
    if status in _PASSING_STATUSES or re.search(_LIMIT, words):
        return passing
    if re.search(_NO_LOGIN, words):
        return Trouble(_reason(error))
    if status:
        return None
    if is_outage or re.search(_OUTAGE, words):
        return passing
    return None


def _status_in(words: str) -> int | None:
    named = re.search(_STATUS, words)
    return int(named[1]) if named else None


def trouble_in_retries(error: str, status: Any = None) -> Trouble:
    """The trouble of a turn that was ended while its host was trying a request again."""
    return trouble_in(error, status) or Trouble(_reason(error), is_temporary=True)


def _time_after_delay(words: str) -> float | None:
    """Reads "retry in 34.5s" and "reset after 2h3m4s"."""
    delay = re.search(_DELAY, words)
    if not delay:
        return None
    parts = re.findall(r"([0-9.]+)(ms|[hms])", delay[1])
    return time.time() + sum(float(number) * _SECONDS_IN[unit] for number, unit in parts)


def _reason(error: str) -> str:
    from planner.store.secrets import masked

    return masked(error).strip()[:_LONGEST_REASON] or "it gave no reason"


def tool_call(name: Any, arguments: Any) -> str:
    """A call as a person would read it, such as "Bash: pytest -q"."""
    for key in _SUBJECT_KEYS:
        if subject := text_in(arguments, key):
            return f"{name}: {subject}"
    return str(name or "")


def activity_in(message: Json) -> list[str]:
    """The text and the tool calls of a message whose `content` is a list of blocks."""
    shown = []
    for block in tables_in(message, "content"):
        if block.get("type") == "tool_use":
            shown.append(tool_call(block.get("name"), block.get("input")))
        else:
            shown.append(text_in(block, "text"))
    return shown


def session_in(event: Json, key: str) -> str | None:
    """The session's id, if it is safe to put on a command line."""
    session = text_in(event, key)
    if re.fullmatch(r"\w[\w.-]{0,199}", session, re.ASCII):
        return session
    return None


def text_in(value: Any, *keys: str) -> str:
    """The text under these keys, or nothing if anything else is there."""
    found = table_in(value, *keys[:-1]).get(keys[-1])
    if isinstance(found, str):
        return found
    return ""


def tables_in(value: Any, *keys: str) -> list[Json]:
    """The objects of the list under these keys."""
    found = table_in(value, *keys[:-1]).get(keys[-1])
    if isinstance(found, list):
        return [entry for entry in found if isinstance(entry, dict)]
    return []


def silent_reply(output: Output) -> Reply:
    """The reply of a host that printed nothing. If it failed, it never began the work."""
    if not output.has_failed:
        return Reply()
    said = f"it exited with {output.exit}: {tail_of(output.stderr, 360)}"
    if re.search(_OF_THE_TASK, said.lower()):
        return Reply(cut_short=said)
    return Reply(trouble=trouble_in(said) or Trouble(said))


def events_in(path: Path) -> Iterator[Json]:
    """The objects of a file that has one on each line, or one in all."""
    with open(path, "rb") as file:
        lines = iter(lambda: file.readline(_LONGEST_LINE), b"")
        if file.readline().strip() == b"{":
            yield last_object_in(path)
            return
        file.seek(0)
        for line in lines:
            if event := event_in(line.decode(errors="replace")):
                yield event


def event_in(line: str) -> Json:
    with suppress(ValueError, RecursionError):
        return table_in(json.loads(line))
    return {}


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
