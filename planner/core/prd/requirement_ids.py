"""Requirement ids, such as FR-005."""

import re
from functools import lru_cache

from planner.core.prd.attributes import read_whole_tag
from planner.core.prd.document import Document, Section
from planner.core.prd.words import STANDARD_NAME, leading_marks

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


def is_work_id(label: str) -> bool:
    return prefix_of(label) in WORK_PREFIXES


def canonical_label(label: str) -> str:
    """Spells an id so that FR-001 and fr1 are the same, whichever hyphen it has."""
    return re.sub(r"(?<![0-9])0+(?=[0-9])", "", plain_hyphens(label).upper().replace("-", ""))


def split_label(key: str) -> tuple[str, str]:
    """Splits off the requirement id that opens a text. `UTF-8 only`, `S3 buckets` and `P0: urgent` have none."""
    start = _end_of_leading_tags(key)
    match = _LEADING_ID.match(plain_hyphens(key[: start + 60]), start)
    if not match:
        return "", key
    label, rest = match[1], key[match.end() :]
    if not rest or _only_looks_like_an_id(label):
        return "", key
    is_set_off = match[2] not in (None, "`") or _TAG_THEN_COLON.match(rest)
    if is_set_off or _USUAL_ID.match(label):
        return label, key[:start] + rest
    return "", key


def _end_of_leading_tags(key: str) -> int:
    end = len(leading_marks(key))
    while tag := _LEADING_TAG.match(key, end):
        if not read_whole_tag(tag[1], may_have_remark=True):
            break
        end = tag.end()
    return end


def _only_looks_like_an_id(name: str) -> bool:
    """Whether it is the name of a standard, a priority, a version or a quarter."""
    return bool(STANDARD_NAME.match(name) or re.fullmatch(r"P[0-4]|V[0-9.]+|Q[1-4]", name))


def opens_with_outline_number(key: str) -> bool:
    return bool(_OUTLINE_ID.match(key))


def section_label(section: Section) -> str:
    """Returns the requirement id in a heading, as against an outline number or a priority."""
    if REQUIREMENT_ID.fullmatch(section.number) and not re.fullmatch("P[0-4]", section.number):
        return section.number
    return ""


def labels_stated(document: Document) -> list[str]:
    """Returns the ids in canonical form, once for each heading or unit that has one."""
    labels = [*map(section_label, document.sections), *(unit.label for unit in document.units)]
    return [canonical_label(label) for label in labels if label]
