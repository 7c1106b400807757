"""What a heading, or the line that leads into a list, says of the text beneath it."""

import re
from enum import Enum, IntEnum
from functools import lru_cache
from typing import NamedTuple

from planner.core.prd.vocabulary import (
    LAST_LATIN_LETTER,
    Match,
    Terms,
    first_is_from,
    is_syllable,
    matches,
    outermost,
    terms,
)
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
    if any(sure_topic(_single_topic(remark)) is Topic.EXCLUDED for remark in remarks):
        return HeadingTopic(Topic.EXCLUDED, Certainty.PLAINLY)
    found = _combined_topic(subject)
    if found or not remarks:
        return found
    is_translated = max(subject, default="") > LAST_LATIN_LETTER and remarks[0].isascii()
    if terms(subject) and not is_translated:
        return None
    found = _combined_topic(remarks[0])
    return found if sure_topic(found) else None


def sure_topic(found: HeadingTopic | None) -> Topic | None:
    """Returns the topic, unless only the last words of its heading were known."""
    if found and found.certainty > Certainty.PARTLY:
        return found.topic
    return None


def _combined_topic(subject: str) -> HeadingTopic | None:
    """Reads a heading that may name several topics. `Goals and features` lists work; `Goals and non-goals` does not."""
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
    if first_is_from(found, "context.opening"):
        return HeadingTopic(Topic.CONTEXT, Certainty.PLAINLY)
    if topic := _plainly_named_topic(found):
        return HeadingTopic(topic, Certainty.PLAINLY)
    lone = [match for match in found if _topics(match, "alone")]
    if not lone:
        return None
    fillers = [match for match in found if "words.filler" in match.lists]
    if _cover_all_words(lone + fillers, words):
        return HeadingTopic(_main_topic(lone), Certainty.WHOLLY)
    for match in lone:
        if match.end == len(words) and words[match.start :] != ("in",):  # as in Sign-in
            return HeadingTopic(_topics(match, "alone")[0], Certainty.PARTLY)
    return None


def _plainly_named_topic(found: list[Match]) -> Topic | None:
    """Returns the first topic, by precedence, of the phrases that mean one wherever they stand."""
    phrases = outermost([match for match in found if _topics(match, "anywhere")])
    named = {topic for match in phrases for topic in _topics(match, "anywhere")}
    if not named:
        return None
    topic = next(topic for topic in Topic if topic in named)
    if topic in LISTS_OF_WORK and first_is_from(found, "excluded.alone"):
        return Topic.EXCLUDED
    return topic


def _cover_all_words(found: list[Match], words: Terms) -> bool:
    known = {at for match in found for at in range(match.start, match.end)}
    return all(at in known or word.isdigit() for at, word in enumerate(words))


def _main_topic(lone: list[Match]) -> Topic:
    """Goes by the last phrase that is no filler: `Security requirements` are rules, and `MVP requirements` are not."""
    named = [_topics(match, "alone")[0] for match in lone]
    if Topic.EXCLUDED in named:
        return Topic.EXCLUDED
    best = max(lone, key=lambda match: ("words.filler" not in match.lists, match.end, -match.start))
    topic = _topics(best, "alone")[0]
    if topic is Topic.SCOPE and Topic.REQUIREMENTS in named:
        return Topic.REQUIREMENTS
    return topic


def _topics(match: Match, kind: str) -> list[Topic]:
    return [topic for topic in Topic if f"{topic.value}.{kind}" in match.lists]


def names(text: str, topic: Topic) -> bool:
    """Whether a short text surely names the topic."""
    return len(text) < 80 and sure_topic(topic_of(text)) is topic


@lru_cache(maxsize=8192)
def phase_number(text: str) -> int | None:
    """Returns the 2 of `Phase 2: Search`, `M2`, `Sprint 2` or `第二阶段`."""
    words = terms(without_outline(text)[:40])
    if words and re.fullmatch(r"m[0-9]{1,2}", words[0]):
        return int(words[0][1:])
    for match in matches(words):
        if "words.phase" in match.lists:
            number = _as_number(_numeral_beside(match, words))
            if number is not None:
                return number
    return None


def _numeral_beside(phase_word: Match, words: Terms) -> str:
    """Returns the word that may number a phase. It comes after `Phase`, and before `阶段`."""
    if phase_word.start == 0 and phase_word.end < len(words):
        return words[phase_word.end]
    if phase_word.start in (1, 2) and is_syllable(words[phase_word.start]):
        return words[phase_word.start - 1]
    return ""


def names_a_phase(text: str) -> bool:
    return phase_number(text) is not None


@lru_cache(maxsize=8192)
def names_one_feature(text: str) -> bool:
    """Whether it is like `Story 1.2`, `Feature: Search` or `要件3`."""
    opening = without_outline(text)[:40]
    words = terms(opening)
    for match in matches(words):
        opens_with_the_word = match.start == 0 and "words.feature" in match.lists
        if opens_with_the_word and match.end < len(words):
            before_colon = re.split("[:：]", opening)[0]
            return words[match.end][0].isdigit() or terms(before_colon) == words[: match.end]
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
    if rest.strip() or len(terms(name)) > 6:
        return False
    return sure_topic(topic_of(line)) in (*LISTS_OF_WORK, Topic.EXCLUDED)
