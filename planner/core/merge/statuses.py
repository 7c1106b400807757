"""The rule for two different statuses of one item."""

from planner.core.backlog.status import read_status

# Finished work is never lost. Work that was dropped stays dropped, unless somebody finished it.
PRECEDENCE = ("Planned", "Researching", "Ready", "Implementing", "Failed", "Obsolete", "Complete")


def further(one: str, other: str) -> str:
    return max(one, other, key=_rank)


def _rank(status: str) -> tuple[float, str]:
    """The spelling breaks a tie, so that the order of the sides makes no difference."""
    known = read_status(status)
    if known in PRECEDENCE:
        return PRECEDENCE.index(known), status
    return 0.5, status  # an unknown status was typed on purpose, so it outranks Planned, and only that
