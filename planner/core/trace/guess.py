"""Guessing which section a subtask answers to, from its text alone.

Each section gets a BM25 score for the words of the subtask and its parents. A section that the text cites, by number
or requirement id, has that score raised. A citation alone is not enough, since it often means another document.
"""

import re
from collections import Counter
from math import log

from planner.core.backlog.nodes import own_words
from planner.core.backlog.tree import Item
from planner.core.prd.document import Document, Role, Section
from planner.core.prd.requirement_ids import REQUIREMENT_ID
from planner.core.prd.words import words

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's usual k1 and b
_KIND_WEIGHTS = {"heading": 4, "code": 0.3}  # a listing names everything, and so would attract every guess
_TITLE_WEIGHT, _PARENT_WEIGHT = 2, 0.5
_CITATION_BOOST = 0.5
_CONTEXT_SHARE = 0.7
_RUNNER_UP_SHARE = 0.7
_GUESSES = 3
_CITATION = re.compile(r"(?<!\S)(\S*) ?(?:§ ?|\b[Ss]ection )([0-9]+(?:\.[0-9]+)*)")

Scores = dict[Section, float]


class Guesser:
    def __init__(self, document: Document) -> None:
        self._sections = document.sections[1:]
        self._named: dict[str, list[Section]] = {}
        self._strengths: dict[str, Scores] = {}
        self._scored: dict[str, Scores] = {}
        passages = {section: [(words(unit.key), unit.kind) for unit in section.units] for section in self._sections}
        lengths = {section: 1 + sum(len(found) for found, _ in units) for section, units in passages.items()}
        average = sum(lengths.values()) / max(len(lengths), 1)
        for section, units in passages.items():
            counts: dict[str, float] = {}
            for found, kind in (*units, (words(section.title), "heading")):
                for word in found:
                    counts[word] = counts.get(word, 0) + _KIND_WEIGHTS.get(kind, 1)
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths[section] / average)
            for word, count in counts.items():
                self._strengths.setdefault(word, {})[section] = count / (count + damping)
            for name in {section.number, *(unit.label for unit in section.units)} - {""}:
                self._named.setdefault(name, []).append(section)

    def guess(self, item: Item) -> list[str]:
        """Returns selectors, best first. There are none if the text shares nothing with the PRD."""
        texts = [(item.title, _TITLE_WEIGHT), (own_words(item.text), 1.0)]
        texts += [(f"{parent.title} {parent.text}", _PARENT_WEIGHT) for parent in item.ancestors()[:2]]
        scores: Scores = {}
        for text, weight in texts:
            for section, score in self._by_words(text).items():
                scores[section] = scores.get(section, 0) + weight * score
        cited = self._by_citations(texts[:3], scores)
        for section, weight in cited.items():
            if not scores.get(section):  # it shares no word, so it starts from half the best score
                scores[section] = max(scores.values(), default=1) / 2
            scores[section] *= 1 + _CITATION_BOOST * weight / max(cited.values())
        for section in scores:
            if section.role not in (Role.WORK, Role.DETAIL):
                scores[section] *= _CONTEXT_SHARE
        ranked = sorted(scores, key=lambda section: (-scores[section], section.line))[:_GUESSES]
        return [str(section.selector) for section in ranked if scores[section] >= _RUNNER_UP_SHARE * scores[ranked[0]]]

    def _by_words(self, text: str) -> Scores:
        if text not in self._scored:
            scores = self._scored[text] = {}
            for word, count in Counter(words(text)).items():
                holders = self._strengths.get(word, {})
                weight = (1 + log(count)) * log(1 + (len(self._sections) - len(holders) + 0.5) / (len(holders) + 0.5))
                for section, strength in holders.items():
                    scores[section] = scores.get(section, 0) + weight * strength
        return self._scored[text]

    def _by_citations(self, texts: list[tuple[str, float]], by_words: Scores) -> Scores:
        """Scores the cited sections. In a PRD of many files a number recurs, and the words say which is meant."""
        scores: Scores = {}
        for text, weight in texts:
            for name, count in Counter(_cited_numbers(text) + REQUIREMENT_ID.findall(text)).items():
                while name and name not in self._named:
                    name = name.rpartition(".")[0]
                if name:
                    inside = [inner for section in self._named[name] for inner in section.walk()]
                    meant = max(inside, key=lambda section: by_words.get(section, 0))
                    scores[meant] = scores.get(meant, 0) + weight * (1 + log(count))
        return scores


def _cited_numbers(text: str) -> list[str]:
    """Returns the section numbers that a text cites, less those after another file's name, as in `notes.md §3, §4`."""
    numbers, is_elsewhere = [], False
    for before, number in _CITATION.findall(text):
        continues_a_list = "§" in before or before in ("", ",", "/", "+", "&", ";", "and")
        if not continues_a_list:
            is_elsewhere = bool(re.search(r"\.md|/\w", before)) and "PRD" not in before
        if not is_elsewhere:
            numbers.append(number)
    return numbers
