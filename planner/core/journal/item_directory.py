"""Finding an item's history from the way in which a record or a backlog names it.

Newer records give an item's identity. Older ones, and tasks.json itself, give only an id and a title. A merge can
change the one and an edit the other, so an item is then found again by either.
"""

from collections import Counter
from collections.abc import Callable, Hashable

from planner.core.backlog.changes import Mention
from planner.core.backlog.ids import ItemRef
from planner.core.backlog.tree import Backlog, Item
from planner.core.journal.history import ItemHistory


class ItemDirectory:
    """Keeps every item's history under each name that the item has had."""

    def __init__(self) -> None:
        self.histories: list[ItemHistory] = []
        self.by_identity: dict[str, ItemHistory] = {}
        self._by_name: dict[tuple[str, str], ItemHistory] = {}
        self._by_id: dict[str, ItemHistory] = {}
        self._by_title: dict[tuple[str, int], ItemHistory] = {}

    def create(self, mention: Mention, identity: str) -> ItemHistory:
        history = ItemHistory(mention.id, mention.title, [identity])
        self.histories.append(history)
        self.by_identity[identity] = history
        self.rename(history, mention)
        return history

    def rename(self, history: ItemHistory, mention: Mention) -> None:
        """Gives a history a new id and title. Its earlier names still lead to it, until another item takes them."""
        if mention.title != history.title:
            history.earlier_titles += (history.title,)
        history.id, history.title = mention.id, mention.title
        self._by_name[mention.id, mention.title] = history
        self._by_id[mention.id] = history
        self._by_title[_title_key(mention.id, mention.title)] = history
        self.add_identity(history, mention.identity)

    def add_identity(self, history: ItemHistory, identity: str | None) -> None:
        if identity and identity not in self.by_identity:
            history.identities.append(identity)
            self.by_identity[identity] = history

    def at(self, item_id: str | None) -> ItemHistory | None:
        return self._by_id.get(item_id or "")

    def named(self, mention: Mention) -> ItemHistory | None:
        """The latest item that had this id and title."""
        return self._by_name.get((mention.id, mention.title))

    def exact(self, mention: Mention) -> ItemHistory | None:
        return self.by_identity.get(mention.identity or "") or self.named(mention)

    def nearest(self, mention: Mention) -> ItemHistory | None:
        """The likeliest history. An id alone is the weakest sign, and does not count against an identity."""
        history = self.exact(mention) or self._by_title.get(_title_key(mention.id, mention.title))
        if history or mention.identity:
            return history
        return self._by_id.get(mention.id)

    def attach(self, backlog: Backlog) -> dict[Item, ItemHistory]:
        """Give each history its item, by the surest sign first."""
        attached: dict[Item, ItemHistory] = {}
        self._attach_namesakes(backlog, attached)
        self._attach_by_name(backlog, attached, current_only=True)
        self._attach_by(_title_key, backlog, attached)
        self._attach_by_name(backlog, attached, current_only=False)
        self._attach_returned(backlog, attached)
        self._attach_by(lambda item_id, title: item_id, backlog, attached)
        self._attach_twins(attached)
        return attached

    def _unattached(self) -> list[ItemHistory]:
        return [history for history in self.histories if history.present and not history.item]

    def _attach_namesakes(self, backlog: Backlog, attached: dict[Item, ItemHistory]) -> None:
        """Items can share a title, and after a merge or a renumbering an id too. Their texts tell them apart."""
        written = [history for history in self._unattached() if history.last_text is not None]
        titles = Counter(history.title for history in written)
        by_text: dict[tuple[str, str | None], list[ItemHistory]] = {}
        for history in written:
            if titles[history.title] > 1:
                for text in {history.first_text, history.last_text}:
                    by_text.setdefault((history.title, text), []).append(history)
        if not by_text:
            return
        for item in backlog.walk():
            found = by_text.get((item.title, item.text), [])
            if len(found) == 1 and not found[0].item:
                _attach(found[0], item, attached)

    def _attach_by_name(self, backlog: Backlog, attached: dict[Item, ItemHistory], *, current_only: bool) -> None:
        for item in backlog.walk():
            if item in attached:
                continue
            name = item.id, item.title
            history = self._by_name.get(name)
            if not history or history.item:
                continue
            if name == (history.id, history.title) or not current_only:
                _attach(history, item, attached)

    def _attach_returned(self, backlog: Backlog, attached: dict[Item, ItemHistory]) -> None:
        """An item that was taken out can come back under another id."""
        absent = [history for history in self.histories if not history.present and not history.item]
        by_wording = {history.removed_as.wording: history for history in absent if history.removed_as}
        if not by_wording:
            return
        for item in backlog.walk():
            history = by_wording.get((item.title, item.text))
            if not history or history.item:
                continue
            if item not in attached and ItemRef(history.id).level == item.level:
                _attach(history, item, attached)

    def _attach_by(
        self, key: Callable[[str, str], Hashable], backlog: Backlog, attached: dict[Item, ItemHistory]
    ) -> None:
        waiting: dict[Hashable, list[ItemHistory]] = {}
        for history in reversed(self._unattached()):
            waiting.setdefault(key(history.id, history.title), []).append(history)
        if not waiting:
            return
        for item in backlog.walk():
            candidates = waiting.get(key(item.id, item.title))
            if candidates and item not in attached:
                _attach(candidates.pop(), item, attached)

    def _attach_twins(self, attached: dict[Item, ItemHistory]) -> None:
        """Two branches can add the same item under two ids, and a merge makes them one."""
        unattached = self._unattached()
        if not unattached:
            return
        by_title = {
            _title_key(item.id, title): history
            for item, history in attached.items()
            for title in (*history.earlier_titles, item.title)
        }
        for history in unattached:
            twin = history.became or by_title.get(_title_key(history.id, history.title))
            if not twin or twin.introduced_by == history.introduced_by:
                continue
            if history.became or _are_twins(history, twin):
                history.item = twin.item


def _attach(history: ItemHistory, item: Item, attached: dict[Item, ItemHistory]) -> None:
    history.item = item
    attached[item] = history


def _are_twins(one: ItemHistory, other: ItemHistory) -> bool:
    """Items that people added are the same only if they stand in the same place."""
    if one.first_text is None and other.first_text is None:
        return True
    return one.added_under == other.added_under and one.first_text == other.first_text


def _title_key(item_id: str, title: str) -> tuple[str, int]:
    return title, ItemRef(item_id).level
