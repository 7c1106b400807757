"""The lineage and the dependencies as graphs. Each is a list with its edges in the margin, which suits any width."""

from dataclasses import dataclass, field
from math import sqrt

from planner.core.backlog.progress import Progress
from planner.services.load.plan import LoadedSession
from planner.services.results.lineage import view_session
from planner.web.board import Board, Card

ROW = 52  # pixels; report.css gives a row the same height
_LANE = 20
_ARCS = 72


@dataclass
class Edge:
    path: str
    kind: str
    start: int  # rows
    end: int


@dataclass(eq=False)
class LineageNode:
    """A session or a bugfix."""

    label: str
    name: str
    progress: Progress | None
    problem: str | None
    parents: list["LineageNode"]
    is_bugfix: bool = False
    is_shown: bool = False
    date: str = ""
    changes: dict[str, int] = field(default_factory=dict)
    lane: int = 0
    key: str = ""

    @property
    def x(self) -> int:
        return self.lane * _LANE + _LANE // 2


@dataclass
class LineageGraph:
    stops: list[LineageNode]  # newest first
    edges: list[Edge]
    width: int
    row: int = ROW


@dataclass
class DependencyGraph:
    cards: list[Card]
    edges: list[Edge]
    width: int = _ARCS + _LANE // 2
    x: int = _ARCS
    row: int = ROW


def lineage_graph(loaded: LoadedSession, warnings: list[str]) -> LineageGraph:
    plan = loaded.plan
    stops: dict[str, LineageNode] = {}
    for view in (view_session(plan, session) for session in plan.sessions.values()):
        session = plan.sessions[view.id]
        parents = [stops[parent] for parent in view.parents]
        stop = stops[view.id] = LineageNode(session.label(plan.names), view.id, view.progress, view.problem, parents)
        stop.date, stop.changes = str(view.created or "")[:10], view.changes
        for inner, bugfix in zip(session.bugfixes, view.bugfixes, strict=True):
            stops[inner.key] = LineageNode(
                bugfix.label, bugfix.id, bugfix.progress, bugfix.problem, [stop], is_bugfix=True
            )
    for key, stop in stops.items():
        stop.key = key
    stops[loaded.session.key].is_shown = True
    warnings += [stop.problem for stop in stops.values() if stop.problem]
    _assign_lanes(list(stops.values()))
    rows = {stop: row for row, stop in enumerate(reversed(stops.values()))}
    edges = [_descent(parent, stop, rows) for stop in rows for parent in stop.parents]
    return LineageGraph(list(rows), edges, max(stop.x for stop in rows) + _LANE // 2)


def _assign_lanes(stops: list[LineageNode]) -> None:
    """A session goes on in its first parent's lane, unless a sibling has. `stops` are oldest first."""
    order = {stop: position for position, stop in enumerate(stops)}
    last_child = {parent: order[stop] for stop in stops for parent in stop.parents}
    tips: list[LineageNode] = []
    for stop in stops:
        first = stop.parents[0] if stop.parents else None
        leaves = order[first or stop]
        free = [lane for lane, tip in enumerate(tips) if last_child.get(tip, order[tip]) <= leaves and tip is not first]
        if stop.is_bugfix:
            of_siblings = [lane for lane, tip in enumerate(tips) if tip.is_bugfix and tip.parents == stop.parents]
            free = of_siblings or free
        elif first in tips:
            free = [tips.index(first)]
        stop.lane = free[0] if free else len(tips)
        tips[stop.lane : stop.lane + 1] = [stop]


def _descent(parent: LineageNode, child: LineageNode, rows: dict[LineageNode, int]) -> Edge:
    """A branch leaves its parent's lane at once, and a merge joins its child's at the last moment."""
    low, high = _middle(rows[parent]), _middle(rows[child])
    bend = low if parent is child.parents[0] else high + ROW
    halfway = bend - ROW // 2
    path = f"M{parent.x} {low}V{bend}C{parent.x} {halfway} {child.x} {halfway} {child.x} {bend - ROW}V{high}"
    return Edge(path, "bugfix" if child.is_bugfix else "delta", rows[parent], rows[child])


def dependency_graph(board: Board) -> DependencyGraph:
    """Only the items that need another or are needed, in the order of the plan."""
    needed = {other for card in board.cards.values() for other in card.needs}
    cards = [card for card in board.cards.values() if card.needs or card in needed]
    rows = {card: row for row, card in enumerate(cards)}
    edges = [_arc(rows[other], rows[card], _kind_of_need(card, other)) for card in cards for other in card.needs]
    return DependencyGraph(cards, edges)


def _kind_of_need(card: Card, needed: Card) -> str:
    if card.is_open and needed.is_open:
        return "waiting"
    return "met"


def _arc(start: int, end: int, kind: str) -> Edge:
    reach = round(_ARCS - min(22 * sqrt(abs(end - start)), _ARCS * 1.25))
    origin, target = _middle(start), _middle(end)
    return Edge(f"M{_ARCS} {origin}C{reach} {origin} {reach} {target} {_ARCS} {target}", kind, start, end)


def _middle(row: int) -> int:
    return row * ROW + ROW // 2
