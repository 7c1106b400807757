"""The words by which a PRD is read. They are data: languages/ has a file for each language."""

import pkgutil
import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from string import ascii_letters, digits
from typing import NamedTuple

LANGUAGES = ("en", "de", "es", "fr", "ja", "ko", "pt", "ru", "zh")
LAST_LATIN_LETTER = "\u024f"
Terms = tuple[str, ...]

_SYLLABIC = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_ASCII_WORDS = dict.fromkeys(range(128), " ") | {ord(char): char.lower() for char in ascii_letters + digits}
_LONGEST_PHRASE = 80
_READ_CHARACTERS = 600  # a passage shows what it is long before this


class Match(NamedTuple):
    start: int
    end: int
    lists: frozenset[str]  # such as "words.modal" or "rules.alone"


def language_file(language: str) -> bytes:
    return pkgutil.get_data(__package__, f"languages/{language}.toml") or b""


@cache
def _lists() -> dict[str, str]:
    """Returns each list's text, in all languages together."""
    found: dict[str, str] = {}
    for language in LANGUAGES:
        tables = tomllib.loads(language_file(language).decode())
        for table, lists in (tables.pop("headings") | tables).items():
            for name, text in lists.items():
                separator = "/" if name == "opposites" else ","
                found[f"{table}.{name}"] = found.get(f"{table}.{name}", "") + separator + text
    return found


def phrases(name: str, separator: str = ",") -> list[str]:
    return [" ".join(phrase.split()) for phrase in _lists()[name].split(separator) if phrase.strip()]


@cache
def _index(is_ascii: bool) -> tuple[dict[Terms, frozenset[str]], dict[str, set[int]]]:
    """Returns each phrase's lists, and the lengths of the phrases that each term begins."""
    lists: dict[Terms, frozenset[str]] = {}
    lengths: dict[str, set[int]] = {}
    for name in _lists():
        if name == "words.opposites":
            continue
        for phrase in phrases(name):
            if is_ascii and max(phrase) > LAST_LATIN_LETTER:
                continue
            if key := terms(phrase):
                lists[key] = lists.get(key, frozenset()) | {name}
                lengths.setdefault(key[0], set()).add(len(key))
    return lists, lengths


@cache
def _any_term() -> re.Pattern[str]:
    return re.compile(rf"[{_SYLLABIC}]|[^\W_{_SYLLABIC}]+")


def terms(text: str) -> Terms:
    """Returns the words without letter case, accents or plural. Each Chinese, Japanese or Korean character is one."""
    if text.isascii():
        return tuple(map(_stem, text.translate(_ASCII_WORDS).split()))
    return tuple(map(_stem, _any_term().findall(unicodedata.normalize("NFKC", text).casefold())))


def is_syllable(term: str) -> bool:
    return len(term) == 1 and term >= "\u3040"


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    if is_syllable(word):
        return word
    if not word.isascii():
        word = "".join(char for char in unicodedata.normalize("NFD", word) if not unicodedata.combining(char))
        if "\u0400" <= word[:1] <= "\u04ff":  # Russian inflects every word
            return (word.rstrip("аеиоуыьэюя") or word)[:7]
    if len(word) > 4 and word.endswith("ies"):
        return f"{word[:-3]}y"
    if word.endswith(("ches", "shes", "xes", "sses")):
        return word[:-2]
    if len(word) <= 3 or word.endswith(("ss", "us")):
        return word
    return word.removesuffix("s")


def matches(words: Terms) -> list[Match]:
    """Finds every known phrase among the words."""
    lists, lengths = _index("".join(words).isascii())
    found = []
    for start, word in enumerate(words):
        if word not in lengths:
            continue
        for length in lengths[word]:
            phrase = words[start : start + length]
            if len(phrase) == length and phrase in lists:
                found.append(Match(start, start + length, lists[phrase]))
    return found


def outermost(found: list[Match]) -> list[Match]:
    """Leaves out each match that lies inside a longer one."""
    return [match for match in found if not any(_is_inside(match, other) for other in found)]


def _is_inside(match: Match, other: Match) -> bool:
    return match != other and other.start <= match.start <= match.end <= other.end


def first_is_from(found: list[Match], name: str) -> bool:
    """Whether a phrase of the named list begins at the first word."""
    return any(match.start == 0 and name in match.lists for match in found)


@lru_cache(maxsize=16384)
def lists_in(text: str) -> frozenset[str]:
    """Returns the lists that have a phrase somewhere in the text."""
    return frozenset().union(*(match.lists for match in matches(terms(text[:_READ_CHARACTERS]))))


@lru_cache(maxsize=16384)
def lists_of(text: str) -> frozenset[str]:
    """Returns the lists that hold the whole text as one phrase."""
    if not text or len(text) > _LONGEST_PHRASE:
        return frozenset()
    words = terms(text)
    return _index("".join(words).isascii())[0].get(words, frozenset())


def opens_with(text: str, name: str) -> bool:
    return first_is_from(matches(terms(text[:60])), name)
