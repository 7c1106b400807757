"""Whether `find` would act on a path. Where a test cannot be worked out, both of its answers are followed."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from planner.core.guard.actions import UNKNOWN, unescaped

ACT = "-act"  # stands in an expression for the action that is judged
Answers = set[bool]  # one, or both where it cannot be told

_WITHOUT_VALUE = {"-empty", "-readable", "-writable", "-executable", "-nouser", "-nogroup", "-prune", "-false", ACT}
_ALWAYS_TRUE = {"-true", "-depth", "-xdev", "-mount", "-follow", "-noleaf", "-daystart", "-print", "-print0", "-ls"}
_SETTINGS = {"-maxdepth", "-mindepth", "-regextype", "-printf"}
_PASSING = {*_ALWAYS_TRUE, *_SETTINGS, ACT, "-prune"}
_BLOCKS = {"c": 1, "w": 2, "": 512, "b": 512, "k": 2**10, "M": 2**20, "G": 2**30}


class Found(NamedTuple):
    printed: str
    is_folder: bool
    size: int = 0


class _Outcome(NamedTuple):
    passed: bool = True
    acted: bool = False
    pruned: bool = False


_Test = Callable[[Found, _Outcome], set[_Outcome]]


def find_acts(expression: Sequence[str], way: list[Found]) -> Answers:
    """Whether the expression acts on the last of `way`, which leads there from where the search starts."""
    depths = {name: int(value) for name, value in pairwise(expression) if name.endswith("depth") and value.isdigit()}
    lowest = depths.get("-mindepth", 0)
    if not lowest <= len(way) - 1 <= depths.get("-maxdepth", len(way)):
        return {False}
    test, answers = _Parser(expression).either(), set()
    for folder in way[lowest:-1]:
        pruned = {outcome.pruned for outcome in test(folder, _Outcome())}
        if pruned == {True}:
            return {False}
        if True in pruned:
            answers.add(False)
    return answers | {outcome.acted for outcome in test(way[-1], _Outcome())}


class _Parser:
    def __init__(self, expression: Sequence[str]) -> None:
        self._words = [unescaped(word) for word in reversed(expression)]

    def either(self) -> _Test:
        test = self._both()
        while self._words and self._words[-1] in ("-o", "-or"):
            self._words.pop()
            test = _followed_by(test, self._both(), after=False)
        return test

    def _both(self) -> _Test:
        test = _primary("-true", "")
        while self._words and self._words[-1] not in ("-o", "-or", ")"):
            test = _followed_by(test, self._one(), after=True)
        return test

    def _one(self) -> _Test:
        word = self._words.pop() if self._words else "-true"
        if word in ("!", "-not"):
            inner = self._one()
            return lambda found, so_far: {own._replace(passed=not own.passed) for own in inner(found, so_far)}
        if word == "(":
            inner = self.either()
            del self._words[-1:]
            return inner
        if word in ("-a", "-and", ","):
            return _primary("-true", "")
        takes_no_value = word in _WITHOUT_VALUE or word in _ALWAYS_TRUE
        if takes_no_value or not self._words:
            return _primary(word, "")
        return _primary(word, self._words.pop())


def _followed_by(first: _Test, second: _Test, *, after: bool) -> _Test:
    """Join two tests. The second is tried only where the first gave the answer `after`."""

    def test(found: Found, so_far: _Outcome) -> set[_Outcome]:
        outcomes = set()
        for outcome in first(found, so_far):
            if outcome.passed == after:
                outcomes.update(second(found, outcome))
            else:
                outcomes.add(outcome)
        return outcomes

    return test


def _primary(name: str, value: str) -> _Test:
    def test(found: Found, so_far: _Outcome) -> set[_Outcome]:
        answer = _answer(name, value, found)
        acted = so_far.acted or name == ACT
        pruned = so_far.pruned or name == "-prune"
        if answer is None:
            return {_Outcome(True, acted, pruned), _Outcome(False, acted, pruned)}
        return {_Outcome(answer, acted, pruned)}

    return test


def _answer(name: str, value: str, found: Found) -> bool | None:
    """What one test says of a path. None if that cannot be worked out."""
    if name in _PASSING:
        return True
    if UNKNOWN in value:
        return None
    if name in ("-name", "-iname", "-path", "-ipath", "-wholename"):
        return _name_matches(name, value, found.printed)
    if name in ("-regex", "-iregex"):
        return regex_matches(f"^(?:{value})$", found.printed, ignore_case=name == "-iregex")
    if name in ("-type", "-xtype"):
        letter = "d" if found.is_folder else "f"
        return letter in value.split(",")
    if name == "-size":
        return _size_matches(value, found.size)
    if name in ("-empty", "-false"):
        return False
    return None


def _size_matches(typed: str, size: int) -> bool | None:
    parts = re.fullmatch(r"([+-]?)([0-9]{1,18})([cwbkMG]?)", typed)
    if not parts:
        return None
    sign, number, unit = parts.groups()
    blocks = -(-size // _BLOCKS[unit])  # rounded up
    if sign == "+":
        return blocks > int(number)
    if sign == "-":
        return blocks < int(number)
    return blocks == int(number)


def _name_matches(test: str, pattern: str, path: str) -> bool:
    if test in ("-name", "-iname"):
        path = path.rpartition("/")[2]
    if test in ("-iname", "-ipath"):
        path, pattern = path.lower(), pattern.lower()
    return fnmatchcase(path, pattern)


def regex_matches(pattern: str, text: str, *, ignore_case: bool = False) -> bool | None:
    """Whether a pattern is found in a text. None if it is malformed.

    grep and find write groups with or without backslashes, by their dialect, and both are read as groups.
    """
    try:
        return bool(re.search(re.sub(r"\\([(|){}])", r"\1", pattern), text, re.I if ignore_case else 0))
    except re.error:
        return None
