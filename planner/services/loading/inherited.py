"""The work of another tool's earlier sessions, as a cache holds it."""

import json

from planner.core.delta.links import LinkedSubtask
from planner.core.journal.links import NO_LINK
from planner.core.prd.document import Document
from planner.core.prd.targets import Target


def encode_inherited(works: list[LinkedSubtask], document: Document) -> bytes:
    sections = {section: position for position, section in enumerate(document.sections)}
    units = {unit: position for position, unit in enumerate(document.units)}
    rows = [
        [
            {"id": work.id, "title": work.title, "status": work.status},
            work.link.kind,
            [[sections[section], unit and units[unit], whole] for section, unit, whole in work.targets],
        ]
        for work in works
    ]
    return json.dumps(rows).encode()


def decode_inherited(data: bytes, document: Document) -> list[LinkedSubtask]:
    def target(section: int, unit: int | None, whole: bool) -> Target:
        return Target(document.sections[section], None if unit is None else document.units[unit], whole)

    return [
        LinkedSubtask(node, NO_LINK._replace(kind=kind), [target(*place) for place in places], inherited=True)
        for node, kind, places in json.loads(data)
    ]
