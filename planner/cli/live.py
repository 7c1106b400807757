"""A run as it happens: a table of its agents on a terminal, and plain lines elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple, TextIO

from rich.console import Group
from rich.live import Live

from planner.cli.screen import console, fitted, line
from planner.cli.styled_text import Text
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
_STEPS_TOLD = {"agent": "started by {agent}", "review": "under review"}  # in a log, where there is no table


class _Row(NamedTuple):
    event: RunEvent
    since: float
    doing: str = ""


@contextmanager
def watching(*, as_json: bool, verbose: bool) -> Iterator[Callable[[RunEvent], None]]:
    """Gives the function that shows each event. With --json, stdout holds one object, so lines go to stderr."""
    if as_json or not console().is_terminal:
        yield partial(_write, stream=sys.stderr if as_json else sys.stdout, verbose=verbose)
        return
    rows: dict[str | None, _Row] = {}
    live = Live(console=console(), transient=True, refresh_per_second=2, get_renderable=lambda: _table(rows))

    def watch(event: RunEvent) -> None:
        _update(rows, event)
        if event.kind == "step":
            return
        if verbose or event.kind != "activity":
            with suppress(OSError):
                for text in _lines(event):
                    live.console.print(text)

    live.start()
    try:
        yield watch
    finally:
        with suppress(OSError):
            live.stop()


def _update(rows: dict[str | None, _Row], event: RunEvent) -> None:
    earlier = rows.get(event.agent)
    if event.kind == "step":
        rows[event.agent] = _Row(event, earlier.since if earlier else time.monotonic())
    elif event.kind == "activity" and earlier:
        rows[event.agent] = earlier._replace(doing=shorten(event.text))
    elif event.kind != "retry":
        rows.pop(event.agent, None)


def _write(event: RunEvent, stream: TextIO, *, verbose: bool) -> None:
    if verbose or not _is_detail(event):
        with suppress(OSError):  # after a hang-up nobody reads, and the run must still clear up
            stream.write("".join(f"{text}\n" for text in _lines(event)))
            stream.flush()


def _is_detail(event: RunEvent) -> bool:
    if event.kind == "step":
        return event.text not in _STEPS_TOLD
    return event.kind == "activity"


def _lines(event: RunEvent) -> list[Text]:
    if event.kind == "notice":
        return [line(("warning: ", "yellow"), event.text)]
    if event.kind == "waiting":
        return [line(("waiting: ", "yellow"), event.text)]
    if event.kind == "activity":
        return [line((f"  {event.id or event.title} | ", "dim"), text) for text in event.text.splitlines()]
    said = f"{event.kind}, {event.text}"
    if event.kind == "step":
        said = _STEPS_TOLD.get(event.text, event.text).format(agent=event.agent)
    elif event.cost:
        said += f" (${event.cost:,.2f})"
    name = f"{event.id} " if event.id else ""
    return [line(_LOOKS[event.kind], " ", (name, "cyan"), f"{shorten(event.title or '', 50)}: {said}")]


def _table(rows: dict[str | None, _Row]) -> Group:
    lines = []
    for event, since, doing in sorted(rows.copy().values(), key=lambda row: row.event.agent or ""):
        minutes, seconds = divmod(int(time.monotonic() - since), 60)
        tail = f"  {event.text:<10} {minutes:>3}:{seconds:02}"
        if event.cost:
            tail += f"  ${event.cost:,.2f}"
        lines.append(fitted((f"{event.agent}  ", "dim"), (event.id or "", "cyan"), f" {event.title}", tail=tail))
        if doing:
            lines.append(fitted((f"  {doing}", "dim")))
    return Group(*lines)
