"""Finding the paths in evidence that was given as free text."""

import re
from collections.abc import Callable

from planner.core.file_kinds import is_manifest, is_source

_BETWEEN_PHRASES = re.compile(r"[,;]\s|\n")
_WORD = re.compile(r"`([^`]+)`|([^\s,;`]+)")
_PLACE_IN_FILE = re.compile(r"::|:L?[0-9]|#L[0-9]")
_DATA_FILE = re.compile(r"\.(?:md|rst|txt|json|ya?ml|toml|ini|cfg|xml|csv)$")
_FILE_IN_FOLDER = re.compile(r"[/\\].*\.[A-Za-z]\w*$")
_ONLY_A_PATH = re.compile(r"(?![Nn]/[Aa]$)[\w.@-]+[/\\][\w.@/\\-]*")
_PRODUCT = re.compile(r"(?:Node|Next|Nuxt|Vue|React|Express|Three|Chart|D3)\.js")


def cited_paths(text: str, is_evidence: Callable[[str], bool]) -> list[str]:
    """Returns the parts of the text that are evidence, and those that are not but were surely meant as paths."""
    if is_evidence(text):
        return [text]
    cited = []
    for phrase in map(str.strip, _BETWEEN_PHRASES.split(text)):
        if is_evidence(phrase) or _ONLY_A_PATH.fullmatch(phrase.rstrip(".")):
            cited.append(phrase.rstrip("."))
        else:
            cited += [word for word in _words_of(phrase, is_evidence) if _is_cited(word, is_evidence)]
    return list(dict.fromkeys(cited))


def _words_of(phrase: str, is_evidence: Callable[[str], bool]) -> list[str]:
    """Splits a phrase into words. A path in backticks is one, even if it holds spaces."""
    words = []
    for quoted, bare in _WORD.findall(phrase):
        if quoted and is_evidence(quoted):
            words.append(quoted)
        else:
            words += [word.lstrip("([\"'*").rstrip(")]\"'*.:!?") for word in (quoted or bare).split()]
    return words


def _is_cited(word: str, is_evidence: Callable[[str], bool]) -> bool:
    if word.isalpha() and word.islower():  # in a sentence, "tests" is a word and not the folder
        return False
    return is_evidence(word) or _names_a_file(_PLACE_IN_FILE.split(word)[0])


def _names_a_file(word: str) -> bool:
    is_an_address_or_route = "://" in word or word.startswith("/")
    if is_an_address_or_route or _PRODUCT.fullmatch(word):
        return False
    if is_source(word) or is_manifest(word):
        return True
    return bool(_DATA_FILE.search(word) or _FILE_IN_FOLDER.search(word))
