"""A line on the terminal that shows a slow command to be at work, and goes when it ends."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle
from typing import TYPE_CHECKING

from planner.cli.output import harmless
from planner.store.activity import current_activity

if TYPE_CHECKING:
    from threading import Event

_QUIET_SECONDS = 0.7


@contextmanager
def showing_progress(name: str) -> Iterator[None]:
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    import threading

    ended = threading.Event()
    painter = threading.Thread(target=_paint, args=(name, ended), daemon=True)
    painter.start()
    try:
        yield
    finally:
        ended.set()
        painter.join()


def _paint(name: str, ended: "Event") -> None:
    began, written = time.monotonic(), 0
    if ended.wait(_QUIET_SECONDS):
        return
    with suppress(OSError):
        width = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
        for mark in cycle("|/-\\"):
            doing = " ".join(harmless(current_activity()).split()) or "working"
            text = f"{mark} planner {name}: {doing} ({time.monotonic() - began:.0f} s)"[:width].ljust(written)
            written = len(text)
            print(f"\r{text}", end="", file=sys.stderr, flush=True)
            if ended.wait(0.15):
                break
        print(f"\r{' ' * written}\r", end="", file=sys.stderr, flush=True)
