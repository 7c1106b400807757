"""The items and rows as they were last drawn. A live board draws again only those that have changed."""

import json
from collections.abc import Callable, Hashable

from planner.web.items import ItemPage
from planner.web.page_index import PageIndex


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


class Texts:
    """Long passages of the PRD. Items and sessions quote the same ones many times, so each paragraph is kept once."""

    def __init__(self) -> None:
        self._paragraphs: dict[str, int] = {}
        self._references: dict[str, str] = {}

    def refer(self, text: str) -> str:
        """Runs of paragraphs, such as `0-4 9-9`, from which report.js puts the text together."""
        if text not in self._references:
            runs: list[list[int]] = []
            for paragraph in text.strip("\n").split("\n\n"):
                number = self._paragraphs.setdefault(paragraph, len(self._paragraphs))
                if runs and runs[-1][1] == number - 1:
                    runs[-1][1] = number
                else:
                    runs.append([number, number])
            self._references[text] = " ".join(f"{first}-{last}" for first, last in runs)
        return self._references[text]

    def as_json(self) -> str:
        return json.dumps(list(self._paragraphs), ensure_ascii=False)
