"""The release that a tag names, such as `MVP`, `Phase 2` or `v1.1`."""

import re
from functools import lru_cache

from planner.core.prd.topics import phase_number
from planner.core.prd.vocabulary import lists_in, lists_of, matches, terms

CURRENT_RELEASE, FIRST_PHASE = -1, 1
FIRST_VERSION = 100  # v1.0. A version counts in hundreds, so it comes after a roadmap's phases
_LONGEST_NAME = 40
_VERSION = re.compile(r"(?i)(?:v|version |release (?=[0-9]\.))([0-3])(?:\.([0-9x])(?:\.[0-9])?)?\+?")
_SMALL_WORDS = re.compile(r"(?i)^(?:(?:planned |needed |required )?(?:in|for) (?:the )?)| (?:only|scope)$|[?？.]$")


@lru_cache(maxsize=4096)
def release_number(text: str) -> int | None:
    """Ranks the release that a whole text names, if it does. Lower comes first."""
    if not text or len(text) > _LONGEST_NAME:
        return None
    name = _SMALL_WORDS.sub("", text.strip())
    if "attributes.current" in lists_of(name):
        return CURRENT_RELEASE
    if version := _VERSION.fullmatch(name):
        number = int(version[1]) * FIRST_VERSION + int((version[2] or "0").lower().replace("x", "9"))
        return number if number > FIRST_VERSION else CURRENT_RELEASE
    if re.fullmatch("M[0-9]", name) or _is_only_a_phase(name):
        return phase_number(name)
    return None


def _is_only_a_phase(name: str) -> bool:
    words = [word for word in terms(name) if word != "第"]
    for match in matches(tuple(words)):
        if "attributes.release" in match.lists:
            rest = words[: match.start] + words[match.end :]
            return len(rest) == 1 or all(word.isdigit() for word in rest)
    return False


def is_later(release: str, than: str = "") -> bool:
    """Whether one release comes after another. No name, and the first phase, both mean the current one."""
    number, other = (max(release_number(name) or FIRST_PHASE, FIRST_PHASE) for name in (release, than))
    return number > other


def mentions_current_release(title: str) -> bool:
    """Whether it is like `Phase 2: the MVP`. `Phase 3: after the MVP` is not."""
    lists = lists_in(title)
    return "attributes.current" in lists and lists.isdisjoint(("attributes.deferred", "excluded.anywhere"))
