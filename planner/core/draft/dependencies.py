"""The dependencies that a PRD states. None is invented."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

from planner.core.backlog.dependencies import find_loops
from planner.core.backlog.tree import Backlog
from planner.core.draft.citations import labels_cited, stated_after
from planner.core.draft.feature import DraftFeature
from planner.core.prd.requirement_ids import REQUIREMENT_ID, canonical_label, plain_hyphens
from planner.core.prd.shape import bold_name, cells_of
from planner.core.prd.topics import names_one_feature
from planner.core.prd.vocabulary import Terms, lists_of, terms


def add_stated_dependencies(
    backlog: Backlog, drafted: Mapping[str, DraftFeature], only: Collection[str] | None = None
) -> None:
    """`drafted` is by item id. The dependencies of `only` those items are added, less any that would close a loop."""
    added: dict[tuple[str, str], None] = {}
    for waiting, needed in stated_dependencies(drafted):
        item = backlog.items[waiting]
        if (only is None or waiting in only) and needed not in item.dependencies:
            backlog.set(item, "dependencies", [*item.dependencies, needed])
            added[waiting, needed] = None
    while added and (closing := [edge for loop in find_loops(backlog) for edge in _last_added(loop, added)]):
        for waiting, needed in closing:
            item = backlog.items[waiting]
            backlog.set(item, "dependencies", [name for name in item.dependencies if name != needed])
            del added[waiting, needed]


def _last_added(loop: list[str], added: Collection[tuple[str, str]]) -> list[tuple[str, str]]:
    return [edge for edge in pairwise(loop) if edge in added][-1:]


def stated_dependencies(drafted: Mapping[str, DraftFeature]) -> list[tuple[str, str]]:
    """Pairs of item ids: the one that waits, and the one that it waits for."""
    directory = _Directory(drafted)
    pairs = []
    for item_id, entry in drafted.items():
        text = "\n".join([entry.text, *_from_columns(entry)])
        for stated in stated_after(text, "words.depends"):
            pairs += [(item_id, needed) for needed in directory.by_id(stated) + directory.by_name(stated)]
        for stated in stated_after(text, "words.follows"):
            if REQUIREMENT_ID.match(plain_hyphens(stated)):
                pairs += [(item_id, needed) for needed in directory.by_id(stated)]
        for stated in stated_after(text, "words.blocks"):
            if REQUIREMENT_ID.match(plain_hyphens(stated)):
                pairs += [(waiting, item_id) for waiting in directory.by_id(stated)]
    return [(waiting, needed) for waiting, needed in dict.fromkeys(pairs) if waiting != needed]


def _from_columns(entry: DraftFeature) -> Iterator[str]:
    """A cell under `Depends on`, or beside it, as the sentence that it stands for."""
    for target in entry.targets:
        rows = [unit for unit in ([target.unit] if target.unit else target.section.prose) if unit.kind == "row"]
        for row in rows:
            cells = cells_of(row)
            header = next((unit for unit in target.section.units if unit.block == row.block), row)
            named = [*zip(cells_of(header), cells, strict=False), *pairwise(cells[:2])]
            yield from (f"depends on {cell}" for name, cell in named if "words.depends" in lists_of(name))


class _Directory:
    def __init__(self, drafted: Mapping[str, DraftFeature]) -> None:
        self._labels: dict[str, str] = {}
        self._names: dict[Terms, set[str]] = {}
        for item_id, owner in drafted.items():
            for entry in (owner, *owner.restatements):
                if entry.label:
                    self._labels.setdefault(canonical_label(entry.label), item_id)
                for name in _names_of(entry):
                    self._names.setdefault(_name_key(name), set()).add(item_id)

    def by_id(self, text: str) -> list[str]:
        return [self._labels[label] for label in labels_cited(text, self._labels)]

    def by_name(self, text: str) -> list[str]:
        """Only a name that is given whole, and that one subtask alone has."""
        parts = [text, *re.split(r"[,，、&(\n]| and ", text)]
        found = [self._names.get(_name_key(part), set()) for part in parts if terms(part)]
        return [item_id for holders in found if len(holders) == 1 for item_id in holders]


def _names_of(entry: DraftFeature) -> set[str]:
    """Its title, and each side of the colon in one such as `Story 1.2: Search`."""
    unit = entry.own[0].unit
    names = {entry.title, *re.split(r"[:：]| [—–-] ", entry.title), bold_name(unit) if unit else entry.section.name}
    if not unit and entry.section.number and names_one_feature(entry.section.title):
        names.add(entry.section.title.removesuffix(entry.section.name))
    return names


def _name_key(name: str) -> Terms:
    return tuple(word for word in terms(name) if word not in ("the", "a", "an"))
