"""Sessions as a graph."""

import re
from collections.abc import Iterable
from itertools import pairwise

from planner.errors import PlannerError

SESSION_NAME = re.compile(r"([0-9]{3,})_([0-9a-f]{12})")
_SESSION_LIKE = re.compile(r"[0-9]+_[^/\\]*")


def is_session_like(name: str) -> bool:
    return bool(_SESSION_LIKE.fullmatch(name))


def sequence_of(name: str) -> int:
    return int(name.partition("_")[0])


def hash_of(name: str) -> str:
    return name.partition("_")[2]


def session_name(sequence: int, prd_hash: str) -> str:
    return f"{sequence:03}_{prd_hash}"


def in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (sequence_of(name), name))


def matching(names: list[str], typed: str) -> list[str]:
    """The sessions that `2`, `002`, `002_1e73` or `plan/002_1e734971e481` could mean."""
    last = typed.strip().replace("\\", "/").rstrip("/").rpartition("/")[2]
    if re.fullmatch(r"[0-9]{1,9}", last):
        return [name for name in names if sequence_of(name) == int(last)]
    if "_" not in last:
        return []
    return [name for name in names if name.startswith(last)]


def pick(names: list[str], typed: str) -> str:
    """The one session that `typed` means. None, or several, is an error."""
    found = matching(names, typed)
    if len(found) == 1:
        return found[0]
    if found:
        raise PlannerError("ambiguous-session", f"'{typed}' could be {' or '.join(found)}.", "Give the folder's name.")
    raise PlannerError("unknown-session", f"There is no session '{typed}'.", "`planner lineage` lists the sessions.")


def label(names: list[str], name: str) -> str:
    """The shortest way to name a session: its number, unless another shares it."""
    number = name.partition("_")[0]
    return number if len(matching(names, number)) == 1 else name


class Lineage:
    """Each session's parents. One that names none follows the session before it, if there is exactly one."""

    def __init__(self, declared: dict[str, list[str] | None]) -> None:
        """`declared` gives the parents that each session names, or None if it says nothing."""
        self.names = in_order(declared)
        self.parents: dict[str, list[str]] = {}
        self.broken: dict[str, list[str]] = {}
        previous: list[str] = []
        peers: list[str] = []
        for name in self.names:
            if peers and sequence_of(peers[0]) != sequence_of(name):
                previous, peers = peers, []
            peers.append(name)
            self.parents[name] = self._resolve(name, declared, previous)

    def _resolve(self, name: str, declared: dict[str, list[str] | None], previous: list[str]) -> list[str]:
        named = declared[name]
        parents = []
        for typed in named or ():
            found = [typed] if typed in declared else matching(self.names, typed)
            # A parent is always older, which also rules out loops.
            if len(found) == 1 and sequence_of(found[0]) < sequence_of(name):
                parents += found
            else:
                self.broken.setdefault(name, []).append(typed)
        if parents or named == []:
            return parents
        return previous if len(previous) == 1 else []

    @property
    def heads(self) -> list[str]:
        """The sessions with no child. More than one is a fork."""
        have_children = {parent for parents in self.parents.values() for parent in parents}
        return [name for name in self.names if name not in have_children]

    def ancestors(self, name: str) -> list[str]:
        """The sessions that one descends from, oldest first."""
        found: set[str] = set()
        pending = list(self.parents[name])
        while pending:
            parent = pending.pop()
            if parent not in found:
                found.add(parent)
                pending += self.parents[parent]
        return in_order(found)

    def gaps(self) -> list[tuple[int, int]]:
        """The first and last number of each run that no session has."""
        numbers = [0, *map(sequence_of, self.names)]
        return [(low + 1, high - 1) for low, high in pairwise(numbers) if high - low > 1]


def fork_error(heads: list[str]) -> PlannerError:
    return PlannerError(
        "fork",
        f"The plan has forked: {' and '.join(heads)} each have no later session.",
        "Run `planner reconcile` to join them, or `planner restore` if a session was deleted. --session "
        "NAME reads either.",
    )
