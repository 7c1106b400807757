"""Taking another session's work into a backlog: its progress, its edits, and the items that only it has."""

import copy
from collections.abc import Callable, Mapping

from planner.core.backlog.changes import FieldChange
from planner.core.backlog.nodes import shorten
from planner.core.backlog.status import COMPLETE, read_status
from planner.core.backlog.tree import CHILD_KEYS, Backlog, Item
from planner.core.fields import Json
from planner.core.journal.ledger import Ledger
from planner.core.journal.records import Alias, Record
from planner.core.merge.winner import Winner, edited_names, winner

Edits = dict[Item, Json]  # for each item, what each edited field held before

# Ids and selectors mean something else in another session, and the other two have rules of their own.
_NOT_COPIED = ("id", "prd_selectors", "status", "dependencies")


def edits_in(records: list[Record], ledger: Ledger) -> Edits:
    """What these records did to each item. Any that the ledger has not replayed are left out."""
    wanted = {record.id for record in records}
    edits: Edits = {}
    for entry in ledger.replayed:
        if entry.record.id not in wanted:
            continue
        for change, history in entry.known_changes:
            if not history.item:
                continue
            before = edits.setdefault(history.item, {})
            if isinstance(change, FieldChange) and not entry.record.begins_journal:
                before.setdefault(change.field, change.old)
    return edits


def aliases_for(pairs: Mapping[Item, Item]) -> list[Alias]:
    """The journal's entries by which notes and history follow their items to ours, where those are named otherwise."""
    aliases = [Alias(ours.as_mention(), theirs.as_mention()) for theirs, ours in pairs.items()]
    return [alias for alias in aliases if alias.item != alias.was]


class CarryOver:
    """Changes our backlog so that it has their work. `counterpart` gives our item for one of theirs, if it is known."""

    def __init__(self, ours: Backlog, theirs: Backlog, counterpart: Callable[[Item], Item | None]) -> None:
        self._ours, self._theirs, self._counterpart = ours, theirs, counterpart
        self._by_wording = {(item.title, item.text): item for item in ours.subtasks()}
        self.pairs: dict[Item, Item] = {}  # from their item to ours
        self.added: dict[Item, None] = {}  # their items that we lacked
        self.finished: list[Item] = []  # our items that they finished
        self.warnings: list[str] = []  # of their edits that lost to ours

    def take(self, items: list[Item], edits: Edits) -> None:
        """Takes in these items of theirs. A parent that we lack is added only when one of its children has to be."""
        items = [item for item in items if not item.children or self._counterpart(item)]
        for theirs in items:
            self._take_edits(theirs, self._paired(theirs), edits.get(theirs, {}))
        for theirs in items:
            before = edits.get(theirs, {})
            came_with_dependencies = theirs in self.added and theirs.dependencies
            if came_with_dependencies or "dependencies" in before:
                self._take_dependencies(theirs, before.get("dependencies") or [])
        self._ours.roll_up(self.pairs.values())

    def _paired(self, theirs: Item) -> Item:
        """Our item for one of theirs. It is added if we have none."""
        if theirs not in self.pairs:
            ours = self._find(theirs) or self._add(theirs)
            ours.identity = ours.identity or theirs.identity
            self.pairs[theirs] = ours
        return self.pairs[theirs]

    def _find(self, theirs: Item) -> Item | None:
        ours = self._counterpart(theirs) or self._by_wording.get((theirs.title, theirs.text))
        if ours and ours.level == theirs.level:
            return ours
        return None

    def _add(self, theirs: Item) -> Item:
        """A parent is not added beside one of the same title, which takes its children instead."""
        parent = self._paired(theirs.parent) if theirs.parent else None
        node = copy.deepcopy(theirs.fields) | {"id": self._ours.next_id(parent)}
        if not theirs.is_subtask:
            namesakes = [item for item in self._ours.children_of(parent) if item.title == theirs.title]
            if namesakes:
                return namesakes[-1]
            node[CHILD_KEYS[theirs.level]] = []
        if theirs.dependencies:
            node["dependencies"] = []  # they are translated once every item has its place
        self.added[theirs] = None
        return self._ours.add(parent, node, identity=theirs.identity)

    def _take_edits(self, theirs: Item, ours: Item, before: Json) -> None:
        for key, base in before.items():
            if key in _NOT_COPIED:
                continue
            their_value = theirs.node.get(key)
            won = winner(key, base=base, ours=ours.node.get(key), theirs=their_value)
            if won is Winner.THEIRS:
                self._ours.set(ours, key, their_value)
            elif won is Winner.NEITHER:
                self.warnings.append(
                    f"Both sides changed the {key} of {ours.id}, so “{shorten(str(their_value))}” was left out. "
                    f"`planner edit {ours.id}` can put it in."
                )
        if theirs.is_subtask:
            self._take_status(theirs, ours, before)

    def _take_status(self, theirs: Item, ours: Item, before: Json) -> None:
        """Where the records show no net change, the base is not known, and both sides count as having changed it."""
        base: str | None = read_status(before.get("status", ""))
        if base == theirs.status:
            base = None
        if winner("status", base=base, ours=ours.status, theirs=theirs.status) is Winner.THEIRS:
            self._ours.set(ours, "status", theirs.status)
            if theirs.status == COMPLETE:
                self.finished.append(ours)

    def _take_dependencies(self, theirs: Item, earlier: list[str]) -> None:
        ours = self.pairs[theirs]
        dropped = self._our_ids([name for name in earlier if name not in theirs.dependencies])
        needed = edited_names(ours=ours.dependencies, dropped=dropped, theirs=self._our_ids(theirs.dependencies))
        self._ours.set(ours, "dependencies", [name for name in needed if name != ours.id])

    def _our_ids(self, their_ids: list[str]) -> list[str]:
        items = map(self._theirs.get, their_ids)
        return [self._paired(item).id for item in items if item]
