"""What the title of an imported task says of who is to do it, and whether it must be done."""

import re

_MANUAL = r"manual(?: (?:step|task|test|testing|check|verification|QA))?|human|by hand"


def _as_a_label(words: str) -> str:
    """Makes a pattern for the words before a colon or a dash that opens the title, or in brackets anywhere."""
    return rf"(?i)^(?:T[0-9]+[a-z]? )?\W*(?:{words})(?::| [—–-] )|[(\[](?:{words})[)\]]"


def is_for_a_person(title: str) -> bool:
    return bool(re.search(_as_a_label(_MANUAL), title) or re.match(r"Manually (?:test|check|verify)\b", title))


def is_optional(title: str) -> bool:
    return bool(re.search(_as_a_label("optional"), title))
