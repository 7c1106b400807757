"""Values that follow from a PRD's text, kept in the cache between commands."""

import io
import json
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from planner.core.hashes import fingerprint
from planner.store.cache import CacheEntry
from planner.store.project import Project

T = TypeVar("T")


class CachedValue(Generic[T]):
    """A cache entry for text, numbers, containers, and core's named tuples and enums.

    The settings and planner's own code are inputs of each.
    """

    def __init__(self, project: Project, name: str, *inputs: str) -> None:
        self._entry = CacheEntry(project, name, _build(), json.dumps(project.settings.sections), *inputs)

    def read(self) -> T | None:
        if content := self._entry.read():
            with suppress(pickle.UnpicklingError):
                return cast(T, _Reader(io.BytesIO(content)).load())
        return None

    def write(self, value: T) -> None:
        content = io.BytesIO()
        _Writer(content).dump(value)
        self._entry.write(content.getvalue())

    def or_else(self, work_out: Callable[[], T], *, keep: bool) -> T:
        value = self.read()
        if value is None:
            value = work_out()
            if keep:
                self.write(value)
        return value


@cache
def _build() -> str:
    """A fingerprint of planner's own files, since an install from git changes the code and keeps the version."""
    files = []
    for folder, inner, names in os.walk(Path(__file__).parent.parent):
        inner[:] = sorted(name for name in inner if name != "__pycache__")
        files += [os.path.join(folder, name) for name in sorted(names)]
    return fingerprint(" ".join(str(os.stat(file).st_mtime_ns) for file in files))


class _Writer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return type(value), (value.value,)
        return NotImplemented


class _Reader(pickle.Unpickler):
    """Reads only plain values. An agent may write to the local state, so nothing in it may run code."""

    def find_class(self, module: str, name: str) -> type:
        if module.startswith("planner.core.") and name.isidentifier():
            with suppress(ImportError, AttributeError):
                found = super().find_class(module, name)
                if isinstance(found, type) and issubclass(found, (tuple, Enum)):
                    return found
        raise pickle.UnpicklingError(f"{module}.{name} is no plain value")
