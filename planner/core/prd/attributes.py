"""A requirement's status, priority and release. They are said about it, and are no part of what it asks for."""

import re
from functools import lru_cache
from typing import NamedTuple

from planner.core.prd.releases import FIRST_VERSION, is_later, release_number
from planner.core.prd.vocabulary import Match, is_syllable, lists_of, matches, terms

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


class Attributes(NamedTuple):
    is_done: bool | None = None  # None where nothing is said
    priority: int | None = None  # 0 comes first
    is_deferred: bool = False
    release: str = ""  # as its tag names it, such as `Phase 2`

    def over(self, weaker: "Attributes") -> "Attributes":
        """These, with whatever they leave unsaid taken from `weaker`."""
        return Attributes(
            weaker.is_done if self.is_done is None else self.is_done,
            weaker.priority if self.priority is None else self.priority,
            self.is_deferred or weaker.is_deferred,
            self.release or weaker.release,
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
    is_deferred = not lists.isdisjoint(_PUT_OFF_LISTS) and not is_done
    return Attributes(is_done, priority, is_deferred).over(marked or NOTHING_SAID)


@lru_cache(maxsize=16384)
def read_whole_tag(text: str, *, may_have_remark: bool = False) -> Attributes | None:
    """A tag of one or more parts, such as `P0, Phase 2`. In `P2: not built yet`, a remark follows the first."""
    if len(text) > _LONGEST_TAG:
        return None
    parts = [_read_part(part.strip()) for part in _PARTS.split(text)]
    if not all(parts) and not (may_have_remark and parts[0]):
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
    """What is partly in the current release, as `CSV (MVP), PDF (v2)` is, is not put off."""
    if said.release and not is_later(said.release):
        return said._replace(is_deferred=False)
    return said


def read_release(value: str) -> Attributes | None:
    """A value that is known to be a release. It may be a bare number."""
    if re.fullmatch(r"[0-9]{1,2}", value):
        value = f"Phase {value}"
    elif re.fullmatch(r"[0-9]\.[0-9]", value):
        value = f"v{value}"
    tag = read_whole_tag(re.sub(r" ?[(（](.*)[)）]$", r", \1", value), may_have_remark=True)
    return tag if tag and (tag.release or tag.is_deferred) else None


def _read_release_field(text: str) -> Attributes | None:
    """`Release: v2` may name the whole PRD's release, so it only puts the work last."""
    name, value = split_field(text) or ("", "")
    if "attributes.release" not in lists_of(name):
        return None
    if (release_number(value) or 0) > FIRST_VERSION:
        return Attributes(release=value)
    return read_release(value)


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
    """None unless the line is a field that gives a status, a priority or a release."""
    name, value = split_field(text) or ("", "")
    if lists_of(name).isdisjoint(("attributes.status", "attributes.priority")):
        return _read_release_field(text)
    return read_cell(value)


def read_cell(value: str) -> Attributes:
    """A value that is known to be a status or a priority, whatever remark follows it."""
    opening = re.split(r"[(（,;，]| [—–-] ", value, maxsplit=1)[0]
    if box := re.fullmatch(r"\s*(?:- )?\[(.)\]\s*", opening):
        return Attributes(is_done=box[1] in "xX")
    return read_whole_tag(value) or read_whole_tag(opening.strip()) or _from_marks(value) or NOTHING_SAID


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
    line, bracketed = _split_brackets(line)
    said = bracketed.over(said)
    if (found := _TRAILING.search(line, max(len(line) - _LONGEST_TAIL, 0))) and terms(line[: found.start()]):
        tag = read_whole_tag(found[1] or found[2])
        # `Ship the MVP` ends in a word, and not in a tag.
        if tag and not (found[2] and tag.release):
            said, line = tag.over(said), line[: found.start()].strip()
    if (found := _LEADING.match(line)) and terms(line[found.end() :]):
        tag = read_tag(found[1] or found[2])
        if tag and _may_lead(found[1] or found[2]):
            said, line = tag.over(said), line[found.end() :].strip()
    if struck := _STRUCK.fullmatch(line):
        said = said.over(read_tag(struck[2]) or NOTHING_SAID)
        line, said = struck[1], said._replace(is_deferred=not said.is_done)
    return line, said


def _split_brackets(line: str) -> tuple[str, Attributes]:
    said, rest = NOTHING_SAID, line
    tags = [(found, tag) for found in _BRACKETED.finditer(line) if (tag := _read_bracket(found))]
    releases = {(tag.release, tag.is_deferred) for _, tag in tags if tag.release or tag.is_deferred}
    for found, tag in reversed(tags):
        if (tag.release or tag.is_deferred) and not _speaks_for_all(found, tag, is_alone=len(releases) == 1):
            continue
        if not terms(rest[: found.start()] + rest[found.end() :]):
            continue
        said = tag.over(said)
        if not (tag.release and _MAY_BE_A_NAME.fullmatch(found[0])):
            rest = rest[: found.start()] + rest[found.end() :]
    if rest != line and tags[0][0].start() == 0:
        rest = rest.lstrip(" :：—–")
    return rest.strip(), _as_earliest(said)


def _read_bracket(found: re.Match[str]) -> Attributes | None:
    """After a requirement, round brackets such as `(later: PDF too)` add to it."""
    is_a_label = found.start() == 0 or found[0].endswith(("]", "】"))
    return read_whole_tag(
        found[1] or found[2], may_have_remark=is_a_label and bool(re.search(r"[:：—–]| - ", found[0]))
    )


def _speaks_for_all(found: re.Match[str], tag: Attributes, *, is_alone: bool) -> bool:
    """Whether a release is that of the whole line. One of several, or one in a further sentence, is only a part's."""
    before, after = (_BRACKETED.sub("", side) for side in (found.string[: found.start()], found.string[found.end() :]))
    if not terms(before):
        return True
    if before.endswith((".", "。")):
        return not terms(after)
    if not is_alone or _FULL_STOP.search(before):
        return False
    return tag.is_deferred or not terms(after) or after.lstrip()[0] in ":：—–-.。"


def _may_lead(text: str) -> bool:
    """`DONE: Search` and `Later: Search` have tags. `Draft: saved hourly` and `Rejected: mail them` name states."""
    return text.isupper() or "attributes.deferred" in lists_of(text) or len(terms(text)) > 1


def is_for_later(said: Attributes, whole: Attributes) -> bool:
    """Whether a part is put off, or has a later release than the whole that it stands in."""
    if whole.is_deferred:
        return False
    return said.is_deferred or is_later(said.release, than=whole.release)
