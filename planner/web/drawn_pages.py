"""The items and rows as they were last drawn. A live board draws again only those that have changed."""

from collections.abc import Callable, Hashable

from planner.web.items import ItemPage
from planner.web.page_index import PageIndex
from planner.web.texts import Texts


class DrawnPages:
    def __init__(self) -> None:
        self._start_afresh({})

    def _start_afresh(self, addresses: dict[str, str]) -> None:
        self.texts, self._addresses = Texts(), addresses
        self._parts: dict[Hashable, tuple[object, str]] = {}

    def fit(self, index: PageIndex) -> None:
        """Any page may link to an id that has come or gone."""
        if index.pages != self._addresses:
            self._start_afresh(index.pages)

    def page(self, page: ItemPage, caller: Callable[[], str]) -> str:
        return self.part(page.shown.item.id, page, caller)

    def part(self, name: Hashable, shown: object, caller: Callable[[], str]) -> str:
        """For a template's `call` block, whose body is `caller`. `shown` must hold all that the body reads."""
        if name not in self._parts or self._parts[name][0] != shown:
            self._parts[name] = shown, caller()
        return self._parts[name][1]
