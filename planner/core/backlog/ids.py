"""Item ids as people type them."""

import re
from typing import NamedTuple

LETTERS = "PMTS"
SUBTASK = 3  # the lowest level


class ItemRef(NamedTuple):
    """An item as people type it and planner prints it: `P1.M2`, `003/P1.M2` or `003/bugfix/001/P1.M2`."""

    id: str
    session: str | None = None  # None for the current session

    @classmethod
    def parse(cls, typed: str) -> "ItemRef":
        session, _, item_id = typed.strip().replace("\\", "/").rpartition("/")
        return cls(item_id, session or None)

    def __str__(self) -> str:
        return f"{self.session}/{self.id}" if self.session else self.id

    @property
    def level(self) -> int:
        """0 for a phase, down to 3 for a subtask."""
        return self.id.count(".")

    @property
    def is_subtask(self) -> bool:
        return self.level == SUBTASK

    def contains(self, other: "ItemRef") -> bool:
        """Whether `other` is this item, or lies under it."""
        return self.session == other.session and f"{other.id}.".startswith(f"{self.id}.")


def canonical_id(typed: str) -> str:
    """`P1.M2.T3.S4` for `p1m2t3s4` or `1.2.3.4`. Anything else comes back as typed."""
    numbers = re.findall(r"[0-9]{1,9}", typed)
    if not 0 < len(numbers) <= len(LETTERS):
        return typed
    shape = re.sub(r"[0-9]{1,9}", "#", typed.strip().upper())
    is_dotted = shape == ".".join("#" * len(numbers))
    is_lettered = re.sub(r"[._ -]", "", shape) == "".join(f"{letter}#" for letter in LETTERS[: len(numbers)])
    if not is_dotted and not is_lettered:
        return typed
    return ".".join(f"{letter}{int(number)}" for letter, number in zip(LETTERS, numbers, strict=False))


def child_id(parent_id: str | None, level: int, number: int) -> str:
    own = f"{LETTERS[level]}{number}"
    return f"{parent_id}.{own}" if parent_id else own


def own_number(item_id: str) -> int:
    """The 3 of `P1.M2.T3`."""
    numbers = re.findall(r"[0-9]{1,9}", item_id)
    return int(numbers[-1]) if numbers else 0
