"""Which of two changes wins. The merge driver, `reconcile` and `restore` all decide by these rules.

Both sides began with `base`. For `reconcile`, `theirs` is the other session's value, and for `restore` it is that of
the record which is made again. Those two keep ours where neither side wins, since the history still has the other.
The merge driver reports a conflict.
"""

from enum import Enum, auto

from planner.core.backlog.status import read_status
from planner.core.fields import Json

# Finished work is never lost. Work that was dropped stays dropped, unless somebody finished it.
PRECEDENCE = ("Planned", "Researching", "Ready", "Implementing", "Failed", "Obsolete", "Complete")
_UNKNOWN_RANK = 0.5  # an unknown status was typed on purpose, so it outranks Planned, and only that


class Winner(Enum):
    OURS = auto()
    THEIRS = auto()
    NEITHER = auto()


def winner(field: str, *, base: object, ours: object, theirs: object) -> Winner:
    """A side that changed the field wins over one that left it alone. If both changed a status, the further wins."""
    if ours == theirs or theirs == base:
        return Winner.OURS
    if ours == base:
        return Winner.THEIRS
    if field != "status":
        return Winner.NEITHER
    if isinstance(ours, str) and isinstance(theirs, str):
        return Winner.THEIRS if _rank(theirs) > _rank(ours) else Winner.OURS
    return Winner.NEITHER


def _rank(status: str) -> tuple[float, str]:
    """The spelling breaks a tie, so that the order of the sides makes no difference."""
    known = read_status(status)
    if known in PRECEDENCE:
        return PRECEDENCE.index(known), status
    return _UNKNOWN_RANK, status


def outlives_removal(*, removed: Json, kept: Json) -> bool:
    """An item that one side took out stays if the other side has worked on it since."""
    return kept != removed


def merged_names(*, base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """Joins two lists that are peers, as in a merge: what either side added is in, and what either dropped is out."""
    kept = [name for name in base if name in ours and name in theirs]
    added = {*ours, *theirs}.difference(base)
    return kept + sorted(added)


def edited_names(*, ours: list[str], dropped: list[str], theirs: list[str]) -> list[str]:
    """Brings their edit into our list: what they dropped goes, and all that they have comes after the rest."""
    kept = [name for name in ours if name not in dropped]
    return list(dict.fromkeys(kept + theirs))
