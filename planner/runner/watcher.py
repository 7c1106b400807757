"""Following an agent's output while it is written, to show what the agent is doing."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from planner.hosts.base import Agent
from planner.hosts.replies import event_in

# The most that one look takes in, so that a flood of output cannot hold up the time limit.
_MOST_BYTES = 2**22
_MOST_LINES = 10_000
_LEFT_OUT = "… (more is in the log)".encode()


class Watcher:
    def __init__(self, agent: Agent, stdout: Path, stderr: Path, watch: Callable[[str], None]) -> None:
        self._agent, self._watch = agent, watch
        self._stdout, self._stderr = _GrowingFile(stdout), _GrowingFile(stderr)
        self._fragments: list[str] = []

    def look(self, *, is_last: bool = False) -> None:
        """Pass on what has been written since the last look."""
        if not self._agent.prints_events:
            self._tell(self._stdout.new_lines(is_last) + self._stderr.new_lines(is_last))
            return
        for event in map(event_in, self._stdout.new_lines(is_last)):
            if fragment := self._agent.fragment(event):
                self._fragments.append(fragment)
            else:
                self._tell_fragments()
                self._tell(self._agent.activity(event))
        if is_last:
            self._tell_fragments()

    def _tell_fragments(self) -> None:
        """Passes the pieces on as one text, since half a secret cannot be masked."""
        self._tell(["".join(self._fragments)])
        self._fragments.clear()

    def _tell(self, texts: list[str]) -> None:
        for text in texts:
            if text.strip():
                self._watch(text.encode(errors="replace").decode())  # JSON can hold half a surrogate pair


class _GrowingFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._position = 0
        self._unfinished = b""
        self._is_skipping = False  # the rest of a line whose start was left out

    def new_lines(self, is_last: bool) -> list[str]:
        """The lines that have been finished since the last call. A carriage return ends one too."""
        added = self._read()
        if not added and not is_last:
            return []
        lines = (self._unfinished + added).splitlines(keepends=True)
        self._unfinished = b""
        ends_in_mid_line = bool(lines) and not lines[-1].endswith((b"\n", b"\r"))
        if ends_in_mid_line and not is_last:
            self._unfinished = lines.pop()
        if lines and self._is_skipping:
            lines[0], self._is_skipping = _LEFT_OUT, False
        if len(lines) > _MOST_LINES:
            lines = [_LEFT_OUT, *lines[-_MOST_LINES:]]
        return [line.decode(errors="replace").rstrip() for line in lines]

    def _read(self) -> bytes:
        with suppress(OSError), open(self._path, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            if len(self._unfinished) + size - self._position > _MOST_BYTES:
                self._position = max(self._position, size - _MOST_BYTES)
                self._unfinished, self._is_skipping = b"", True
            file.seek(self._position)
            added = file.read(max(size - self._position, 0))
            self._position += len(added)
            return added
        return b""
