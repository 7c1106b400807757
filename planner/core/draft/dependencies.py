"""The dependencies that a PRD states. None is invented."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

from planner.core.backlog.dependencies import find_loops
from planner.core.backlog.tree import Backlog
from planner.core.draft.citations import labels_cited, stated_after
from planner.core.draft.feature import DraftFeature
from planner.core.prd.requirement_ids import REQUIREMENT_ID, canonical_label, plain_hyphens
from planner.core.prd.shape import bold_name, cells_of, first_of_block
from planner.core.prd.topics import names_one_feature
from planner.core.prd.vocabulary import Terms, lists_of, terms


def add_stated_dependencies(
    backlog: Backlog, features: Mapping[str, DraftFeature], only: Collection[str] | None = None
) -> None:
    """Adds the dependencies of all items, or of `only` those, less any that close a loop. `features` is by item id."""
    added = set()
    for waiting, needed in _stated_dependencies(features):
        if only is not None and waiting not in only:
            continue
        item = backlog.items[waiting]
        if needed not in item.dependencies:
            backlog.set(item, "dependencies", [*item.dependencies, needed])
            added.add((waiting, needed))
    _break_loops(backlog, added)


def _break_loops(backlog: Backlog, added: set[tuple[str, str]]) -> None:
    """Takes out of each loop the last of its dependencies that was just added."""
    while added:
        closing = [edge for loop in find_loops(backlog) for edge in _last_added(loop, added)]
        if not closing:
            return
        for waiting, needed in closing:
            item = backlog.items[waiting]
            backlog.set(item, "dependencies", [name for name in item.dependencies if name != needed])
            added.remove((waiting, needed))


def _last_added(loop: list[str], added: Collection[tuple[str, str]]) -> list[tuple[str, str]]:
    return [edge for edge in pairwise(loop) if edge in added][-1:]


def _stated_dependencies(features: Mapping[str, DraftFeature]) -> list[tuple[str, str]]:
    """Returns pairs of item ids: the one that waits, and the one that it waits for."""
    index = _FeatureIndex(features)
    pairs = []
    for item_id, feature in features.items():
        text = "\n".join([feature.text, *_from_columns(feature)])
        for stated in stated_after(text, "words.depends"):
            pairs += [(item_id, needed) for needed in index.by_id(stated) + index.by_name(stated)]
        for stated in stated_after(text, "words.follows"):
            if REQUIREMENT_ID.match(plain_hyphens(stated)):
                pairs += [(item_id, needed) for needed in index.by_id(stated)]
        for stated in stated_after(text, "words.blocks"):
            if REQUIREMENT_ID.match(plain_hyphens(stated)):
                pairs += [(waiting, item_id) for waiting in index.by_id(stated)]
    return [(waiting, needed) for waiting, needed in dict.fromkeys(pairs) if waiting != needed]


def _from_columns(feature: DraftFeature) -> Iterator[str]:
    """Yields each cell under `Depends on`, or beside it, as the sentence that it stands for."""
    rows = [unit for target in feature.targets for unit in target.units if unit.kind == "row"]
    for row in rows:
        cells = cells_of(row)
        named = [*zip(cells_of(first_of_block(row)), cells, strict=False), *pairwise(cells[:2])]
        yield from (f"depends on {cell}" for name, cell in named if "words.depends" in lists_of(name))


class _FeatureIndex:
    def __init__(self, features: Mapping[str, DraftFeature]) -> None:
        self._labels: dict[str, str] = {}
        self._names: dict[Terms, set[str]] = {}
        for item_id, owner in features.items():
            for feature in owner.statements:
                if feature.label:
                    self._labels.setdefault(canonical_label(feature.label), item_id)
                for name in _names_of(feature):
                    self._names.setdefault(_name_key(name), set()).add(item_id)

    def by_id(self, text: str) -> list[str]:
        return [self._labels[label] for label in labels_cited(text, self._labels)]

    def by_name(self, text: str) -> list[str]:
        """Finds the subtasks that a text names. A name must be given whole, and belong to one subtask alone."""
        parts = [text, *re.split(r"[,，、&(\n]| and ", text)]
        found = [self._names.get(_name_key(part), set()) for part in parts if terms(part)]
        return [item_id for holders in found if len(holders) == 1 for item_id in holders]


def _names_of(feature: DraftFeature) -> set[str]:
    """Returns its title, and each side of the colon in one such as `Story 1.2: Search`."""
    section, unit = feature.section, feature.own[0].unit
    names = {feature.title, *re.split(r"[:：]| [—–-] ", feature.title)}
    if unit:
        return names | {bold_name(unit)}
    names.add(section.name)
    if section.number and names_one_feature(section.title):
        names.add(section.title.removesuffix(section.name))
    return names


def _name_key(name: str) -> Terms:
    return tuple(word for word in terms(name) if word not in ("the", "a", "an"))
