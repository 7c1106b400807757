"""What a heading, or the line that leads into a list, says of the text beneath it."""

import re
from enum import Enum, IntEnum
from functools import lru_cache
from typing import NamedTuple

from planner.core.prd.vocabulary import Match, is_syllable, matches, terms
from planner.core.prd.words import without_outline


class Topic(Enum):
    """In order of precedence, for a heading that names several."""

    EXCLUDED = "excluded"
    CRITERIA = "criteria"
    RULES = "rules"
    STORIES = "stories"
    CONTEXT = "context"
    GOALS = "goals"
    ROADMAP = "roadmap"
    SCOPE = "scope"
    REQUIREMENTS = "requirements"
    DESIGN = "design"


class Certainty(IntEnum):
    PARTLY = 1  # only its last words are known, as in "Order status"
    WHOLLY = 2
    PLAINLY = 3  # the phrase means this wherever it stands


class HeadingTopic(NamedTuple):
    topic: Topic
    certainty: Certainty


LISTS_OF_WORK = (Topic.REQUIREMENTS, Topic.STORIES, Topic.SCOPE, Topic.ROADMAP)
_REMARK = re.compile(r" [—–-] |[:：(（\[]")
_AND = re.compile(r" (?:and|vs\.?|y|e|et|und|и|및) |[&/,·、+]|[与和及と]")
_NUMERALS = "一二三四五六七八九十"


@lru_cache(maxsize=8192)
def topic_of(heading: str) -> HeadingTopic | None:
    subject, *remarks = _REMARK.split(heading[:160])
    if any(_single_topic(remark) in _EXCLUSIONS for remark in remarks):
        return HeadingTopic(Topic.EXCLUDED, Certainty.PLAINLY)
    found = _combined_topic(subject)
    is_translated = remarks and max(subject, default="") > "\u024f" and remarks[0].isascii()
    if not found and remarks and (is_translated or not terms(subject)):
        found = _combined_topic(remarks[0])
        return found if found and found.certainty > Certainty.PARTLY else None
    return found


_EXCLUSIONS = (HeadingTopic(Topic.EXCLUDED, Certainty.PLAINLY), HeadingTopic(Topic.EXCLUDED, Certainty.WHOLLY))


def _combined_topic(subject: str) -> HeadingTopic | None:
    """`Goals and features` lists work, and `Goals and non-goals` is context."""
    parts = [_single_topic(part) for part in _AND.split(subject) if terms(part)]
    whole = _single_topic(subject)
    known = [part for part in parts if part and part.certainty > Certainty.PARTLY]
    if len(parts) < 2 or not known:
        return whole
    if lists := [part for part in known if part.topic in LISTS_OF_WORK]:
        return max(lists, key=lambda part: part.certainty)
    best = max(known, key=lambda part: (part.topic is not Topic.EXCLUDED, part.certainty))
    if len(known) < len(parts) and best.certainty is Certainty.WHOLLY:
        return best._replace(certainty=Certainty.PARTLY)
    return best


def _single_topic(text: str) -> HeadingTopic | None:
    words = terms(text)
    found = matches(words)
    if any(match.start == 0 and "context.opening" in match.lists for match in found):
        return HeadingTopic(Topic.CONTEXT, Certainty.PLAINLY)
    if plain := [match for match in found if _topics(match, "anywhere")]:
        outermost = [match for match in plain if not any(_is_inside(match, other) for other in plain)]
        named = {topic for match in outermost for topic in _topics(match, "anywhere")}
        topic = next(topic for topic in Topic if topic in named)
        is_put_off = topic in LISTS_OF_WORK and any(
            match.start == 0 and "excluded.alone" in match.lists for match in found
        )
        return HeadingTopic(Topic.EXCLUDED if is_put_off else topic, Certainty.PLAINLY)
    lone = [match for match in found if _topics(match, "alone")]
    if not lone:
        return None
    understood = {
        at for match in found if match in lone or "words.filler" in match.lists for at in range(match.start, match.end)
    }
    if all(at in understood or word.isdigit() for at, word in enumerate(words)):
        return HeadingTopic(_telling_topic(lone), Certainty.WHOLLY)
    last = [match for match in lone if match.end == len(words) and words[match.start :] != ("in",)]  # as in Sign-in
    return HeadingTopic(_topics(last[0], "alone")[0], Certainty.PARTLY) if last else None


def _telling_topic(lone: list[Match]) -> Topic:
    """The last phrase that is no filler: `Security requirements` are rules. `MVP requirements` are requirements."""
    named = [_topics(match, "alone")[0] for match in lone]
    if Topic.EXCLUDED in named:
        return Topic.EXCLUDED
    best = max(lone, key=lambda match: ("words.filler" not in match.lists, match.end, -match.start))
    topic = _topics(best, "alone")[0]
    return Topic.REQUIREMENTS if topic is Topic.SCOPE and Topic.REQUIREMENTS in named else topic


def _topics(match: Match, kind: str) -> list[Topic]:
    return [topic for topic in Topic if f"{topic.value}.{kind}" in match.lists]


def _is_inside(match: Match, other: Match) -> bool:
    return match != other and other.start <= match.start and match.end <= other.end


def names(text: str, topic: Topic) -> bool:
    found = topic_of(text) if len(text) < 80 else None
    return found is not None and found.topic is topic and found.certainty > Certainty.PARTLY


@lru_cache(maxsize=8192)
def phase_number(text: str) -> int | None:
    """The 2 of `Phase 2: Search`, `M2`, `Sprint 2` or `第二阶段`."""
    words = terms(without_outline(text)[:40])
    if words and re.fullmatch(r"m[0-9]{1,2}", words[0]):
        return int(words[0][1:])
    for match in matches(words):
        if "words.phase" in match.lists and match.start <= 2:
            neighbours = words[match.end : match.end + 1] if match.start == 0 else words[match.start - 1 : match.start]
            is_spaced_word = match.start and not is_syllable(words[match.start])
            if neighbours and not is_spaced_word and (number := _as_number(neighbours[0])) is not None:
                return number
    return None


@lru_cache(maxsize=8192)
def names_one_feature(text: str) -> bool:
    """`Story 1.2`, `Feature: Search` and `要件3` do."""
    opening = without_outline(text)[:40]
    words = terms(opening)
    for match in matches(words):
        if match.start == 0 and "words.feature" in match.lists and match.end < len(words):
            return words[match.end][0].isdigit() or terms(re.split("[:：]", opening)[0]) == words[: match.end]
    return False


def _as_number(word: str) -> int | None:
    if digits := re.fullmatch(r"([0-9]{1,3})[a-z]?", word):
        return int(digits[1])
    for numerals in (list(_NUMERALS), ["i", "ii", "iii", "iv", "v"], list("abcdef"), ["one", "two", "three", "four"]):
        if word in numerals:
            return numerals.index(word) + 1
    return None


def names_a_list(line: str) -> bool:
    """Whether a line is no more than the name of a list of work, or of what is left out."""
    name, _, rest = line.replace("：", ":").partition(":")
    found = topic_of(line)
    if rest.strip() or not found or found.certainty is Certainty.PARTLY or len(terms(name)) > 6:
        return False
    return found.topic in (*LISTS_OF_WORK, Topic.EXCLUDED)
