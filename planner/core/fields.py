"""Reading a stored JSON object into a typed record. The quick commands do this, and cannot afford pydantic."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any, TypeVar

Json = dict[str, Any]
T = TypeVar("T")

_KIND_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


class MalformedError(ValueError):
    """A stored value has the wrong shape. The message says which key is wrong, and how."""


class Fields:
    """Takes keys out one by one, checking each. What is left in `unknown` is for the record to keep."""

    __slots__ = ("unknown",)

    def __init__(self, value: object) -> None:
        if not isinstance(value, dict):
            raise MalformedError("an object is expected")
        self.unknown: Json = value.copy()

    def optional(self, key: str, kind: type[T]) -> T | None:
        value = self.unknown.pop(key, None)
        if value is None or type(value) is kind:
            return value
        raise MalformedError(f"'{key}' must be {_KIND_NAMES[kind]}")

    def required(self, key: str, kind: type[T]) -> T:
        value = self.optional(key, kind)
        if value is None:
            raise MalformedError(f"'{key}' is missing")
        return value

    def text(self, key: str) -> str:
        return self.optional(key, str) or ""

    def flag(self, key: str) -> bool:
        return bool(self.optional(key, bool))

    def amount(self, key: str) -> float | None:
        value = self.unknown.pop(key, None)
        if value is None:
            return None
        if type(value) in (int, float) and 0 <= value < 1e12:
            return float(value)
        raise MalformedError(f"'{key}' must be a number, and not a negative one")

    def time(self, key: str) -> str:
        text = self.required(key, str)
        with suppress(ValueError):
            if datetime.fromisoformat(text).tzinfo:
                return text
        raise MalformedError(f"'{key}' must be a time such as 2026-01-31T14:00:00Z")

    def each(self, key: str, decode: Callable[[Any], T]) -> list[T]:
        if key not in self.unknown:
            return []
        entries = self.optional(key, list) or []
        try:
            return [decode(entry) for entry in entries]
        except MalformedError as error:
            raise MalformedError(f"in '{key}', {error}") from None

    def table(self, key: str, decode: Callable[[Any], T]) -> dict[str, T]:
        if key not in self.unknown:
            return {}
        entries = self.optional(key, dict) or {}
        try:
            return {name: decode(entry) for name, entry in entries.items()}
        except MalformedError as error:
            raise MalformedError(f"in '{key}', {error}") from None

    def texts(self, key: str) -> list[str]:
        return self.each(key, as_text)


def as_text(value: object) -> str:
    if not isinstance(value, str):
        raise MalformedError("text is expected")
    return value


def as_number(value: object) -> int:
    if type(value) is not int:
        raise MalformedError("a whole number is expected")
    return value


def as_texts(value: object) -> list[str]:
    if not isinstance(value, list):
        raise MalformedError("a list is expected")
    return [as_text(entry) for entry in value]


def as_text_table(value: object) -> dict[str, str]:
    return {name: as_text(entry) for name, entry in Fields(value).unknown.items()}


def without_empty(values: Json) -> Json:
    return {key: value for key, value in values.items() if value}
