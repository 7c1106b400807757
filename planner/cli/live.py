"""A run as it happens: a table of its agents on a terminal, and plain lines elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, TextIO

from rich.console import Group
from rich.live import Live

from planner.cli.screen import console, fitted, line
from planner.cli.text import Text
from planner.core.backlog.nodes import shorten
from planner.runner.results import RunEvent

_LOOKS = {
    "done": ("✓", "green"),
    "failed": ("✗", "red"),
    "retry": ("↻", "yellow"),
    "held": ("○", "yellow"),
    "stopped": ("○", "dim"),
    "step": ("◐", "dim"),
}


class _Row(NamedTuple):
    event: RunEvent
    since: float


@contextmanager
def watching(*, as_json: bool) -> Iterator[Callable[[RunEvent], None]]:
    """With --json, stdout holds one object, so the lines go to stderr."""
    if as_json or not console().is_terminal:
        yield lambda event: _write(event, sys.stderr if as_json else sys.stdout)
        return
    rows: dict[str | None, _Row] = {}
    live = Live(console=console(), transient=True, refresh_per_second=2, get_renderable=lambda: _table(rows))

    def watch(event: RunEvent) -> None:
        earlier = rows.get(event.agent)
        if event.kind == "step":
            rows[event.agent] = _Row(event, earlier.since if earlier else time.monotonic())
            return
        if event.kind not in ("notice", "retry"):
            rows.pop(event.agent, None)
        with suppress(OSError):
            live.console.print(_line(event))

    live.start()
    try:
        yield watch
    finally:
        with suppress(OSError):
            live.stop()


def _write(event: RunEvent, stream: TextIO) -> None:
    """After a hang-up nobody reads, and the run must still clear up."""
    if event.kind != "step" or event.text in ("agent", "review"):
        with suppress(OSError):
            stream.write(f"{_line(event)}\n")
            stream.flush()


def _line(event: RunEvent) -> Text:
    if event.kind == "notice":
        return line(("warning: ", "yellow"), event.text)
    said = f"{event.kind}, {event.text}"
    if event.kind == "step":
        said = "under review" if event.text == "review" else f"started by {event.agent}"
    cost = f" (${event.cost:,.2f})" if event.cost and event.kind != "step" else ""
    name = f"{event.id} " if event.id else ""
    return line(_LOOKS[event.kind], " ", (name, "cyan"), f"{shorten(event.title or '', 50)}: {said}{cost}")


def _table(rows: dict[str | None, _Row]) -> Group:
    lines = []
    for event, since in sorted(rows.copy().values(), key=lambda row: row.event.agent or ""):
        minutes, seconds = divmod(int(time.monotonic() - since), 60)
        tail = f"  {event.text:<10} {minutes:>3}:{seconds:02}" + (f"  ${event.cost:,.2f}" if event.cost else "")
        lines.append(fitted((f"{event.agent}  ", "dim"), (event.id or "", "cyan"), f" {event.title}", tail=tail))
    return Group(*lines)
