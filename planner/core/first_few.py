"""Naming the first few of many things in a sentence."""

from collections.abc import Sequence


def listing(names: Sequence[str], limit: int = 60) -> str:
    """Join the first names with commas, and count the rest."""
    text = ", ".join(names[:limit])
    if len(names) > limit:
        text += f" and {len(names) - limit} more"
    return text
