"""A requirement's status, priority and deferral. They are said about it, and are no part of what it asks for."""

import re
from functools import lru_cache
from typing import NamedTuple

from planner.core.prd.vocabulary import Match, is_syllable, lists_of, matches, terms

PRIORITY_LISTS = ("attributes.critical", "attributes.high", "attributes.medium", "attributes.low")
_STATUS_LISTS = ("attributes.done", "attributes.open", "attributes.deferred")
_KNOWN = frozenset({*PRIORITY_LISTS, *_STATUS_LISTS, "attributes.status", "attributes.priority"})

_LONGEST_TAIL = 50
_LONGEST_TAG = 200
DONE_MARKS = "✅✔✓☑"
CROSS_MARKS = "❌✗✘🚫⛔"
_OTHER_MARKS = "🚧⏳🔄⬜☐🔲🟡🟢🔴🟠⚪📋🔜⏸⚠⭕"
_MARKS = re.compile(f" ?[{DONE_MARKS}{CROSS_MARKS}{_OTHER_MARKS}]\ufe0f? ?")
_BRACKETED = re.compile(r" ?(?:[(（\[【]([^()（）\[\]【】]{1,60})[)）\]】](?!\()|`(P[0-4])`)")
_TRAILING = re.compile(r"(?: [—–-]{1,2} |[—–])([^—–]{1,40}?)\.?$|(?<=[a-z.]) ([A-Z]{3,12}(?: [A-Z]{2,12})?)\.?$")
_LEADING = re.compile(r"^(?:([^:：]{1,24})[:：] ?|(P[0-4](?:\.[0-9])?)(?: [—–-])? )(?=.)")
_MAY_HOLD_A_TAG = re.compile(r"[(\[`:~-]|[A-Z][A-Z0-9]")
_FIELD = re.compile(r"([^:：]{1,32})[:：] ?(.*)", re.S)
_STRUCK = re.compile(r"~~(.+)~~(.{0,80})", re.S)


class Attributes(NamedTuple):
    is_done: bool | None = None  # None where nothing is said
    priority: int | None = None  # 0 comes first
    is_deferred: bool = False

    def over(self, weaker: "Attributes") -> "Attributes":
        """These, with whatever they leave unsaid taken from `weaker`."""
        return Attributes(
            weaker.is_done if self.is_done is None else self.is_done,
            weaker.priority if self.priority is None else self.priority,
            self.is_deferred or weaker.is_deferred,
        )


NOTHING_SAID = Attributes()


@lru_cache(maxsize=16384)
def read_tag(text: str) -> Attributes | None:
    """None unless the text only gives a status or a priority, as `Done in v0.3` and `Priority: P1` do."""
    if len(text) > _LONGEST_TAG:
        return None
    words = terms(text)
    found = [match for match in matches(words) if match.lists & _KNOWN]
    found = [match for match in found if not any(_covers(other, match) for other in found)]
    said = {at for match in found for at in range(match.start, match.end)}
    rest = [word for at, word in enumerate(words) if at not in said]
    is_remark = all(_is_aside(word) for word in rest) and len([word for word in rest if is_syllable(word)]) <= 1
    marked = _from_marks(text)
    if not is_remark or not (found or (marked and not words)):
        return None
    lists = frozenset().union(*(match.lists for match in found))
    if not marked and lists.isdisjoint((*PRIORITY_LISTS, *_STATUS_LISTS)):
        return None
    is_done = None
    if not lists.isdisjoint(("attributes.done", "attributes.open")):
        is_done = "attributes.open" not in lists
    priority = next(
        (PRIORITY_LISTS.index(name) for match in found for name in PRIORITY_LISTS if name in match.lists), None
    )
    return Attributes(is_done, priority, "attributes.deferred" in lists and not is_done).over(marked or NOTHING_SAID)


def _covers(match: Match, other: Match) -> bool:
    return match != other and match.start <= other.start and other.end <= match.end


def _is_aside(word: str) -> bool:
    """A date, a version or a small word, beside a status."""
    return bool(re.fullmatch(r"v?[0-9]+|mvp|pr|since|until|as", word)) or is_syllable(word) or word in _SMALL_WORDS


_SMALL_WORDS = frozenset({"in", "on", "to", "for", "of", "the", "a", "now", "already", "phase", "release", "version"})


def _from_marks(text: str) -> Attributes | None:
    if text.isascii() or not _MARKS.search(text):
        return None
    return Attributes(is_done=any(mark in text for mark in DONE_MARKS))


def split_field(text: str) -> tuple[str, str] | None:
    """`Priority` and `High`, from `Priority: High`."""
    field = _FIELD.match(text)
    return (field[1].strip("-*+ "), field[2]) if field else None


def read_field(text: str) -> Attributes | None:
    """None unless the line is a field that gives a status or a priority."""
    name, value = split_field(text) or ("", "")
    if lists_of(name).isdisjoint(("attributes.status", "attributes.priority")):
        return None
    return read_cell(value)


def read_cell(value: str) -> Attributes:
    """A value that is known to be a status or a priority, whatever remark follows it."""
    opening = re.split(r"[(（,;，]| [—–-] ", value, maxsplit=1)[0]
    if box := re.fullmatch(r"\s*(?:- )?\[(.)\]\s*", opening):
        return Attributes(is_done=box[1] in "xX")
    return read_tag(value) or read_tag(opening) or _from_marks(value) or NOTHING_SAID


@lru_cache(maxsize=16384)
def split_attributes(line: str) -> tuple[str, Attributes]:
    """A heading or a requirement's first line without its marks and tags, and what those say."""
    said = NOTHING_SAID
    if line.isascii() and not _MAY_HOLD_A_TAG.search(line):
        return line, said
    edges = line[:3] + line[-3:]
    if marked := _from_marks(edges):
        said = marked
    line = line if line.isascii() else _MARKS.sub(" ", line).strip()
    for pattern in (_BRACKETED, _TRAILING, _LEADING):
        for found in reversed(
            list(pattern.finditer(line, max(len(line) - _LONGEST_TAIL, 0) if pattern is _TRAILING else 0))
        ):
            tag = read_tag(found[1] or found[2])
            rest = line[: found.start()] + line[found.end() :]
            if tag and terms(rest) and (pattern is not _LEADING or _may_lead(found[1] or found[2], tag)):
                said, line = tag.over(said), rest.strip()
    if struck := _STRUCK.fullmatch(line):
        said = said.over(read_tag(struck[2]) or NOTHING_SAID)
        line, said = struck[1], said._replace(is_deferred=not said.is_done)
    return line, said


def _may_lead(text: str, tag: Attributes) -> bool:
    """`DONE: Search` is a tag. `Draft: saved every minute` names a feature."""
    return text.isupper() or tag.is_deferred or len(terms(text)) > 1
