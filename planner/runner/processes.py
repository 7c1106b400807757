"""Running a command so that nothing which it starts outlives it."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

TIMED_OUT = 124  # as timeout(1) has it
# Every process inherits it, so it finds descendants that left their group, and orphans after a crash.
_OWNER = "PLANNER_PROCESS"
_GRACE_SECONDS = 3
_NO_GROUP = 0  # that of the kernel's threads. Each command gets a group of its own, so none of ours is in it


class Ended(NamedTuple):
    exit: int
    seconds: float
    timed_out: bool


class Stopped(Exception):
    """A signal, or the caller, asked for the work to stop."""


class CannotStart(OSError):
    """The system would not start the program."""


class Processes:
    def __init__(self) -> None:
        self.run_id = os.urandom(6).hex()
        self.stop = threading.Event()

    @contextmanager
    def stopping_on_signals(self) -> Iterator[None]:
        """Makes a signal set `stop`, and not end this process."""
        earlier = {number: signal.signal(number, lambda *_: self.stop.set()) for number in _signals_to_catch()}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def run(
        self,
        command: str | Sequence[str],
        folder: Path,
        output: Path,
        *,
        seconds: float,
        stdin: Path | None = None,
        errors: Path | None = None,
        environment: Mapping[str, str] = {},
        meanwhile: Callable[[], None] = lambda: None,
        should_end: Callable[[], bool] = lambda: False,
        is_stoppable: bool = True,
    ) -> Ended:
        """Runs a command, in a shell if it is text. Output goes to files, so that it fills no pipe or memory."""
        if is_stoppable and self.stop.is_set():
            raise Stopped
        owner, began = f"{self.run_id}/{os.urandom(4).hex()}", time.monotonic()
        output.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as files:
            source = files.enter_context(open(stdin, "rb")) if stdin else subprocess.DEVNULL
            stdout = files.enter_context(open(output, "wb"))
            stderr = files.enter_context(open(errors, "wb")) if errors else subprocess.STDOUT
            try:
                child = subprocess.Popen(
                    command,
                    shell=isinstance(command, str),
                    cwd=folder,
                    env={**os.environ, **environment, _OWNER: owner},
                    stdin=source,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                )
            except OSError as error:
                raise CannotStart(error.errno, error.strerror, error.filename) from error
        timed_out = False
        try:
            while not _has_ended(child):
                if timed_out or should_end():
                    break
                if is_stoppable and self.stop.is_set():
                    raise Stopped
                meanwhile()
                timed_out = time.monotonic() - began > seconds
            took = round(time.monotonic() - began, 2)
        finally:
            end_processes(owner, child)
        return Ended(TIMED_OUT if timed_out else child.returncode, took, timed_out)


def _signals_to_catch() -> list[int]:
    if threading.current_thread() is not threading.main_thread():
        return []  # only that one may set a handler
    numbers: list[int] = [signal.SIGINT]
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)  # Windows has no SIGHUP
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            numbers.append(number)
    return numbers


def _has_ended(child: "subprocess.Popen[bytes]") -> bool:
    with suppress(subprocess.TimeoutExpired):
        child.wait(0.05)
    return child.returncode is not None


def end_processes(owner: str, child: "subprocess.Popen[bytes] | None" = None) -> None:
    """Ends the processes of a run or of one command: first by asking, then by killing."""
    deadline = time.monotonic() + _GRACE_SECONDS
    groups = {child.pid} if child else set()
    asked: set[int] = set()
    while True:
        found = _owned_by(owner, groups)  # each time, as one may start another while it ends
        if not found or time.monotonic() > deadline + _GRACE_SECONDS:
            break
        for process in found:
            with suppress(psutil.Error):
                if time.monotonic() > deadline:
                    process.kill()
                elif process.pid not in asked:
                    asked.add(process.pid)
                    process.terminate()
        time.sleep(0.02)
    if child:
        child.wait()


def _owned_by(owner: str, groups: set[int]) -> list[psutil.Process]:
    """Finds the processes, with the rest of each group that one of them leads."""
    living: dict[int, int | None] = {}  # with the group of each
    found = {}
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            group = None if sys.platform == "win32" else os.getpgid(pid)
            if group == _NO_GROUP:
                continue
            living[pid] = group
            process = psutil.Process(pid)
            if pid != os.getpid() and _is_owned_by(process, owner):
                found[pid] = process
                if pid == group:
                    groups.add(pid)
    for pid, group in living.items():
        with suppress(psutil.Error):
            if group in groups and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                found.setdefault(pid, psutil.Process(pid))
    return list(found.values())


def _is_owned_by(process: psutil.Process, owner: str) -> bool:
    """Compares whole ids, since one that is read from a damaged file must match nothing."""
    command_id = process.environ().get(_OWNER)
    if not command_id:
        return False
    run_id = command_id.partition("/")[0]
    return owner in (command_id, run_id)
