"""What was worked out for one revision of a PRD, kept for the next."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

T = TypeVar("T")
Memo = dict[Hashable, Any]


def remembered(memo: Memo, key: Hashable, work_out: Callable[[], T]) -> T:
    """Returns what was worked out for `key`, which must hold everything that the result depends on."""
    try:
        return cast(T, memo[key])
    except KeyError:
        result = memo[key] = work_out()
        return result
