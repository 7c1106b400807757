"""The backlog as a tree that fits a screen."""

from typing import TYPE_CHECKING

from rich.text import Text

from planner.cli.screen import Lines, count, fitted, line, status_mark, status_word
from planner.core.backlog.ids import ItemRef
from planner.core.backlog.status import CLOSED, COMPLETE, PLANNED, STATUSES

if TYPE_CHECKING:
    from planner.core.backlog.progress import Progress
    from planner.services.results.items import Branch

_ROOM = 50
_SIBLINGS = 12
_BAR = 20


def progress_line(progress: "Progress") -> Text:
    filled = _BAR * progress.complete // progress.total if progress.total else 0
    points = f"{progress.points_complete:,.10g} of {count(progress.points_total, 'point')}"
    return line(
        ("█" * filled, "green"),
        ("░" * (_BAR - filled), "dim"),
        f" {progress.complete:,} of {count(progress.total, 'subtask')}, {points}",
    )


def tree(branches: list["Branch"], *, everything: bool = False, focus: str = "") -> Lines:
    """All of it if it fits. Otherwise less and less, down to the way to the next subtask."""
    if everything:
        yield from (_row(inner, depth) for branch in branches for inner, depth in _walk(branch, 0))
        return
    for detail in (3, 2, 1, 0):
        rows = _rows(branches, 0, detail, focus)
        if len(rows) <= _ROOM:
            break
    yield from (_row(*row) for row in rows)
    if detail < 3:
        yield line(("Some items are folded. --all lists every one.", "dim"))


def _walk(branch: "Branch", depth: int) -> list[tuple["Branch", int]]:
    return [(branch, depth), *(row for child in branch.children for row in _walk(child, depth + 1))]


def _rows(branches: list["Branch"], depth: int, detail: int, focus: str) -> list[tuple["Branch | str", int]]:
    rows: list[tuple[Branch | str, int]] = []
    shown = branches
    if detail == 0 and len(branches) > _SIBLINGS:
        first = next((position for position, branch in enumerate(branches) if _leads_to(branch, focus)), 0)
        shown = branches[max(first - 2, 0) :][:_SIBLINGS]
    for branch in shown:
        while len(branch.children) == 1 and branch.children[0].title == branch.title:
            branch = branch.children[0]
        rows.append((branch, depth))
        is_unfolded = (
            _leads_to(branch, focus),
            branch.status not in (*CLOSED, PLANNED) or not depth,
            branch.status not in CLOSED,
            True,
        )
        if is_unfolded[0] or is_unfolded[detail]:
            rows += _rows(branch.children, depth + 1, detail, focus)
    return rows + ([(f"… and {len(branches) - len(shown):,} more", depth)] if shown is not branches else [])


def _leads_to(branch: "Branch", focus: str) -> bool:
    return ItemRef.parse(branch.id).contains(ItemRef.parse(focus))


def _row(branch: "Branch | str", depth: int) -> Text:
    if isinstance(branch, str):
        return line("  " * depth, (branch, "dim"))
    if branch.type != "Subtask":
        tail = line((f"  {branch.complete}/{branch.total}" if branch.children else "  empty", "dim"))
    else:
        is_plain = branch.status in (PLANNED, COMPLETE)
        tail = (
            line()
            if is_plain
            else line("  ", status_word(branch.status if branch.status in STATUSES else branch.status[:24]))
        )
    return fitted("  " * depth, status_mark(branch.status), " ", (branch.id, "cyan"), " ", branch.title, tail=tail)
