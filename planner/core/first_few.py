"""Naming the first few of many things in a sentence."""

from collections.abc import Sequence


def listing(names: Sequence[str], limit: int = 60) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")
