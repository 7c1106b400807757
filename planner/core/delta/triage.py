"""A person's word on which changes of a delta make work."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from planner.errors import UsageError

SKIPPED, FORCED = "skipped", "forced"
Numbers = str | int | Iterable[int | str]


class Triage(NamedTuple):
    """The changes to skip and those to force. They are numbered from 1, as `diff` lists them."""

    skip: frozenset[int] = frozenset()
    work: frozenset[int] = frozenset()
    skips_all: bool = False

    def decisions(self, count: int) -> list[str | None]:
        if beyond := sorted(number for number in self.skip | self.work if not 1 <= number <= count):
            message = f"There is no change {beyond[0]}: the PRD has {count} {'change' if count == 1 else 'changes'}."
            raise UsageError(message, "`planner diff` numbers them.")
        return [self._decision(number) for number in range(1, count + 1)]

    def _decision(self, number: int) -> str | None:
        if number in self.work:
            return FORCED
        if self.skips_all or number in self.skip:
            return SKIPPED
        return None


NO_TRIAGE = Triage()


def read_triage(skip: Numbers, work: Numbers) -> Triage:
    skipped, forced = _entries(skip), _entries(work)
    triage = Triage(_numbers([entry for entry in skipped if entry != "all"]), _numbers(forced), "all" in skipped)
    if both := sorted(triage.skip & triage.work):
        raise UsageError(f"Change {both[0]} is given to both --skip and --work.", "Give it to one of them.")
    return triage


def _entries(given: Numbers) -> list[str]:
    parts = [given] if isinstance(given, str | int) else given
    return " ".join(map(str, parts)).lower().replace(",", " ").split()


def _numbers(entries: list[str]) -> frozenset[int]:
    for entry in entries:
        if not re.fullmatch(r"[0-9]{1,9}", entry):
            raise UsageError(
                f"'{entry}' is not the number of a change.", "Give numbers from `planner diff`, as in 1,3."
            )
    return frozenset(map(int, entries))
