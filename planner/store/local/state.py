"""Files of local state. One that is missing or damaged counts as empty, and `audit` reports the damage."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from planner.core.fields import Fields, Json, MalformedError
from planner.store.disk import replace_file

T = TypeVar("T")


def read_state(path: Path) -> Json:
    return read_typed_state(path, lambda value: Fields(value).unknown) or {}


def read_typed_state(path: Path, decode: Callable[[object], T]) -> T | None:
    with suppress(OSError, ValueError, RecursionError):
        return decode(json.loads(path.read_bytes()))
    return None


def problem_in_state(path: Path, decode: Callable[[object], object]) -> str | None:
    try:
        decode(json.loads(path.read_bytes()))
    except MalformedError as error:
        return str(error)
    except (ValueError, RecursionError):
        return "this is not JSON"
    except OSError:
        return None
    return None


def write_state(path: Path, value: Json, *, durable: bool = False) -> None:
    replace_file(path, json.dumps(value).encode(), durable=durable)
