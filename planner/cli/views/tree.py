"""The backlog as a tree that fits a screen."""

from typing import TYPE_CHECKING

from planner.cli.screen import Lines, count, fitted, line, status_mark, status_word
from planner.cli.styled_text import Text
from planner.core.backlog.ids import ItemRef
from planner.core.backlog.status import CLOSED, COMPLETE, PLANNED

if TYPE_CHECKING:
    from planner.core.backlog.progress import Progress
    from planner.services.results.item_views import Branch

_ROOM = 50
_SIBLINGS = 12
_BAR = 20
_ALL, _OPEN, _STARTED, _FOCUS = range(4)  # which branches are unfolded, from most to fewest


def progress_line(progress: "Progress") -> Text:
    filled = _BAR * progress.complete // progress.total if progress.total else 0
    points = f"{progress.points_complete:,.10g} of {count(progress.points_total, 'point')}"
    return line(
        ("█" * filled, "green"),
        ("░" * (_BAR - filled), "dim"),
        f" {progress.complete:,} of {count(progress.total, 'subtask')}, {points}",
    )


def tree(branches: list["Branch"], *, everything: bool = False, focus: str = "") -> Lines:
    """Draw the backlog, with what is finished folded.

    If the rest does not fit, more and more is folded, down to the way to the subtask in `focus`.
    """
    if everything:
        yield from _every_row(branches, depth=0)
        return
    for detail in (_OPEN, _STARTED, _FOCUS):
        rows = _rows(branches, depth=0, detail=detail, focus=focus)
        if len(rows) <= _ROOM:
            break
    for branch, depth in rows:
        yield _row(branch, depth)
    if detail != _OPEN or len(rows) < len(_rows(branches, depth=0, detail=_ALL, focus=focus)):
        yield line(("Some items are folded. --all lists every one.", "dim"))


def _every_row(branches: list["Branch"], depth: int) -> Lines:
    for branch in branches:
        yield _row(branch, depth)
        yield from _every_row(branch.children, depth + 1)


def _rows(branches: list["Branch"], depth: int, detail: int, focus: str) -> list[tuple["Branch | str", int]]:
    rows: list[tuple[Branch | str, int]] = []
    shown = branches
    if detail == _FOCUS and len(branches) > _SIBLINGS:
        start = max(_position_of(focus, branches) - 2, 0)
        shown = branches[start : start + _SIBLINGS]
    for branch in shown:
        while len(branch.children) == 1 and branch.children[0].title == branch.title:
            branch = branch.children[0]
        rows.append((branch, depth))
        if _leads_to(branch, focus) or _is_unfolded(branch, depth, detail):
            rows += _rows(branch.children, depth + 1, detail, focus)
    if len(shown) < len(branches):
        rows.append((f"… and {len(branches) - len(shown):,} more", depth))
    return rows


def _position_of(focus: str, branches: list["Branch"]) -> int:
    for position, branch in enumerate(branches):
        if _leads_to(branch, focus):
            return position
    return 0


def _is_unfolded(branch: "Branch", depth: int, detail: int) -> bool:
    if detail == _OPEN:
        return branch.status not in CLOSED
    if detail == _STARTED:
        return depth == 0 or branch.status not in (*CLOSED, PLANNED)
    return detail == _ALL


def _leads_to(branch: "Branch", focus: str) -> bool:
    return ItemRef.parse(branch.id).contains(ItemRef.parse(focus))


def _row(branch: "Branch | str", depth: int) -> Text:
    if isinstance(branch, str):
        return line("  " * depth, (branch, "dim"))
    if branch.type != "Subtask":
        done = f"{branch.complete}/{branch.total}" if branch.children else "empty"
        tail = line((f"  {done}", "dim"))
    elif branch.status in (PLANNED, COMPLETE):
        tail = line()
    else:
        tail = line("  ", status_word(branch.status[:24]))  # an unknown status may be of any length
    return fitted("  " * depth, status_mark(branch.status), " ", (branch.id, "cyan"), " ", branch.title, tail=tail)
