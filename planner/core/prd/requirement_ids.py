"""Requirement ids, such as FR-005."""

import re
from functools import lru_cache

from planner.core.prd.attributes import read_whole_tag
from planner.core.prd.document import Document, Section
from planner.core.prd.words import LEADING_MARKS, STANDARD_NAME

_ID = r"[A-Z]{1,8}(?:-[A-Z][A-Z0-9]{0,7}){0,2}-?[0-9]{1,5}(?:\.[0-9]{1,3})*[a-z]?"
REQUIREMENT_ID = re.compile(rf"(?a:\b){_ID}(?a:\b)")
_LEADING_ID = re.compile(rf"[\[(`【]?({_ID})(?![A-Za-z0-9_-])(`? ?[\]):.：|—–】](?:[:：])?|`? -(?= )|`)? ?")
_OUTLINE_ID = re.compile(r"([0-9]{1,2}(?:\.[0-9]{1,2}){1,3})[.:]? (?=[(A-Z]|[^\x00-\x7f])")
_USUAL_ID = re.compile(
    r"(?:N?FR|US|REQ|SC|UC|BR|TR)(?:-[A-Z]+)*-?[0-9]|[A-Z]+-[0-9]{2}|F-?[0-9]+\b(?!\.[0-9]*[a-z])|T[0-9]{3}"
)
_TAG_THEN_COLON = re.compile(r"[(\[][^()\[\]]{1,20}[)\]] ?[:：] ?\S")
_LEADING_TAG = re.compile(r"[(\[【]([^()\[\]【】]{2,40})[)\]】] ?")
_HYPHENS = re.compile("[‐‑‒−﹣－]")

# What the usual prefixes say of their text. Any other prefix says nothing, and its section decides.
WORK_PREFIXES = frozenset({"FR", "US", "REQ", "UC", "RF", "HU", "FEAT", "STORY"})
STORY_PREFIXES = frozenset({"US", "UC", "HU", "STORY"})
RULE_PREFIXES = frozenset({"NFR", "RNF", "NF"})
CRITERIA_PREFIXES = frozenset({"AC"})
CONTEXT_PREFIXES = frozenset({"SC", "OQ", "KPI", "RISK", "ADR"})


def plain_hyphens(text: str) -> str:
    return text if text.isascii() else _HYPHENS.sub("-", text)


def ids_in(text: str) -> list[str]:
    return [name for name in REQUIREMENT_ID.findall(plain_hyphens(text)) if not STANDARD_NAME.match(name)]


@lru_cache(maxsize=8192)
def prefix_of(label: str) -> str:
    return re.split(r"[^A-Z]", label, maxsplit=1)[0]


def canonical_label(label: str) -> str:
    """FR-001 and fr1 are one id, whichever hyphen it has."""
    return re.sub(r"(?<![0-9])0+(?=[0-9])", "", plain_hyphens(label).upper().replace("-", ""))


def split_label(key: str) -> tuple[str, str]:
    """The requirement id that opens a text, and the rest. `UTF-8 only`, `S3 buckets` and `P0: urgent` have none."""
    marks = LEADING_MARKS.match(key)
    start = marks.end() if marks else 0
    while (tag := _LEADING_TAG.match(key, start)) and read_whole_tag(tag[1], may_have_remark=True):
        start = tag.end()
    match = _LEADING_ID.match(plain_hyphens(key[: start + 60]), start)
    if not match or STANDARD_NAME.match(match[1]) or re.fullmatch(r"P[0-4]|V[0-9.]+|Q[1-4]", match[1]):
        return "", key
    rest = key[match.end() :]
    is_marked = match[2] not in (None, "`") or _TAG_THEN_COLON.match(rest)
    if rest and (is_marked or _USUAL_ID.match(match[1])):
        return match[1], key[:start] + rest
    return "", key


def opens_with_outline_number(key: str) -> bool:
    return bool(_OUTLINE_ID.match(key))


def section_label(section: Section) -> str:
    """The requirement id in a heading, as against an outline number or a priority."""
    number = section.number
    return number if REQUIREMENT_ID.fullmatch(number) and not re.fullmatch("P[0-4]", number) else ""


def labels_stated(document: Document) -> list[str]:
    """In canonical form, once for each heading or unit that has one."""
    labels = [*map(section_label, document.sections), *(unit.label for unit in document.units)]
    return [canonical_label(label) for label in labels if label]
