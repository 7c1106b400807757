"""Waiting for git's index. An editor or a shell prompt may lock it at any moment, and git then fails at once."""

import time
from collections.abc import Iterator

LOCK = "index.lock"
_PATIENCE_SECONDS = 5
_FATAL = 128  # a hook's refusal exits with 1, whatever the hook prints


def patient_tries() -> Iterator[None]:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    yield
    while time.monotonic() < deadline:
        time.sleep(0.03)
        yield


def met_the_lock(exit_code: int, said: str) -> bool:
    return exit_code == _FATAL and LOCK in said
