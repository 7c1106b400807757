"""The lanes that draw a lineage, oldest first."""

from collections.abc import Iterator

from planner.core.lineage import Lineage


def lanes(parents: dict[str, list[str]]) -> Iterator[tuple[str, str | None, str]]:
    """For each row: its drawing, its session if it has one, and the drawing for the rows of text beneath it."""
    graph = Lineage(dict(parents))
    children = {name: [child for child in graph.names if name in parents[child]] for name in graph.names}
    awaited: list[str | None] = []  # the session that each lane runs down to
    for name in graph.names:
        arriving = [lane for lane, target in enumerate(awaited) if target == name] or [_free_lane(awaited)]
        if len(arriving) > 1:
            yield _junction(awaited, arriving, "╯"), None, ""
        for lane in arriving:
            awaited[lane] = None
        own = arriving[0]
        row = _straight(awaited, own)
        leaving = []
        for child in children[name]:
            leaving.append(_free_lane(awaited, own))
            awaited[leaving[-1]] = child
        yield row, name, _straight([None if lane in leaving[1:] else target for lane, target in enumerate(awaited)])
        if len(leaving) > 1:
            yield _junction(awaited, leaving, "╮"), None, ""


def _free_lane(awaited: list[str | None], first: int = 0) -> int:
    if None not in awaited[first:]:
        awaited.append(None)
    return awaited.index(None, first)


def _straight(awaited: list[str | None], node: int | None = None) -> str:
    return (
        " ".join("●" if lane == node else "│" if target else " " for lane, target in enumerate(awaited))
        .rstrip()
        .ljust(1)
    )


def _junction(awaited: list[str | None], joined: list[int], corner: str) -> str:
    cells = []
    for lane, target in enumerate(awaited):
        is_between = joined[0] <= lane < joined[-1]
        mark = "├" if lane == joined[0] else corner if lane in joined else "│" if target else "─" if is_between else " "
        cells.append(mark + ("─" if is_between else " "))
    return "".join(cells).rstrip()
