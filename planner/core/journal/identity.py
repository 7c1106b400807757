"""An item's identity: the one thing about it that no renumbering, retitling or merge changes.

It is derived from where the item first appeared, so every clone works out the same one without writing anything.
"""

from planner.core.backlog.changes import Mention
from planner.core.backlog.tree import Backlog
from planner.core.hashes import fingerprint
from planner.core.journal.records import REREAD, Record

_CREATING_OPS = ("add", "import", REREAD)


def identity_in_session(session_key: str, item: Mention) -> str:
    """For an item that a session began with, or that was added by hand. Two branches that make one session agree."""
    return _derive(session_key, item.id, item.title)


def identity_in_foreign_session(session_key: str, item: Mention) -> str:
    """Until planner first writes to another tool's session, no retitling is on record. So only the id counts."""
    return _derive(session_key, item.id)


def identity_from_record(record: Record, item: Mention) -> str:
    """No two records share an id, so an item that takes a freed id and title is still another item."""
    return _derive(record.id, item.id, item.title)


def creates_items(record: Record) -> bool:
    """Whether the items that it adds are new. Any other record that adds an item may be bringing one back."""
    return record.op in _CREATING_OPS


def are_known_to_differ(one: str | None, other: str | None) -> bool:
    """An item whose identity is not known may be any."""
    if not one or not other:
        return False
    return one != other


def identify_new_items(backlog: Backlog, session_key: str) -> None:
    for item in backlog.walk():
        item.identity = item.identity or identity_in_session(session_key, item.as_mention())


def _derive(*parts: str) -> str:
    return fingerprint("\n".join(parts))
