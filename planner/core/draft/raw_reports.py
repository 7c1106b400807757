"""A report that does not set its bugs apart, rewritten with a heading for each."""

import re

from planner.core.backlog.nodes import shorten
from planner.core.draft.bugs import NUMBERED_BUG, find_bugs, is_part_of_a_bug
from planner.core.draft.failing_tests import Log, read_log
from planner.core.draft.similarity import keywords
from planner.core.fences import fenced
from planner.core.prd.document import Section, Unit
from planner.core.prd.parse import parse
from planner.core.prd.words import plain
from planner.core.text import without_colours

_BUG = "(?:bug|issue|problem|defect|thing)"
_ORDINAL = "(?:first|second|third|fourth|fifth|last|final)(?:ly)?"
_SEVERAL = re.compile(
    rf"(?i)\b(?:two|three|four|five|six|[2-9]|several|some|few|couple of|these|following) (?:\w+ )?{_BUG}s\b"
    rf"|^(?:\w+ )?{_BUG}s\b"
)
_NAMES_A_BUG = re.compile(
    rf"(?i)(?:the |an? |my )?(?:{_ORDINAL}|another|one more|other|separate|unrelated) {_BUG}\b(?: is that)?\W*"
    rf"|{_BUG} ?#?[0-9]+\W+|(?:separately|unrelated)[,:] "
)
_TURNS = re.compile(rf"(?i)(?:and )?(?:{_ORDINAL}|also|next|in addition|additionally)[,:]? ")
_STATES_A_FACT = re.compile(r"(?i)(?:the|an?|when|if|there|every|some|my|our) ")  # and is no step to take
_GOES_ON = re.compile(r"(?i)(?:it|this|that|they|these|both|thanks|thank you|regards|cheers)\b")
_EXPECTS = re.compile(r"(?i)\b(?:should|ought to|expected)\b")


def with_a_heading_for_each_bug(text: str) -> str:
    """For a test log, or prose that tells of several bugs. Any other report comes back as it is."""
    if log := read_log(without_colours(text)):
        return _of_log(log)
    document = parse(text)
    holders = {bug.section for bug in find_bugs(document)} if document.units else set()
    if len(holders) != 1:
        return text
    (section,) = holders
    if section.children or NUMBERED_BUG.match(section.title) or len(openings := _openings(section)) < 2:
        return text
    lines = text.split("\n")
    marks = "#" * min(max(section.level + 1, 2), 6)
    for number, unit in enumerate(openings, 1):
        lines[unit.line - 1] = f"\n{marks} Bug {number}: {_title(unit)}\n\n{lines[unit.line - 1]}"
    return "\n".join(lines)


def _of_log(log: Log) -> str:
    if not log.failures:
        return ""
    bugs = []
    for number, failure in enumerate(log.failures, 1):
        name = shorten(failure.name.replace("`", "'"), 160)
        output = fenced(failure.output or "The log says no more of it.")
        bugs.append(f"## Bug {number}: `{name}`\n\nThe test log shows this failure:\n\n{output}\n")
    return "\n".join(["# Failing tests\n", *log.remarks, "", *bugs])


def _openings(section: Section) -> list[Unit]:
    """The paragraphs with which a bug begins."""
    paragraphs = [unit for unit in section.units if unit.kind == "para" and not _is_a_detail(unit)]
    if not paragraphs:
        return []
    has_lead_in = bool(_SEVERAL.search(plain(paragraphs[0].text))) and not _is_marked(paragraphs[0])
    if not has_lead_in and not _SEVERAL.search(section.name):
        return _unannounced(paragraphs)
    if has_lead_in and not _EXPECTS.search(paragraphs[0].key):
        paragraphs = paragraphs[1:]
    if any(map(_is_marked, paragraphs)):
        return _from_the_first(paragraphs, [unit for unit in paragraphs if _is_marked(unit)])
    if any(unit.kind in ("item", "row") for unit in section.units):
        return []  # the list may be the bugs
    return [unit for unit in paragraphs if not _GOES_ON.match(unit.key)]


def _unannounced(paragraphs: list[Unit]) -> list[Unit]:
    """One bug may well take several paragraphs, so a new one needs to be named, or to show two signs."""
    marked = []
    words: set[str] = set()
    has_expected = False
    for unit in paragraphs:
        text = plain(unit.text)
        turn = _TURNS.match(text)
        expects = bool(_EXPECTS.search(text))
        own = set(keywords(_EXPECTS.sub("", text)))
        signs = [bool(turn and _STATES_A_FACT.match(text, turn.end())), words.isdisjoint(own), expects and has_expected]
        if _NAMES_A_BUG.match(text) or (sum(signs) >= 2 and not _GOES_ON.match(text)):
            marked.append(unit)
            words, has_expected = set(), False
        words |= own
        has_expected = has_expected or expects
    return _from_the_first(paragraphs, marked)


def _from_the_first(paragraphs: list[Unit], marked: list[Unit]) -> list[Unit]:
    """The first bug often has no mark. If it has, what stands before it only leads in."""
    if marked and re.match(r"(?i)(?:\w+ )?(?:first|#?0*1\b)", plain(marked[0].text)):
        return marked
    return list(dict.fromkeys([paragraphs[0], *marked]))


def _is_marked(unit: Unit) -> bool:
    text = plain(unit.text)
    return bool(_NAMES_A_BUG.match(text) or _TURNS.match(text))


def _is_a_detail(unit: Unit) -> bool:
    """Such as `Expected: …`, or a greeting."""
    is_short = unit.key.isascii() and len(unit.key.split()) < 3
    return is_part_of_a_bug(unit.key.partition(":")[0]) or (is_short and not _is_marked(unit))


def _title(unit: Unit) -> str:
    text = plain(unit.text[:1000])
    if mark := _NAMES_A_BUG.match(text) or _TURNS.match(text):
        text = text[mark.end() :] or text
    sentence = re.split(r"(?<=[.!?]) (?=[A-Z])|。", text, maxsplit=1)[0].rstrip(".: ")
    return shorten(sentence[:1].upper() + sentence[1:], 140)
