"""Headings that an author meant and Markdown does not see. Each is rewritten in place, so line numbers stay."""

import re
from collections.abc import Collection

from planner.core.prd.attributes import split_field
from planner.core.prd.topics import Certainty, topic_of
from planner.core.prd.vocabulary import terms

_NUMBERED = re.compile(r"(?:\*\*)?([0-9]{1,2}(?:\.[0-9]{1,2}){0,4})[.)]?[ \t]+\S")
_NESTED_HEADING = re.compile(r" {2,}(#{1,6}) ")
_LIST_ITEM = re.compile(r"(?:[-*+]|[0-9]{1,3}[.)]) +")
_LONGEST_HEADING = 80


def with_implied_headings(lines: list[str], *, has_headings: bool, fenced: Collection[int]) -> dict[int, str]:
    """The lines to replace, by position."""
    if has_headings:
        return _headings_in_lists(lines, fenced)
    found = {
        position: f"{'#' * level} {lines[position].strip().strip('*_').rstrip(':：')}"
        for position in range(len(lines))
        if position not in fenced and (level := _level(lines, position))
    }
    return found if len(found) > 1 else {}


def _level(lines: list[str], position: int) -> int:
    line = lines[position].rstrip()
    title = line.strip("*_").rstrip(":：")
    if not title or len(title) > _LONGEST_HEADING or title[-1] in ".。,;" or line[0] in " \t#|>-•":
        return 0
    if numbered := _NUMBERED.match(line):
        depth = numbered[1].count(".")
        following = next((later for later in lines[position + 1 : position + 4] if later.strip()), "")
        is_in_a_list = not depth and (_is_listed(following) or not following or following[0] in " \t")
        preceding = next(
            (earlier for earlier in reversed(lines[max(position - 2, 0) : position]) if earlier.strip()), ""
        )
        return 0 if is_in_a_list or (not depth and _is_listed(preceding)) else min(depth + 2, 6)
    topic = topic_of(title)
    is_known = topic is not None and topic.certainty > Certainty.PARTLY and len(terms(title)) <= 6
    stands_apart = position == 0 or not lines[position - 1].strip()
    is_set_off = line.startswith("**") or title.isupper() or (stands_apart and title == line)
    is_shouted = (
        stands_apart
        and title.isupper()
        and title.replace(" ", "").isalpha()
        and 3 < len(title) <= _LONGEST_HEADING // 2
    )
    if is_shouted and position == 0 and not is_known:
        return 1
    return 2 if (is_shouted or (is_known and is_set_off)) and not split_field(title) else 0


def _is_listed(line: str) -> bool:
    numbered = _NUMBERED.match(line)
    return numbered is not None and "." not in numbered[1]


def _headings_in_lists(lines: list[str], fenced: Collection[int]) -> dict[int, str]:
    """A list item that holds headings is itself one, a level above them."""
    found: dict[int, str] = {}
    for position, line in enumerate(lines):
        nested = _NESTED_HEADING.match(line)
        if not nested or position in found or position in fenced:
            continue
        start = next((above for above in range(position, -1, -1) if lines[above][:1].strip()), 0)
        end = next((below for below in range(position, len(lines)) if lines[below][:1].strip()), len(lines))
        if marker := _LIST_ITEM.match(lines[start]):
            indent = len(line) - len(line.lstrip())
            found[start] = f"{'#' * max(len(nested[1]) - 1, 1)} {lines[start][marker.end() :]}"
            found |= {inner: lines[inner].removeprefix(" " * indent) for inner in range(start + 1, end)}
    return found
