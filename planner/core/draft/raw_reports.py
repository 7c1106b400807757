"""A report that does not set its bugs apart, rewritten with a heading for each."""

import re

from planner.core.backlog.nodes import shorten
from planner.core.draft.bugs import NUMBERED_BUG, find_bugs, is_part_of_a_bug
from planner.core.draft.failing_tests import Log, read_log
from planner.core.draft.similarity import keywords
from planner.core.fences import fenced
from planner.core.prd.document import Document, Section, Unit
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
    """Rewrites a test log, or prose that tells of several bugs. Any other report comes back as it is."""
    if log := read_log(without_colours(text)):
        return _report_of_log(log)
    section = _only_section_with_bugs(parse(text))
    if not section:
        return text
    openings = _openings(section)
    if len(openings) < 2:
        return text
    lines = text.split("\n")
    marks = "#" * min(max(section.level + 1, 2), 6)
    for number, unit in enumerate(openings, 1):
        lines[unit.line - 1] = f"\n{marks} Bug {number}: {_title(unit)}\n\n{lines[unit.line - 1]}"
    return "\n".join(lines)


def _only_section_with_bugs(report: Document) -> Section | None:
    """Returns the one section that holds all the bugs, unless headings set them apart already."""
    if not report.units:
        return None
    sections = {bug.section for bug in find_bugs(report)}
    if len(sections) != 1:
        return None
    (section,) = sections
    if section.children or NUMBERED_BUG.match(section.title):
        return None
    return section


def _report_of_log(log: Log) -> str:
    if not log.failures:
        return ""
    bugs = []
    for number, failure in enumerate(log.failures, 1):
        name = shorten(failure.name.replace("`", "'"), 160)
        output = fenced(failure.output or "The log says no more of it.")
        bugs.append(f"## Bug {number}: `{name}`\n\nThe test log shows this failure:\n\n{output}\n")
    return "\n".join(["# Failing tests\n", *log.remarks, "", *bugs])


def _openings(section: Section) -> list[Unit]:
    """Finds the paragraphs with which a bug begins."""
    paragraphs = [unit for unit in section.units if unit.kind == "para" and not _is_a_detail(unit)]
    if not paragraphs:
        return []
    has_lead_in = bool(_SEVERAL.search(plain(paragraphs[0].text))) and not _is_marked(paragraphs[0])
    if not has_lead_in and not _SEVERAL.search(section.name):
        return _unannounced_openings(paragraphs)
    if has_lead_in and not _EXPECTS.search(paragraphs[0].key):
        paragraphs = paragraphs[1:]
    if any(map(_is_marked, paragraphs)):
        return _with_the_first_bug(paragraphs, [unit for unit in paragraphs if _is_marked(unit)])
    if any(unit.kind in ("item", "row") for unit in section.units):
        return []  # the list may be the bugs
    return [unit for unit in paragraphs if not _GOES_ON.match(unit.key)]


def _unannounced_openings(paragraphs: list[Unit]) -> list[Unit]:
    """Finds where bugs begin if nothing says that there are several. A new one must be named, or show two signs."""
    marked = []
    words: set[str] = set()
    has_expected = False
    for unit in paragraphs:
        text = plain(unit.text)
        turn = _TURNS.match(text)
        expects = bool(_EXPECTS.search(text))
        own = set(keywords(_EXPECTS.sub("", text)))
        turns_to_a_fact = bool(turn and _STATES_A_FACT.match(text, turn.end()))
        has_other_words = words.isdisjoint(own)
        expects_again = expects and has_expected
        seems_new = turns_to_a_fact + has_other_words + expects_again >= 2 and not _GOES_ON.match(text)
        if _NAMES_A_BUG.match(text) or seems_new:
            marked.append(unit)
            words, has_expected = set(), False
        words |= own
        has_expected |= expects
    return _with_the_first_bug(paragraphs, marked)


def _with_the_first_bug(paragraphs: list[Unit], marked: list[Unit]) -> list[Unit]:
    """Adds the first bug, which often has no mark. If it has one, what stands before it only leads in."""
    if marked and re.match(r"(?i)(?:\w+ )?(?:first|#?0*1\b)", plain(marked[0].text)):
        return marked
    return list(dict.fromkeys([paragraphs[0], *marked]))


def _is_marked(unit: Unit) -> bool:
    return bool(_opening_mark(plain(unit.text)))


def _opening_mark(text: str) -> re.Match[str] | None:
    """Finds the words that turn to another bug, such as `Second problem:` or `Also,`."""
    return _NAMES_A_BUG.match(text) or _TURNS.match(text)


def _is_a_detail(unit: Unit) -> bool:
    """Whether it is a line such as `Expected: …`, or a greeting."""
    if is_part_of_a_bug(unit.key.partition(":")[0]):
        return True
    is_short = unit.key.isascii() and len(unit.key.split()) < 3
    return is_short and not _is_marked(unit)


def _title(unit: Unit) -> str:
    text = plain(unit.text[:1000])
    if mark := _opening_mark(text):
        text = text[mark.end() :] or text
    sentence = re.split(r"(?<=[.!?]) (?=[A-Z])|。", text, maxsplit=1)[0].rstrip(".: ")
    return shorten(sentence[:1].upper() + sentence[1:], 140)
