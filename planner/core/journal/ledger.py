"""What the journal remembers of each item.

An id can change in a merge and a title in an edit, so an item is known by both, and found again by either.
"""

from dataclasses import dataclass, field

from planner.core.backlog.status import CLOSED, COMPLETE, FAILED, IMPLEMENTING, IN_PROGRESS, PLANNED, read_status
from planner.core.backlog.tree import Backlog, Item, Json
from planner.core.journal.records import MERGE, OUTSIDE


@dataclass(eq=False, slots=True)
class ItemHistory:
    id: str
    title: str
    origin: tuple[str, str] | None = None  # the id and title that it first had, the same in every session
    introduced_by: str = ""
    status: str = ""  # as stored
    present: bool = False
    lost: Json | None = None  # the outside edit that dropped it, until that is restored or accepted
    set_back: Json | None = None  # the outside edit that reopened it, likewise
    link: Json = field(default_factory=dict)
    touched: bool = False
    started: str | None = None
    finished: str | None = None
    step: str | None = None
    attempts: int = 0
    error: str | None = None
    tokens: int = 0
    item: Item | None = None
    became: "ItemHistory | None" = None


class Ledger:
    def __init__(self, records: list[Json], backlog: Backlog) -> None:
        """`records` are in time order, and may begin with those of the sessions that this one carries on."""
        self.records = records
        self.memories: list[ItemHistory] = []
        self._known: dict[tuple[str, str], ItemHistory] = {}
        self._by_id: dict[str, ItemHistory] = {}
        self._by_title: dict[tuple[str, int], ItemHistory] = {}
        self.undone = {record["undoes"] for record in records if "undoes" in record}
        for record in records:
            self._replay(record)
        self._by_item = self._attach(backlog)

    def of(self, item: Item) -> ItemHistory:
        return self._by_item.get(item) or ItemHistory(item.id, item.title)

    def memory_for(self, entry: Json) -> ItemHistory:
        """The item that an entry of a record names."""
        key = (entry["item"], entry["title"])
        return self._known.get(key) or self._alias(
            self._by_title.get(_title_key(*key)) or self._by_id.get(key[0]), *key
        )

    def _alias(self, memory: ItemHistory | None, item_id: str, title: str) -> ItemHistory:
        if memory is None:
            memory = ItemHistory(item_id, title, (item_id, title))
            self.memories.append(memory)
        memory.id, memory.title = item_id, title
        self._known[item_id, title] = self._by_id[item_id] = self._by_title[_title_key(item_id, title)] = memory
        return memory

    def _introduce(self, entry: Json, status: str, record: Json) -> ItemHistory:
        key = (entry["item"], entry["title"])
        memory = self._alias(self._known.get(key), *key)
        memory.present, memory.lost, memory.status, memory.introduced_by = True, None, status, record["id"]
        return memory

    def _replay(self, record: Json) -> None:
        counts = record["id"] not in self.undone and "undoes" not in record
        for entry in record.get("aliases", ()):
            self._join(entry)
        for change in record.get("changes", ()):
            # A session's first record may be read without those of its parents, when nobody is known yet.
            if (
                "baseline" not in record
                or change.get("field") != "status"
                or (change["item"], change["title"]) in self._known
            ):
                self._replay_change(change, record, counts)
        for entry in record.get("baseline", ()):
            memory = self._introduce(entry, entry.get("status", PLANNED), record)
            memory.link, memory.set_back = entry.get("link", {}), None
        for entry in record.get("links", ()) if counts else ():
            self.memory_for(entry).link = entry.get("link", {})
        for entry in record.get("items", ()) if counts else ():
            _remember(self.memory_for(entry), record)
        for memory in self.memories if record.get("accepts_edits") else ():
            memory.lost = memory.set_back = None

    def _join(self, entry: Json) -> None:
        """An item of another branch that goes on under a new id, or as one with an item of this branch."""
        was, now = (
            self._known.get((entry["was"]["item"], entry["was"]["title"])),
            self._known.get((entry["item"], entry["title"])),
        )
        if was and now and was is not now:
            was.became = now
            now.tokens, now.attempts, now.step, now.error = (
                now.tokens + was.tokens,
                now.attempts + was.attempts,
                now.step or was.step,
                now.error or was.error,
            )
            was.tokens = was.attempts = 0
        elif was:
            self._alias(was, entry["item"], entry["title"])

    def _replay_change(self, change: Json, record: Json, counts: bool) -> None:
        outside = record if record["op"] in (OUTSIDE, MERGE) else None
        name = change.get("field")
        if "added" in change:
            self._introduce(change, change["added"].get("status", PLANNED), record).touched |= counts
        elif "removed" in change:
            memory = self.memory_for(change)
            memory.present, memory.lost = False, outside
        elif name in ("title", "id"):
            key = "item" if name == "id" else name
            old = change | {key: change["from"]}
            memory = self._known.get((old["item"], old["title"])) or self._alias(
                self._known.get((change["item"], change["title"])), old["item"], old["title"]
            )
            self._alias(memory, change["item"], change["title"]).touched |= counts and "baseline" not in record
        else:
            memory = self.memory_for(change)
            memory.touched |= counts and "baseline" not in record
            if name == "status":
                memory.status = change["to"]
                memory.set_back = outside if is_setback(change["from"], change["to"]) else None
                if counts:
                    _note_status(memory, read_status(change["from"] or ""), read_status(change["to"]), record["time"])

    def _attach(self, backlog: Backlog) -> dict[Item, ItemHistory]:
        attached: dict[Item, ItemHistory] = {}
        for item in backlog.walk():
            memory = self._known.get((item.id, item.title))
            if memory and not memory.item:
                attached[item], memory.item = memory, item
        for key in (_title_key, lambda item_id, title: (item_id, 0)):
            waiting: dict[tuple[str, int], list[ItemHistory]] = {}
            for memory in reversed(self.memories):
                if memory.present and not memory.item:
                    waiting.setdefault(key(memory.id, memory.title), []).append(memory)
            for item in backlog.walk() if waiting else ():
                if item not in attached and (found := waiting.get(key(item.id, item.title))):
                    attached[item] = found.pop()
                    attached[item].item = item
        self._attach_twins(attached)
        return attached

    def _attach_twins(self, attached: dict[Item, ItemHistory]) -> None:
        """Two branches can add the same item under two ids, and a merge makes them one."""
        loose = [memory for memory in self.memories if memory.present and not memory.item]
        by_title = {_title_key(item.id, item.title): memory for item, memory in attached.items()} if loose else {}
        for memory in loose:
            twin = memory.became or by_title.get(_title_key(memory.id, memory.title))
            if twin and twin.introduced_by != memory.introduced_by:
                memory.item = twin.item


def _title_key(item_id: str, title: str) -> tuple[str, int]:
    return title, item_id.count(".")


def is_setback(before: str | None, after: str) -> bool:
    return read_status(before or "") == COMPLETE and read_status(after) not in CLOSED


def _note_status(memory: ItemHistory, before: str, after: str, time: str) -> None:
    if after in IN_PROGRESS:
        memory.started = memory.started or time
    memory.attempts += after == IMPLEMENTING or (after in (COMPLETE, FAILED) and before != IMPLEMENTING)
    memory.finished = time if after == COMPLETE else None


def _remember(memory: ItemHistory, record: Json) -> None:
    memory.touched = True
    if record["op"] == "reset":
        memory.started = memory.finished = memory.step = memory.error = None
        memory.attempts = memory.tokens = 0
    memory.step = record.get("step", memory.step)
    memory.error = record.get("error", memory.error)
    memory.tokens += record.get("tokens", 0)


def baseline(backlog: Backlog, links: dict[str, Json]) -> list[Json]:
    """The entries with which a journal begins."""
    return [
        item.mention() | {"status": item.node["status"]} | ({"link": links[item.id]} if links.get(item.id) else {})
        for item in backlog.walk()
    ]
