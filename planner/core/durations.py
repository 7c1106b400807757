"""Time limits as people type them."""

import re

from planner.errors import UsageError

_SECONDS = {"s": 1, "m": 60, "h": 3600}


def parse_seconds(typed: str | float) -> float:
    """Read a time limit such as `90s`, `30m` or `1h30m`. A bare number is seconds."""
    text = str(typed).strip().lower()
    parts = re.findall(r"([0-9]{1,9}(?:\.[0-9]+)?) ?(s(?:ec)?|m(?:in)?|h|$) ?", text)
    seconds = sum(float(number) * _SECONDS[unit[:1] or "s"] for number, unit in parts)
    understood = "".join(number + unit for number, unit in parts)
    if not seconds or understood != text.replace(" ", ""):
        raise UsageError(f"'{typed}' is not a time limit.", "Give one such as 90s, 30m or 2h.")
    return seconds
