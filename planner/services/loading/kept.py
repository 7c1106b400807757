"""What is slow to work out about a session's PRD, in the form in which a cache holds it."""

import json
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from planner.core.delta.links import LinkedSubtask
from planner.core.journal.links import NO_LINK
from planner.core.prd.document import Document
from planner.core.prd.targets import Target


class Stated(NamedTuple):
    """A requirement, as a draft would plan it."""

    title: str
    targets: tuple[Target, ...]


class Codec:
    def __init__(self, document: Document) -> None:
        self._document = document

    def encode_inherited(self, works: list[LinkedSubtask]) -> bytes:
        rows = [
            [{"id": work.id, "title": work.title, "status": work.status}, work.link.kind, self._places(work.targets)]
            for work in works
        ]
        return json.dumps(rows).encode()

    def decode_inherited(self, data: bytes) -> list[LinkedSubtask]:
        return [
            LinkedSubtask(node, NO_LINK._replace(kind=kind), self._targets(places), inherited=True)
            for node, kind, places in json.loads(data)
        ]

    def encode_stated(self, stated: list[Stated]) -> bytes:
        return json.dumps([[title, self._places(targets)] for title, targets in stated]).encode()

    def decode_stated(self, data: bytes) -> list[Stated]:
        return [Stated(title, tuple(self._targets(places))) for title, places in json.loads(data)]

    @cached_property
    def _positions(self) -> dict[object, int]:
        lists = self._document.sections, self._document.units
        return {part: position for parts in lists for position, part in enumerate(parts)}

    def _places(self, targets: Iterable[Target]) -> list[Any]:
        return [[self._positions[section], unit and self._positions[unit], whole] for section, unit, whole in targets]

    def _targets(self, places: list[Any]) -> list[Target]:
        sections, units = self._document.sections, self._document.units
        return [Target(sections[at], None if unit is None else units[unit], whole) for at, unit, whole in places]
