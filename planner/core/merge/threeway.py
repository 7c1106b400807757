"""Merging two versions of a tasks.json by item and field. Which side is ours makes no difference to the result."""

import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from planner.core.backlog.ids import SUBTASK, child_id, own_number
from planner.core.backlog.tree import CHILD_KEYS, Backlog, Item, id_of
from planner.core.fields import Json
from planner.core.merge.winner import Winner, merged_names, outlives_removal, winner

_ABSENT: Any = object()
_CLASH: Any = object()  # both sides changed a value, and no rule joins the two


@dataclass(eq=False)
class _Versions:
    """One item, as the base and the two sides have it."""

    base: Item | None
    ours: Item | None
    theirs: Item | None
    id: str = ""
    children: list["_Versions"] = field(default_factory=list)

    @property
    def sides(self) -> list[Item]:
        return [item for item in (self.ours, self.theirs) if item]

    @property
    def is_on_both(self) -> bool:
        return bool(self.ours and self.theirs)

    @property
    def either(self) -> Item:
        """One side's version: the same one, whichever side is ours."""
        return min(self.sides, key=lambda item: (item.title, item.text, item.id))

    @property
    def survives(self) -> bool:
        """Whether an item of the base is in the result."""
        assert self.base
        if self.is_on_both:
            return True
        return any(outlives_removal(removed=self.base.node, kept=side.node) for side in self.sides)

    @property
    def wanted_number(self) -> int:
        """A side that renumbered the item wins over one that did not."""
        numbers = {own_number(side.id) for side in self.sides}
        if self.base and len(numbers) > 1:
            numbers.discard(own_number(self.base.id))
        return min(numbers)

    def had_number(self, number: int) -> bool:
        return self.base is not None and own_number(self.base.id) == number


class Merge:
    """Pairs the items of three backlogs, and gives each its id in the result.

    With no `base`, both sides made the same session. `carried` then holds the ids that came from its parent.
    """

    def __init__(
        self, base: Backlog | None, ours: Backlog, theirs: Backlog, carried: frozenset[str] = frozenset()
    ) -> None:
        self._has_base = base is not None
        self._base = base or Backlog()
        self._ours = ours
        self._theirs = theirs
        self._carried = carried
        self._new_ids: dict[Item, str] = {}
        self.conflicts: list[str] = []
        self._phases = self._group(self._base.phases, ours.phases, theirs.phases)
        self._number(self._phases, parent_id=None, level=0)

    def document(self, *, prefer_ours: bool = True) -> Json:
        """Returns the merged tasks.json, and lists in `conflicts` the fields for which a side had to be preferred."""
        self.conflicts = []
        self._prefer_ours = prefer_ours
        document = self._fields("the top level", _top(self._base), _top(self._ours), _top(self._theirs))
        document["backlog"] = [self._node(phase, level=0) for phase in self._phases]
        backlog = Backlog(document)
        backlog.roll_up(backlog.walk())
        return document

    def _group(self, base: list[Item], ours: list[Item], theirs: list[Item]) -> list[_Versions]:
        """Which of these siblings are the same item, and likewise all the way down."""
        to_ours = _pair(base, ours, (_id_and_title, _title), _is_edited)
        to_theirs = _pair(base, theirs, (_id_and_title, _title), _is_edited)
        groups = [_Versions(item, to_ours.get(item), to_theirs.get(item)) for item in base]
        groups = [group for group in groups if group.survives]
        groups += self._group_added(_unpaired(ours, to_ours), _unpaired(theirs, to_theirs))
        for group in groups:
            base_children = _children(group.base) if group.is_on_both else []
            group.children = self._group(base_children, _children(group.ours), _children(group.theirs))
        return groups

    def _group_added(self, ours: list[Item], theirs: list[Item]) -> list[_Versions]:
        keys = (_title_and_text,) if self._has_base else (_id_and_title, _title_and_text, _title)
        alike = _pair(ours, theirs, keys, self._is_redrafted)
        groups = [_Versions(base=None, ours=item, theirs=alike.get(item)) for item in ours]
        return groups + [_Versions(base=None, ours=None, theirs=item) for item in _unpaired(theirs, alike)]

    def _is_redrafted(self, one: Item, other: Item) -> bool:
        """A delta drafts a title again only on the side where the work was unfinished."""
        if one.id not in self._carried or not one.is_subtask:
            return False
        return bool(one.selectors) and one.selectors == other.selectors

    def _number(self, groups: list[_Versions], parent_id: str | None, level: int) -> None:
        """Gives these siblings their ids, and then their children. They are sorted only if a number is new."""
        numbers = _share_out_numbers(groups)
        if not all(group.had_number(numbers[group]) for group in groups):
            groups.sort(key=lambda group: numbers[group])
        for group in groups:
            either = group.either
            if numbers[group] == own_number(either.id) and parent_id == id_of(either.parent):
                group.id = either.id  # as it is spelled, even if that is unusual
            else:
                group.id = child_id(parent_id, level, numbers[group])
            self._new_ids |= {item: group.id for item in (group.base, group.ours, group.theirs) if item}
            self._number(group.children, group.id, level + 1)

    def _node(self, group: _Versions, level: int) -> Json:
        base = self._renumbered(group.base, self._base)
        ours = self._renumbered(group.ours, self._ours)
        theirs = self._renumbered(group.theirs, self._theirs)
        # An item that only one side has is taken as that side has it.
        node = self._fields(f"{group.id} “{group.either.title}”", base, ours or theirs, theirs or ours)
        if level != SUBTASK:
            node[CHILD_KEYS[level]] = [self._node(child, level + 1) for child in group.children]
        return node

    def _renumbered(self, item: Item | None, side: Backlog) -> Json:
        """An item's own fields, with the ids that it and its dependencies have after the merge."""
        if not item:
            return {}
        node = item.node | {"id": self._new_ids[item]}
        if not item.is_subtask:
            node[CHILD_KEYS[item.level]] = None  # holds the key's place
        if item.dependencies:
            node["dependencies"] = [self._new_id(name, side) for name in item.dependencies]
        return node

    def _new_id(self, old_id: str, side: Backlog) -> str:
        item = side.get(old_id)
        if not item:
            return old_id
        return self._new_ids.get(item, old_id)

    def _fields(self, place: str, base: Json, ours: Json, theirs: Json) -> Json:
        both_made_it = not base or not self._has_base
        merged = {}
        for key in base | ours | theirs:
            our_value = ours.get(key, _ABSENT)
            their_value = theirs.get(key, _ABSENT)
            value = _merged_value(key, base.get(key, _ABSENT), our_value, their_value)
            if value is _CLASH and both_made_it:
                # Neither side loses an edit, so any choice will do that ignores which is ours.
                value = max(our_value, their_value, key=json.dumps)
            elif value is _CLASH:
                self.conflicts.append(f"{place}: both sides changed its {key}")
                value = our_value if self._prefer_ours else their_value
            if value is not _ABSENT:
                merged[key] = value
        return merged


def _merged_value(key: str, base: Any, ours: Any, theirs: Any) -> Any:
    side = winner(key, base=base, ours=ours, theirs=theirs)
    if side is Winner.OURS:
        return ours
    if side is Winner.THEIRS:
        return theirs
    if key in ("dependencies", "prd_selectors"):
        return merged_names(base=_as_list(base), ours=_as_list(ours), theirs=_as_list(theirs))
    return _CLASH


def _as_list(value: Any) -> list[str]:
    return value if isinstance(value, list) else []


def _top(backlog: Backlog) -> Json:
    return backlog.document | {"backlog": None}


def _children(item: Item | None) -> list[Item]:
    return item.children if item else []


def _share_out_numbers(groups: list[_Versions]) -> dict[_Versions, int]:
    """Of those that want the same number, one that both sides have comes first. The rest take the next free ones."""
    ranked = sorted(
        groups, key=lambda group: (group.wanted_number, not group.is_on_both, group.either.title, group.either.text)
    )
    holders: dict[int, _Versions] = {}
    displaced = []
    for group in ranked:
        if group.wanted_number in holders:
            displaced.append(group)
        else:
            holders[group.wanted_number] = group
    for group in displaced:
        free = next(number for number in count(group.wanted_number) if number not in holders)
        holders[free] = group
    return {group: number for number, group in holders.items()}


def _id_and_title(item: Item) -> Hashable:
    return own_number(item.id), item.title


def _title(item: Item) -> Hashable:
    return item.title


def _title_and_text(item: Item) -> Hashable:
    return item.title, item.text


def _is_edited(old: Item, new: Item) -> bool:
    """Whether the same id under another title is an edit. It is not, if an import replaced the whole."""
    if old.text == new.text:
        return True
    if old.is_subtask:
        assert old.parent and new.parent
        return old.parent.title == new.parent.title
    old_titles = {child.title for child in old.children}
    return not old_titles or any(child.title in old_titles for child in new.children)


def _pair(
    olds: list[Item],
    news: list[Item],
    keys: tuple[Callable[[Item], Hashable], ...],
    is_same_item: Callable[[Item, Item], bool],
) -> dict[Item, Item]:
    """Pairs old items with new by each key in turn. What is left pairs by its number, if `is_same_item` agrees."""
    pairs: dict[Item, Item] = {}

    def pair_by(key: Callable[[Item], Hashable], agrees: Callable[[Item, Item], bool]) -> None:
        waiting: dict[Hashable, list[Item]] = {}
        for new in _unpaired(news, pairs):
            waiting.setdefault(key(new), []).append(new)
        for old in olds:
            if old in pairs:
                continue
            found = waiting.get(key(old))
            if found and agrees(old, found[0]):
                pairs[old] = found.pop(0)

    for key in keys:
        pair_by(key, lambda old, new: True)
    pair_by(lambda item: own_number(item.id), is_same_item)
    return pairs


def _unpaired(news: list[Item], pairs: dict[Item, Item]) -> list[Item]:
    taken = set(pairs.values())
    return [item for item in news if item not in taken]
