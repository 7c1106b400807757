"""The rule for two different statuses of one item."""

from planner.core.backlog.status import read_status

# Finished work is never lost. Work that was dropped stays dropped, unless somebody finished it.
PRECEDENCE = ("Planned", "Researching", "Ready", "Implementing", "Failed", "Obsolete", "Complete")


def further(one: str, other: str) -> str:
    """An unknown status was typed on purpose, so it outranks only Planned."""

    def rank(status: str) -> tuple[float, str]:
        known = read_status(status)
        return PRECEDENCE.index(known) if known in PRECEDENCE else 0.5, status

    return max(one, other, key=rank)
