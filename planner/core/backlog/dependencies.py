"""What an item waits for."""

from collections.abc import Iterable

from planner.core.backlog.status import CLOSED
from planner.core.backlog.tree import Backlog, Item
from planner.errors import PlannerError


class Dependencies:
    """A view of a backlog's statuses at one moment. Make a new one after a change."""

    def __init__(self, backlog: Backlog) -> None:
        self._backlog = backlog
        self._closed: dict[Item, bool] = {}

    def of(self, item: Item) -> list[Item]:
        """Its own dependencies and its parents'. One on itself, or on no known item, is ignored."""
        needed: dict[Item, None] = {}
        holder: Item | None = item
        while holder:
            for name in holder.dependencies:
                other = self._backlog.get(name)
                is_on_itself = other is item or name == holder.id
                if other and not is_on_itself:
                    needed[other] = None
            holder = holder.parent
        return list(needed)

    def blockers(self, item: Item) -> list[Item]:
        return [other for other in self.of(item) if not self._is_closed(other)]

    def _is_closed(self, item: Item) -> bool:
        if item not in self._closed:
            self._closed[item] = item.status in CLOSED
        return self._closed[item]


def find_loops(backlog: Backlog) -> list[list[str]]:
    """Finds loops that share no item, each as ids with the first repeated last. A parent waits for its children."""
    dependencies = Dependencies(backlog)
    loops: list[list[str]] = []
    seen: set[Item] = set()
    looped: set[Item] = set()
    for root in backlog.walk():
        if not root.dependencies or root in seen:
            continue
        seen.add(root)
        path = {root: iter(dependencies.of(root) + root.children)}
        while path:
            current = next(reversed(path))
            following = next(path[current], None)
            if following is None:
                del path[current]
            elif following in path and following not in looped:
                members = list(path)
                members = members[members.index(following) :]
                if looped.isdisjoint(members):
                    loops.append([item.id for item in (*members, following)])
                looped.update(members)
            elif following not in seen:
                seen.add(following)
                path[following] = iter(dependencies.of(following) + following.children)
    return loops


def loop_error(loop: Iterable[str]) -> PlannerError:
    return PlannerError(
        "dependency-loop",
        f"These items wait for each other: {' -> '.join(loop)}.",
        "Do without one of these dependencies. `planner edit ID --not-depends-on OTHER` takes one away.",
    )


def loop_errors(backlog: Backlog) -> list[PlannerError]:
    return [loop_error(map(backlog.full_id, loop)) for loop in find_loops(backlog)]
