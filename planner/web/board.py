"""The work that the board and the tree show: a session's backlog, and the bugfixes that go with it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from planner.core.backlog.dependencies import Dependencies
from planner.core.backlog.progress import Progress, measure
from planner.core.backlog.status import CLOSED, COMPLETE, IMPLEMENTING, PLANNED, STATUSES
from planner.core.backlog.tree import Item
from planner.core.protection import TASKS
from planner.errors import SessionFileError
from planner.services.load.plan import LoadedSession

_ALWAYS_SHOWN = (PLANNED, IMPLEMENTING, COMPLETE)


@dataclass(eq=False)
class Card:
    """An item of any level."""

    id: str
    title: str
    status: str
    text: str
    points: float
    phase: str
    progress: Progress | None  # None for a subtask
    children: list["Card"]
    is_blocked: bool
    groups: list[str] = field(default_factory=list)  # the values of the filter “Only” that show it
    needs: list["Card"] = field(default_factory=list, repr=False)  # its own dependencies, without its parents'

    @property
    def is_open(self) -> bool:
        return self.status not in CLOSED

    @property
    def face(self) -> tuple[object, ...]:
        """All that a subtask's card or row shows."""
        return self.title, self.status, self.points, self.phase, self.is_blocked, self.groups


class Board:
    def __init__(self, loaded: LoadedSession, warnings: list[str]) -> None:
        self.cards: dict[str, Card] = {}  # in the order of the plan
        self.members: dict[str, list[Card]] = {}  # of each group
        self.sizes: dict[str, int] = {}
        self.phases = [phase for source in (loaded, *_bugfixes(loaded, warnings)) for phase in self._add(source)]
        self.subtasks = [card for card in self.cards.values() if card.progress is None]
        self.blocked = len([card for card in self.subtasks if card.is_blocked])
        columns: dict[str, list[Card]] = {status: [] for status in STATUSES}
        for card in self.subtasks:
            columns.setdefault(card.status, []).append(card)
        self.statuses = list(columns)
        self.columns = {status: cards for status, cards in columns.items() if cards or status in _ALWAYS_SHOWN}

    def group(self, name: str, ids: Iterable[str]) -> None:
        """A figure on the page is the size of a group, and its link lists that group."""
        cards = [self.cards[own] for own in ids if own in self.cards]
        self.members[name], self.sizes[name] = cards, len(cards)
        for card in cards:
            card.groups.append(name)

    def _add(self, loaded: LoadedSession) -> list[Card]:
        backlog = loaded.backlog
        dependencies = Dependencies(backlog)
        cards = {item: _card(loaded, item, dependencies) for item in backlog.walk()}
        for item, card in cards.items():
            card.children = [cards[child] for child in item.children]
            needed = dict.fromkeys(map(backlog.get, item.dependencies))
            card.needs = [cards[other] for other in needed if other and other is not item]
            self.cards[card.id] = card
        return [cards[phase] for phase in backlog.phases]


def _card(loaded: LoadedSession, item: Item, dependencies: Dependencies) -> Card:
    status = item.status
    return Card(
        id=loaded.id_of(item),
        title=item.title,
        status=status,
        text=item.text,
        points=item.points,
        phase=loaded.id_of([item, *item.ancestors()][-1]),
        progress=None if item.is_subtask else measure(item.subtasks()),
        children=[],
        is_blocked=status not in CLOSED and bool(dependencies.blockers(item)),
    )


def _bugfixes(loaded: LoadedSession, warnings: list[str]) -> Iterator[LoadedSession]:
    """The session's own. The current session also shows earlier ones that are still open, as `next` gives them."""
    plan = loaded.plan
    for session in plan.sessions.values() if loaded.is_current else [loaded.session]:
        for bugfix in (inner for inner in session.bugfixes if inner.has(TASKS)):
            try:
                inner = plan.view(bugfix)
            except SessionFileError as error:
                warnings.append(error.message)
                continue
            if session is loaded.session or inner.has_open_work:
                yield inner
