"""What each host prints, read for what an attempt cost and whether the host itself failed.

A limit or a failed login is read only from a failed run's own error, and never from what the agent wrote.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from planner.core.fields import Json
from planner.core.journal.records import MAX_TOKENS
from planner.runner.processes import TIMED_OUT
from planner.store.disk import tail_of

_NOT_THE_WORK = re.compile(
    r"\b(?:40[13]|429|5[0-9][0-9])\b|(?:usage|rate|your)[ _-]limit|quota|credit|unauthori[sz]ed|log(?:ged)? ?in|"
    r"api key|authenticat|overloaded|disconnected|connection",
    re.I,
)
_GEMINI_EXITS = {
    41: "it has no login or key",
    55: "it does not trust this folder. Trust it in Gemini CLI, or set GEMINI_CLI_TRUST_WORKSPACE=true",
    144: "the service refused its key or request",
    145: "the service refused its login",
    173: "it has reached a rate limit",
}
_LONGEST_LINE = 2**24


class Reply(NamedTuple):
    answer: str = ""
    tokens: int | None = None
    cost: float | None = None
    trouble: str | None = None  # why the host cannot work just now, which is no fault of the subtask's
    cut_short: str | None = None  # why its turn ended early
    denied: tuple[str, ...] = ()  # the tools that it was refused


def read_plain(exit: int, output: Path, errors: Path, longest: int) -> Reply:
    if exit in (126, 127) and not output.stat().st_size:
        return Reply(trouble=f"the shell could not start it: {tail_of(errors, 300)}")
    return Reply(answer=tail_of(output, longest))


def read_claude(exit: int, output: Path, errors: Path) -> Reply:
    result: Json = {}
    last: Json = {}
    for last in _events(output):
        result = last if "is_error" in last or last.get("type") == "result" else result
    if last.get("subtype") == "api_retry":
        return Reply(trouble=f"{last.get('error') or 'the service does not answer'}".replace("_", " "))
    if not last:
        return _without_output(exit, errors)
    usage = _table(result.get("usage"))
    reply = Reply(
        answer=str(result.get("result") or ""),
        tokens=_sum(usage, "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
        cost=_number(result.get("total_cost_usd")),
        denied=tuple(
            dict.fromkeys(str(_table(own).get("tool_name")) for own in result.get("permission_denials") or ())
        ),
    )
    if not result.get("is_error"):
        return reply
    if result.get("terminal_reason") == "api_error" or result.get("api_error_status"):
        return reply._replace(trouble=f"{reply.answer} (status {result.get('api_error_status') or 'unknown'})".strip())
    subtype = str(result.get("subtype"))
    return reply._replace(cut_short=subtype.replace("_", " ")) if "max" in subtype else _failed(reply, reply.answer)


def is_claude_logged_out(output: Path) -> bool:
    """It would try again for three minutes."""
    last = tail_of(output, 600).rpartition("\n")[2]
    return bool(re.match(r'{"type": ?"system", ?"subtype": ?"api_retry".*"authentication_failed"', last))


def read_codex(exit: int, output: Path, errors: Path) -> Reply:
    reply, failure = None, None
    for event in _events(output):
        reply, item = reply or Reply(), _table(event.get("item"))
        if event.get("type") == "item.completed" and item.get("type") == "agent_message":
            reply = reply._replace(answer=str(item.get("text") or ""))
        elif event.get("type") == "turn.completed":
            reply = reply._replace(tokens=_sum(_table(event.get("usage")), "input_tokens", "output_tokens"))
        elif event.get("type") == "turn.failed":
            failure = str(_table(event.get("error")).get("message"))
    if reply is None:
        return _without_output(exit, errors)
    return _failed(reply, failure) if failure and exit else reply


def read_gemini(exit: int, output: Path, errors: Path) -> Reply:
    result = _last_object(output)
    models = _table(_table(result.get("stats")).get("models")).values()
    counts = [_sum(_table(_table(model).get("tokens")), "total") or 0 for model in models]
    reply = Reply(answer=str(result.get("response") or ""), tokens=sum(counts) if counts else None)
    if exit <= 0 or exit == TIMED_OUT:
        return reply
    said = str(_table((_last_object(errors) or result).get("error")).get("message") or "")
    if exit in _GEMINI_EXITS:
        return reply._replace(trouble=f"{_GEMINI_EXITS[exit]}. {said[:300]}".strip())
    return _failed(reply, said) if said else _without_output(exit, errors)


def read_cursor(exit: int, output: Path, errors: Path) -> Reply:
    result = _last_object(output)
    if not result:
        return _without_output(exit, errors)
    return Reply(str(result.get("result") or ""), _sum(_table(result.get("usage")), "inputTokens", "outputTokens"))


def _failed(reply: Reply, error: str) -> Reply:
    return reply._replace(trouble=error[:400]) if _NOT_THE_WORK.search(error) else reply._replace(cut_short=error[:400])


def _without_output(exit: int, errors: Path) -> Reply:
    """A host that fails before it says anything never began the work."""
    if exit <= 0 or exit == TIMED_OUT:
        return Reply()
    return Reply(trouble=f"it exited with {exit}: {tail_of(errors, 400)}")


def _events(path: Path) -> Iterator[Json]:
    with open(path, "rb") as file:
        lines = iter(lambda: file.readline(_LONGEST_LINE), b"")
        if file.readline().strip() == b"{":
            yield _last_object(path)
            return
        file.seek(0)
        for line in lines:
            with suppress(ValueError, RecursionError):
                if event := _table(json.loads(line)):
                    yield event


def _last_object(path: Path) -> Json:
    """It may span lines, and follow other text."""
    text = f"\n{tail_of(path, _LONGEST_LINE)}"
    with suppress(ValueError, RecursionError):
        return _table(json.JSONDecoder().raw_decode(text[text.rindex("\n{") + 1 :])[0])
    return {}


def _table(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _number(value: Any) -> float | None:
    return value if type(value) in (int, float) and 0 <= value < MAX_TOKENS / 10 else None


def _sum(table: Json, *keys: str) -> int | None:
    return int(sum(_number(table.get(key)) or 0 for key in keys)) if table else None
