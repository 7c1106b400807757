"""Headings that an author meant and Markdown does not see. Each is rewritten in place, so line numbers stay."""

import re
from collections.abc import Collection, Iterable

from planner.core.prd.attributes import looks_like_a_field
from planner.core.prd.topics import sure_topic, topic_of
from planner.core.prd.vocabulary import terms

_NUMBERED = re.compile(r"(?:\*\*)?([0-9]{1,2}(?:\.[0-9]{1,2}){0,4})[.)]?[ \t]+\S")
_NESTED_HEADING = re.compile(r" {2,}(#{1,6}) ")
_LIST_ITEM = re.compile(r"(?:[-*+]|[0-9]{1,3}[.)]) +")
_LONGEST_HEADING = 80


def with_implied_headings(lines: list[str], *, has_headings: bool, fenced: Collection[int]) -> dict[int, str]:
    """Returns the lines to replace, by position."""
    if has_headings:
        return _headings_in_lists(lines, fenced)
    found = {}
    for position, line in enumerate(lines):
        if position in fenced:
            continue
        if level := _level(lines, position):
            found[position] = f"{'#' * level} {_title_in(line.strip())}"
    return found if len(found) > 1 else {}


def _title_in(line: str) -> str:
    return line.strip("*_").rstrip(":：")


def _level(lines: list[str], position: int) -> int:
    """Returns the level of heading that a line is meant as, or 0."""
    line = lines[position].rstrip()
    title = _title_in(line)
    if not 0 < len(title) <= _LONGEST_HEADING:
        return 0
    if title[-1] in ".。,;" or line[0] in " \t#|>-•":
        return 0
    if numbered := _NUMBERED.match(line):
        depth = numbered[1].count(".")
        if depth == 0 and _is_in_a_numbered_list(lines, position):
            return 0
        return min(depth + 2, 6)
    stands_apart = position == 0 or not lines[position - 1].strip()
    is_known = _is_a_usual_heading(title)
    if stands_apart and _is_in_capitals(title):
        if position == 0 and not is_known:
            return 1
        return 2
    if not is_known or looks_like_a_field(title):
        return 0
    is_emphasised = line.startswith("**") or title.isupper()
    is_a_bare_line = stands_apart and title == line
    if is_emphasised or is_a_bare_line:
        return 2
    return 0


def _is_a_usual_heading(title: str) -> bool:
    return sure_topic(topic_of(title)) is not None and len(terms(title)) <= 6


def _is_in_capitals(title: str) -> bool:
    """Whether it is a few words in capitals, and nothing else."""
    is_only_letters = title.replace(" ", "").isalpha()
    return is_only_letters and title.isupper() and 3 < len(title) <= _LONGEST_HEADING // 2


def _is_in_a_numbered_list(lines: list[str], position: int) -> bool:
    following = _first_written(lines[position + 1 : position + 4])
    if not following or following[0] in " \t":
        return True
    preceding = _first_written(reversed(lines[max(position - 2, 0) : position]))
    return _is_listed(following) or _is_listed(preceding)


def _first_written(lines: Iterable[str]) -> str:
    return next((line for line in lines if line.strip()), "")


def _is_listed(line: str) -> bool:
    numbered = _NUMBERED.match(line)
    return numbered is not None and "." not in numbered[1]


def _headings_in_lists(lines: list[str], fenced: Collection[int]) -> dict[int, str]:
    """Makes a heading of each list item that holds headings, a level above them."""
    found: dict[int, str] = {}
    for position, line in enumerate(lines):
        if position in found or position in fenced:
            continue
        nested = _NESTED_HEADING.match(line)
        if not nested:
            continue
        start = next((above for above in range(position, -1, -1) if lines[above][:1].strip()), 0)
        end = next((below for below in range(position, len(lines)) if lines[below][:1].strip()), len(lines))
        if marker := _LIST_ITEM.match(lines[start]):
            indent = len(line) - len(line.lstrip())
            found[start] = f"{'#' * max(len(nested[1]) - 1, 1)} {lines[start][marker.end() :]}"
            found |= {inner: lines[inner].removeprefix(" " * indent) for inner in range(start + 1, end)}
    return found
