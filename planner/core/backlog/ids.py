"""Item ids as people type them."""

import re
from typing import NamedTuple

LETTERS = "PMTS"


class Reference(NamedTuple):
    """An id, and the session it names, if any: `003`, or `003/bugfix/001`."""

    session: str | None
    item: str


def parse_reference(typed: str) -> Reference:
    session, _, item = typed.strip().replace("\\", "/").rpartition("/")
    return Reference(session or None, item)


def canonical_id(typed: str) -> str:
    """`P1.M2.T3.S4` for `p1m2t3s4` or `1.2.3.4`. Anything else comes back as typed."""
    numbers = re.findall(r"[0-9]{1,9}", typed)
    shape = re.sub(r"[0-9]{1,9}", "#", typed.strip().upper())
    lettered = "".join(f"{letter}#" for letter in LETTERS[: len(numbers)])
    if not 0 < len(numbers) <= 4 or (
        shape != ".".join("#" * len(numbers)) and re.sub(r"[._ -]", "", shape) != lettered
    ):
        return typed
    return ".".join(f"{letter}{int(number)}" for letter, number in zip(LETTERS, numbers, strict=False))


def child_id(parent_id: str | None, level: int, number: int) -> str:
    own = f"{LETTERS[level]}{number}"
    return f"{parent_id}.{own}" if parent_id else own


def own_number(item_id: str) -> int:
    """The 3 of `P1.M2.T3`."""
    numbers = re.findall(r"[0-9]{1,9}", item_id)
    return int(numbers[-1]) if numbers else 0
