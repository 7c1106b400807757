"""How much is done."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.backlog.tree import Item


@dataclass
class Progress:
    """Counts of subtasks. Obsolete ones appear only in `statuses`."""

    complete: int
    total: int
    points_complete: float
    points_total: float
    statuses: dict[str, int]


def measure(subtasks: Iterable[Item]) -> Progress:
    counts: Counter[str] = Counter()
    points: dict[str, float] = {}
    for item in subtasks:
        status = item.status
        counts[status] += 1
        points[status] = points.get(status, 0) + item.points
    points.pop(OBSOLETE, None)
    total = counts.total() - counts[OBSOLETE]
    return Progress(counts[COMPLETE], total, points.get(COMPLETE, 0), sum(points.values()), dict(counts))
