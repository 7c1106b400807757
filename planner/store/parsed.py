"""A PRD as this project reads it. Each text is kept parsed, and so is each piece of the newest."""

from collections.abc import Hashable
from functools import partial
from typing import Any

from planner.core.hashes import fingerprint
from planner.core.prd.document import Document
from planner.core.prd.memo import Memo, remembered
from planner.core.prd.outline import read_on_demand
from planner.core.prd.overrides import Overrides
from planner.core.prd.values import ParsedSection, as_values
from planner.store.prd_cache import CachedValue
from planner.store.project import Project


def parsed(project: Project, text: str, *, keep: bool = False, is_newest: bool = True) -> Document:
    """Parse a PRD, or take it from the cache.

    With `keep`, the next command finds it parsed. One text gives one document for as long as the project is open.
    """
    name = fingerprint(text)

    def read() -> list[ParsedSection]:
        kept: CachedValue[list[ParsedSection]] = CachedValue(project, f"prd-{name}", name)
        return kept.or_else(partial(_parse, project, text, keep_pieces=keep and is_newest), keep=keep)

    return remembered(project.parse_memo, ("document", name), partial(read_on_demand, text, read))


def _parse(project: Project, text: str, *, keep_pieces: bool) -> list[ParsedSection]:
    from planner.core.prd.parse import parse

    kept: CachedValue[Memo] = CachedValue(project, "prd-pieces")
    known = remembered(project.parse_memo, "pieces", lambda: kept.read() or {})
    used = _UsedPieces(known)
    document = parse(text, Overrides(**project.settings.sections), used)
    known.update(used)
    if keep_pieces:
        kept.write(dict(used))
    return as_values(document)


class _UsedPieces(dict[Hashable, Any]):
    """Holds what one parse asked for, so that the pieces of earlier revisions do not pile up."""

    def __init__(self, known: Memo) -> None:
        self._known = known

    def __missing__(self, key: Hashable) -> Any:
        self[key] = self._known[key]
        return self[key]
