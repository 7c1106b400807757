"""Merging two versions of a tasks.json by item and field. Which side is ours makes no difference to the result."""

import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from planner.core.backlog.ids import SUBTASK, child_id, own_number
from planner.core.backlog.tree import CHILD_KEYS, Backlog, Item
from planner.core.fields import Json
from planner.core.merge.statuses import further

_ABSENT: Any = object()


@dataclass(eq=False)
class _Versions:
    """One item, as the base and the two sides have it."""

    base: Item | None
    ours: Item | None
    theirs: Item | None
    id: str = ""
    children: list["_Versions"] = field(default_factory=list)

    @property
    def any(self) -> Item:
        return min(
            (item for item in (self.ours, self.theirs) if item), key=lambda item: (item.title, item.text, item.id)
        )


class Merge:
    """With no `base`, both sides made the same session. `carried` then holds the ids that came from its parent."""

    def __init__(
        self, base: Backlog | None, ours: Backlog, theirs: Backlog, carried: frozenset[str] = frozenset()
    ) -> None:
        self._sides, self._carried, self._has_base = (base or Backlog(), ours, theirs), carried, base is not None
        self._new_ids: dict[Item, str] = {}
        self.conflicts: list[str] = []
        self._phases = self._group(*(side.phases for side in self._sides))
        self._number(self._phases, None, 0)

    def document(self, *, prefer_ours: bool = True) -> Json:
        self.conflicts, self._prefer_ours = [], prefer_ours
        tops = [{**side.document, "backlog": None} for side in self._sides]
        document = self._fields("the top level", *tops) | {"backlog": [self._node(phase, 0) for phase in self._phases]}
        backlog = Backlog(document)
        backlog.roll_up(item for item in backlog.walk() if not item.children)
        return document

    def _group(self, base: list[Item], ours: list[Item], theirs: list[Item]) -> list[_Versions]:
        to_ours, to_theirs = (_pair(base, side, (_id_and_title, _title), _is_edited) for side in (ours, theirs))
        groups = [_Versions(item, to_ours.get(item), to_theirs.get(item)) for item in base]
        # What one side took out stays out, unless the other side worked on it.
        groups = [
            group
            for group in groups
            if group.base
            and (
                (group.ours and group.theirs)
                or any(side and side.node != group.base.node for side in (group.ours, group.theirs))
            )
        ]
        ours, theirs = (
            [item for item in side if item not in paired]
            for side, paired in ((ours, set(to_ours.values())), (theirs, set(to_theirs.values())))
        )
        keys = (_title_and_text,) if self._has_base else (_id_and_title, _title_and_text, _title)
        alike = _pair(ours, theirs, keys, self._is_redrafted)
        paired = set(alike.values())
        groups += [_Versions(None, item, alike.get(item)) for item in ours] + [
            _Versions(None, None, item) for item in theirs if item not in paired
        ]
        for group in groups:
            ours_inside, theirs_inside = (side.children if side else [] for side in (group.ours, group.theirs))
            is_on_both = group.ours and group.theirs
            group.children = self._group(
                group.base.children if group.base and is_on_both else [], ours_inside, theirs_inside
            )
        return groups

    def _is_redrafted(self, one: Item, other: Item) -> bool:
        """A delta drafts a title again only on the side where the work was unfinished."""
        return one.id in self._carried and one.is_subtask and bool(one.selectors) and one.selectors == other.selectors

    def _number(self, groups: list[_Versions], parent_id: str | None, level: int) -> None:
        def wanted(group: _Versions) -> int:
            numbers = {own_number(side.id) for side in (group.ours, group.theirs) if side}
            return min(numbers - {own_number(group.base.id) if group.base else None} or numbers)

        numbers: dict[_Versions, int] = {}
        taken: set[int] = set()
        ranked = sorted(
            groups,
            key=lambda group: (wanted(group), not (group.ours and group.theirs), group.any.title, group.any.text),
        )
        for group in ranked:
            if wanted(group) not in taken:
                taken.add(numbers.setdefault(group, wanted(group)))
        for group in ranked:
            if group not in numbers:
                taken.add(
                    numbers.setdefault(group, next(number for number in count(wanted(group)) if number not in taken))
                )
        if any(not group.base or numbers[group] != own_number(group.base.id) for group in groups):
            groups.sort(key=numbers.__getitem__)
        for group in groups:
            own = group.any
            stays = numbers[group] == own_number(own.id) and parent_id == (own.parent.id if own.parent else None)
            group.id = own.id if stays else child_id(parent_id, level, numbers[group])
            self._new_ids |= {item: group.id for item in (group.base, group.ours, group.theirs) if item}
            self._number(group.children, group.id, level + 1)

    def _node(self, group: _Versions, level: int) -> Json:
        versions = []
        for item, side in zip(
            (group.base, group.ours or group.theirs, group.theirs or group.ours), self._sides, strict=True
        ):
            source = side if item and side.items.get(item.id) is item else self._sides[1 if item is group.ours else 2]
            node = (
                item.node | {"id": group.id} | ({} if level == SUBTASK else {CHILD_KEYS[level]: None}) if item else {}
            )
            if item and item.dependencies:
                node["dependencies"] = [
                    self._new_ids.get(needed, name) if (needed := source.get(name)) else name
                    for name in item.dependencies
                ]
            versions.append(node)
        node = self._fields(f"{group.id} “{group.any.title}”", *versions)
        return (
            node
            if level == SUBTASK
            else node | {CHILD_KEYS[level]: [self._node(child, level + 1) for child in group.children]}
        )

    def _fields(self, place: str, base: Json, ours: Json, theirs: Json) -> Json:
        merged = {
            key: self._value(place, key, *(side.get(key, _ABSENT) for side in (base, ours, theirs)), is_new=not base)
            for key in {**base, **ours, **theirs}
        }
        return {key: value for key, value in merged.items() if value is not _ABSENT}

    def _value(self, place: str, key: str, base: Any, ours: Any, theirs: Any, *, is_new: bool) -> Any:
        if ours == theirs or theirs == base:
            return ours
        if ours == base:
            return theirs
        if key == "status" and isinstance(ours, str) and isinstance(theirs, str):
            return further(ours, theirs)
        if key in ("dependencies", "prd_selectors"):
            was, one, other = (side if isinstance(side, list) else [] for side in (base, ours, theirs))
            return [name for name in was if name in one and name in other] + sorted({*one, *other}.difference(was))
        if is_new or not self._has_base:
            return max(ours, theirs, key=json.dumps)
        self.conflicts.append(f"{place}: both sides changed its {key}")
        return ours if self._prefer_ours else theirs


def _id_and_title(item: Item) -> Hashable:
    return own_number(item.id), item.title


def _title(item: Item) -> Hashable:
    return item.title


def _title_and_text(item: Item) -> Hashable:
    return item.title, item.text


def _is_edited(old: Item, new: Item) -> bool:
    """The same id under another title: an edit, unless the whole was replaced by an import."""
    if old.is_subtask:
        return old.text == new.text or bool(old.parent and new.parent and old.parent.title == new.parent.title)
    return (
        old.text == new.text
        or not old.children
        or bool({child.title for child in old.children} & {child.title for child in new.children})
    )


def _pair(
    olds: list[Item],
    news: list[Item],
    keys: tuple[Callable[[Item], Hashable], ...],
    same_number: Callable[[Item, Item], bool],
) -> dict[Item, Item]:
    pairs: dict[Item, Item] = {}
    for key in (*keys, None):
        taken = set(pairs.values())
        waiting: dict[Hashable, list[Item]] = {}
        for new in reversed(news):
            if new not in taken:
                waiting.setdefault(key(new) if key else own_number(new.id), []).append(new)
        for old in olds:
            found = waiting.get(key(old) if key else own_number(old.id))
            if old not in pairs and found and (key or same_number(old, found[-1])):
                pairs[old] = found.pop()
    return pairs
