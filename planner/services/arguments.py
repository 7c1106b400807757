"""Arguments as callers of the Python API give them."""

import os
from collections.abc import Iterable


def as_list(values: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None) -> list[str]:
    """Make a list of an argument. A text or a path is one value, not a sequence of characters."""
    if isinstance(values, (str, os.PathLike)):
        return [os.fspath(values)]
    return [os.fspath(value) for value in values or ()]
