"""The command that takes a subtask one step further."""

from typing import TYPE_CHECKING

from planner.core.backlog.status import COMPLETE, FAILED, IMPLEMENTING, OBSOLETE
from planner.core.journal.evidence import REVIEW
from planner.core.journal.proof import DISPROVED, PROVED
from planner.core.shell_quotes import quote

if TYPE_CHECKING:
    from planner.services.results.details import Shown
    from planner.services.results.item_views import ItemView


def retry_command(item_id: str) -> str:
    return f'planner mark {item_id} planned --note "your advice"'


def mark_command(item: "ItemView", holder: str | None, *, force: bool = False) -> str:
    """Begins the work or, if it has begun, finishes it."""
    status = "done" if item.status == IMPLEMENTING else "implementing"
    command = f"planner mark {item.id} {status}"
    if force:
        command += " --force"
    if holder:
        command += f" --as {quote(holder)}"
    return command


def next_command(shown: "Shown") -> str | None:
    """None for a parent, and for work that was dropped."""
    item = shown.item
    if item.type != "Subtask" or item.status == OBSOLETE:
        return None
    if item.status == COMPLETE:
        return _after_finishing(shown)
    if shown.hold:
        return shown.answer_with or f"planner mark {item.id} planned"
    if item.status == FAILED:
        return retry_command(item.id)
    if shown.attempt_history and shown.attempt_history[-1].outcome == "under way":
        return "planner log --run"
    if shown.blocked_by:
        return f"planner show {shown.blocked_by[0]}"
    return mark_command(item, shown.claimed_by)


def _after_finishing(shown: "Shown") -> str:
    """Leads to the first evidence that the work lacks."""
    name, proof = shown.item.id, shown.proof
    if shown.followed_by:
        return f"planner show {shown.followed_by[-1]}"
    if proof.state == DISPROVED:
        return retry_command(name)
    if proof.state != PROVED:
        return f"planner verify {name}"
    if REVIEW not in proof.evidence:
        return f"planner review {name}"
    return f"planner trace {name}"
