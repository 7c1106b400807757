"""The item pages as they were last drawn. A live board draws again only those that have changed."""

from collections.abc import Callable

from planner.web.items import ItemPage
from planner.web.page_index import PageIndex
from planner.web.texts import Texts


class DrawnPages:
    def __init__(self) -> None:
        self._start_afresh({})

    def _start_afresh(self, addresses: dict[str, str]) -> None:
        self.texts, self._addresses = Texts(), addresses
        self._pages: dict[str, tuple[ItemPage, str]] = {}

    def fit(self, homes: PageIndex) -> None:
        """Any page may link to an id that has come or gone."""
        if homes.pages != self._addresses:
            self._start_afresh(homes.pages)

    def page(self, page: ItemPage, caller: Callable[[], str]) -> str:
        """For a template's `call` block, whose body is `caller`."""
        name = page.shown.item.id
        if name not in self._pages or self._pages[name][0] != page:
            self._pages[name] = page, caller()
        return self._pages[name][1]
