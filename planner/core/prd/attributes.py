"""A requirement's status, priority and release. They are said about it, and are no part of what it asks for."""

import re
from functools import lru_cache
from typing import NamedTuple

from planner.core.prd.releases import FIRST_VERSION, is_later, release_number
from planner.core.prd.vocabulary import Match, Terms, is_syllable, lists_of, matches, outermost, terms

PRIORITY_LISTS = ("attributes.critical", "attributes.high", "attributes.medium", "attributes.low")
_PUT_OFF_LISTS = ("attributes.deferred", "attributes.dropped")
_STATUS_LISTS = ("attributes.done", "attributes.open", *_PUT_OFF_LISTS)
_KNOWN = frozenset({*PRIORITY_LISTS, *_STATUS_LISTS, "attributes.status", "attributes.priority"})

_LONGEST_TAIL = 50
_LONGEST_TAG = 200
DONE_MARKS = "✅✔✓☑"
CROSS_MARKS = "❌✗✘🚫⛔"
_OTHER_MARKS = "🚧⏳🔄⬜☐🔲🟡🟢🔴🟠⚪📋🔜⏸⚠⭕"
_MARKS = re.compile(f" ?[{DONE_MARKS}{CROSS_MARKS}{_OTHER_MARKS}]\ufe0f? ?")
_BRACKETED = re.compile(r" ?(?:[(（\[【]([^()（）\[\]【】]{1,60})[)）\]】](?!\()|`(P[0-4])`)")
_TRAILING = re.compile(r"(?: [—–-]{1,2} |[—–])([^—–]{1,40}?)\.?$|(?<=[a-z.]) ([A-Z]{3,12}(?: [A-Z]{2,12})?)\.?$")
_LEADING = re.compile(r"^(?:([^:：(（\[【]{1,24})[:：] ?|(P[0-4](?:\.[0-9])?)(?: [—–-])? )(?=.)")
_MAY_HOLD_A_TAG = re.compile(r"[(\[`:~-]|[A-Z][A-Z0-9]")
_PARTS = re.compile(r"[,，;/|·:：]| [—–-] ")
_FULL_STOP = re.compile(r"[.!?] (?=[A-Z(\[])|。(?=.)")
_MAY_BE_A_NAME = re.compile(r" ?\((?:[vV][0-9.]+|M[0-9])\)")  # as in `TLS (v1.3)`
_FIELD = re.compile(r"([^:：]{1,32})[:：] ?(.*)", re.S)
_STRUCK = re.compile(r"~~(.+)~~(.{0,80})", re.S)
_SMALL_WORDS = frozenset({"in", "on", "to", "for", "of", "the", "a", "now", "already", "phase", "release", "version"})


class Attributes(NamedTuple):
    is_done: bool | None = None  # None where nothing is said
    priority: int | None = None  # 0 comes first
    is_deferred: bool = False
    release: str = ""  # as its tag names it, such as `Phase 2`

    @property
    def says_when(self) -> bool:
        """Whether they name a release, or put the work off."""
        return bool(self.release) or self.is_deferred

    def over(self, weaker: "Attributes") -> "Attributes":
        """Returns these, with whatever they leave unsaid taken from `weaker`."""
        is_done, priority = self.is_done, self.priority
        if is_done is None:
            is_done = weaker.is_done
        if priority is None:
            priority = weaker.priority
        return Attributes(is_done, priority, self.is_deferred or weaker.is_deferred, self.release or weaker.release)


NOTHING_SAID = Attributes()


@lru_cache(maxsize=16384)
def read_tag(text: str) -> Attributes | None:
    """Reads a text that only gives a status or a priority, as `Done in v0.3` and `Priority: P1` do."""
    if len(text) > _LONGEST_TAG:
        return None
    words = terms(text)
    found = outermost([match for match in matches(words) if match.lists & _KNOWN])
    if words and not found:
        return None
    if _says_more_than(found, words):
        return None
    marked = _from_marks(text)
    lists = frozenset().union(*(match.lists for match in found))
    if not marked and lists.isdisjoint((*PRIORITY_LISTS, *_STATUS_LISTS)):
        return None
    is_done = None
    if not lists.isdisjoint(("attributes.done", "attributes.open")):
        is_done = "attributes.open" not in lists
    is_deferred = not lists.isdisjoint(_PUT_OFF_LISTS) and not is_done
    return Attributes(is_done, _first_priority(found), is_deferred).over(marked or NOTHING_SAID)


def _says_more_than(found: list[Match], words: Terms) -> bool:
    """Whether the words hold more than these phrases and such asides as a date."""
    known = {at for match in found for at in range(match.start, match.end)}
    rest = [word for at, word in enumerate(words) if at not in known]
    return not all(map(_is_aside, rest)) or sum(map(is_syllable, rest)) > 1


def _first_priority(found: list[Match]) -> int | None:
    for match in found:
        for priority, name in enumerate(PRIORITY_LISTS):
            if name in match.lists:
                return priority
    return None


@lru_cache(maxsize=16384)
def read_whole_tag(text: str, *, may_have_remark: bool = False) -> Attributes | None:
    """Reads a tag of one or more parts, such as `P0, Phase 2`. In `P2: not built yet`, a remark follows the first."""
    if len(text) > _LONGEST_TAG:
        return None
    parts = [_read_part(part.strip()) for part in _PARTS.split(text)]
    needed = parts[:1] if may_have_remark else parts
    if not all(needed):
        return read_tag(text) or _read_release_field(text)
    said = NOTHING_SAID
    for part in parts:
        if not part:
            break
        said = said.over(part)
    return _as_earliest(said)


def _read_part(text: str) -> Attributes | None:
    tag = read_tag(text)
    if not tag and release_number(text) is not None:
        return Attributes(release=text)
    return tag


def _as_earliest(said: Attributes) -> Attributes:
    """Keeps what is partly in the current release, as `CSV (MVP), PDF (v2)` is, from being put off."""
    if said.release and not is_later(said.release):
        return said._replace(is_deferred=False)
    return said


def read_release(value: str) -> Attributes | None:
    """Reads a value that is known to be a release. It may be a bare number."""
    if re.fullmatch(r"[0-9]{1,2}", value):
        value = f"Phase {value}"
    elif re.fullmatch(r"[0-9]\.[0-9]", value):
        value = f"v{value}"
    tag = read_whole_tag(re.sub(r" ?[(（](.*)[)）]$", r", \1", value), may_have_remark=True)
    if tag and tag.says_when:
        return tag
    return None


def _read_release_field(text: str) -> Attributes | None:
    """Reads a line such as `Release: v2`. That may name the whole PRD's release, so it only puts the work last."""
    name, value = split_field(text)
    if "attributes.release" not in lists_of(name):
        return None
    number = release_number(value)
    if number is not None and number > FIRST_VERSION:
        return Attributes(release=value)
    return read_release(value)


def _is_aside(word: str) -> bool:
    """Whether it is a date, a version or a small word, which may stand beside a status."""
    if word in _SMALL_WORDS or is_syllable(word):
        return True
    return bool(re.fullmatch(r"v?[0-9]+|mvp|pr|since|until|as", word))


def _from_marks(text: str) -> Attributes | None:
    if text.isascii() or not _MARKS.search(text):
        return None
    return Attributes(is_done=any(mark in text for mark in DONE_MARKS))


def looks_like_a_field(text: str) -> bool:
    return bool(_FIELD.match(text))


def split_field(text: str) -> tuple[str, str]:
    """Splits `Priority: High` into `Priority` and `High`. Both are empty if the text is no field."""
    if field := _FIELD.match(text):
        return field[1].strip("-*+ "), field[2]
    return "", ""


def read_field(text: str) -> Attributes | None:
    """Reads a line that is a field for a status, a priority or a release. Any other line gives None."""
    name, value = split_field(text)
    if lists_of(name).isdisjoint(("attributes.status", "attributes.priority")):
        return _read_release_field(text)
    return read_cell(value)


def read_cell(value: str) -> Attributes:
    """Reads a value that is known to be a status or a priority, whatever remark follows it."""
    opening = without_remark(value)
    if box := re.fullmatch(r"(?:- )?\[(.)\]", opening):
        return Attributes(is_done=box[1] in "xX")
    if tag := read_whole_tag(value):
        return tag
    if tag := read_whole_tag(opening):
        return tag
    return _from_marks(value) or NOTHING_SAID


def without_remark(cell: str) -> str:
    """Cuts a cell off at its first bracket, comma or dash."""
    return re.split(r"[(（,;，]| [—–-] ", cell, maxsplit=1)[0].strip()


@lru_cache(maxsize=16384)
def split_attributes(line: str) -> tuple[str, Attributes]:
    """Takes the marks and tags off a heading or a requirement's first line. Returns the rest, and what they say."""
    if line.isascii() and not _MAY_HOLD_A_TAG.search(line):
        return line, NOTHING_SAID
    said = _from_marks(line[:3] + line[-3:]) or NOTHING_SAID
    if not line.isascii():
        line = _MARKS.sub(" ", line).strip()
    for split in (_split_brackets, _split_trailing_tag, _split_leading_tag):
        line, tag = split(line)
        said = tag.over(said)
    if struck := _STRUCK.fullmatch(line):
        said = said.over(read_tag(struck[2]) or NOTHING_SAID)
        return struck[1], said._replace(is_deferred=not said.is_done)
    return line, said


def _split_trailing_tag(line: str) -> tuple[str, Attributes]:
    """Takes off a tag that follows a dash, or that ends the line in capitals."""
    found = _TRAILING.search(line, max(len(line) - _LONGEST_TAIL, 0))
    if not found or not terms(line[: found.start()]):
        return line, NOTHING_SAID
    after_a_dash, in_capitals = found.groups()
    tag = read_whole_tag(after_a_dash or in_capitals)
    if not tag:
        return line, NOTHING_SAID
    if in_capitals and tag.release:  # `Ship the MVP` ends in a word, and not in a tag
        return line, NOTHING_SAID
    return line[: found.start()].strip(), tag


def _split_leading_tag(line: str) -> tuple[str, Attributes]:
    found = _LEADING.match(line)
    if not found or not terms(line[found.end() :]):
        return line, NOTHING_SAID
    text = found[1] or found[2]
    tag = read_tag(text)
    if tag and _may_lead(text):
        return line[found.end() :].strip(), tag
    return line, NOTHING_SAID


def _split_brackets(line: str) -> tuple[str, Attributes]:
    tags = [(found, tag) for found in _BRACKETED.finditer(line) if (tag := _read_bracket(found))]
    releases = {(tag.release, tag.is_deferred) for _, tag in tags if tag.says_when}
    said, rest = NOTHING_SAID, line
    for found, tag in reversed(tags):
        if tag.says_when and not _applies_to_whole_line(found, tag, is_alone=len(releases) == 1):
            continue
        without_tag = rest[: found.start()] + rest[found.end() :]
        if not terms(without_tag):
            continue
        said = tag.over(said)
        may_be_a_name = tag.release and _MAY_BE_A_NAME.fullmatch(found[0])
        if not may_be_a_name:
            rest = without_tag
    if rest != line and tags[0][0].start() == 0:
        rest = rest.lstrip(" :：—–")
    return rest.strip(), _as_earliest(said)


def _read_bracket(found: re.Match[str]) -> Attributes | None:
    """Reads a tag in brackets. After a requirement, round ones such as `(later: PDF too)` only add to it."""
    is_a_label = found.start() == 0 or found[0].endswith(("]", "】"))
    may_have_remark = is_a_label and bool(re.search(r"[:：—–]| - ", found[0]))
    return read_whole_tag(found[1] or found[2], may_have_remark=may_have_remark)


def _applies_to_whole_line(found: re.Match[str], tag: Attributes, *, is_alone: bool) -> bool:
    """Whether a release is that of the whole line. One of several, or one in a further sentence, is only a part's."""
    before, after = (_BRACKETED.sub("", side) for side in (found.string[: found.start()], found.string[found.end() :]))
    if not terms(before):
        return True
    if before.endswith((".", "。")):
        return not terms(after)
    if not is_alone or _FULL_STOP.search(before):
        return False
    ends_a_clause = not terms(after) or after.lstrip()[0] in ":：—–-.。"
    return tag.is_deferred or ends_a_clause


def _may_lead(text: str) -> bool:
    """Whether a tag may open a line, as in `DONE: Search` and `Later: Search`. `Draft: saved hourly` names a state."""
    return text.isupper() or "attributes.deferred" in lists_of(text) or len(terms(text)) > 1


def is_for_later(said: Attributes, whole: Attributes) -> bool:
    """Whether a part is put off, or has a later release than the whole that it stands in."""
    if whole.is_deferred:
        return False
    return said.is_deferred or is_later(said.release, than=whole.release)
