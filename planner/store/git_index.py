"""Waiting for git's index. An editor or a shell prompt may lock it at any moment, and git then fails at once."""

import time
from collections.abc import Iterator

from planner.store.git_process import FATAL

LOCK = "index.lock"
_PATIENCE_SECONDS = 5


def patient_tries() -> Iterator[None]:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    yield
    while time.monotonic() < deadline:
        time.sleep(0.03)
        yield


def met_the_lock(exit_code: int, said: str) -> bool:
    return exit_code == FATAL and LOCK in said
