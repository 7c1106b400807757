"""Sends an open page only the sections that have changed. On a large plan, the rest would be much of the delay."""

import re
import threading
from collections.abc import Iterator
from typing import NamedTuple

_START, _END = re.compile(r'<section id="([^"]*)"'), "</section>"
_VERSIONS_KEPT = 8  # a page that is further behind gets everything


class _Section(NamedTuple):
    id: str
    start: int
    end: int
    hash: int


class PageUpdates:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sent: dict[str, dict[str, int]] = {}  # the sections' hashes in each version, by its tag, oldest first

    def update(self, html: str, tag: str, since: str) -> str:
        """The version `tag`, in which each section that is the same in the version `since` is empty and says so."""
        sections = list(_sections_of(html))
        with self._lock:
            known = self._sent.get(since, {})
            self._sent[tag] = {section.id: section.hash for section in sections}
            if len(self._sent) > _VERSIONS_KEPT:
                del self._sent[next(iter(self._sent))]
        parts, position = [], 0
        for section in sections:
            if known.get(section.id) == section.hash:
                parts += [html[position : section.start], f'<section id="{section.id}" data-same>{_END}']
                position = section.end
        return "".join([*parts, html[position:]])


def _sections_of(html: str) -> Iterator[_Section]:
    end = 0
    while found := _START.search(html, end):
        closed_at = html.find(_END, found.end())
        if closed_at < 0:
            return  # a project's own template may leave one open
        end = closed_at + len(_END)
        yield _Section(found[1], found.start(), end, hash(html[found.start() : end]))
