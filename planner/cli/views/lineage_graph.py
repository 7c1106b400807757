"""The lanes that draw a lineage, oldest first."""

from collections.abc import Iterator

from planner.core.lineage import Lineage


def lanes(parents: dict[str, list[str]]) -> Iterator[tuple[str, str | None, str]]:
    """Draw the graph. Each row has its drawing, its session if any, and the drawing for the text beneath it."""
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
        beneath = list(awaited)
        for lane in leaving[1:]:  # these begin only at the junction below
            beneath[lane] = None
        yield row, name, _straight(beneath)
        if len(leaving) > 1:
            yield _junction(awaited, leaving, "╮"), None, ""


def _free_lane(awaited: list[str | None], first: int = 0) -> int:
    if None not in awaited[first:]:
        awaited.append(None)
    return awaited.index(None, first)


def _straight(awaited: list[str | None], node: int | None = None) -> str:
    marks = ["│" if target else " " for target in awaited]
    if node is not None:
        marks[node] = "●"
    return " ".join(marks).rstrip().ljust(1)


def _junction(awaited: list[str | None], joined: list[int], corner: str) -> str:
    cells = []
    for lane, target in enumerate(awaited):
        filler = "─" if joined[0] <= lane < joined[-1] else " "
        if lane == joined[0]:
            mark = "├"
        elif lane in joined:
            mark = corner
        elif target:
            mark = "│"
        else:
            mark = filler
        cells.append(mark + filler)
    return "".join(cells).rstrip()
