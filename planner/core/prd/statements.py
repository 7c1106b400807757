"""How plainly a statement asks for something to be built, whatever heading it stands under."""

import re
from functools import lru_cache

from planner.core.prd.document import Force, Unit
from planner.core.prd.vocabulary import Match, Terms, first_is_from, lists_in, matches, terms

_READ_CHARACTERS = 600
_CLAUSE_END = re.compile(r"[.!;:](?: |$)|[。；：]| [—–-] ")
_CODE_OR_REMARK = re.compile(r"`[^`]*`|\([^()]*\)")
_MEASURE = re.compile(r"[0-9] ?(?:%|(?:ms|s|sec|seconds?|fps|[kmg]i?b|px)\b)", re.I)
_DATE = re.compile(r"\W{0,3}[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9:]{5,8}Z?)?\W*")
# English alone marks its verbs so plainly. In other languages, only a word such as "must" shows one.
_VERB_AND_OBJECT = re.compile(r"(?<=\w )(?!(?:as|is|has|was|plus|across|unless|means)\b)[a-z]+s (?:an?|the|its|their) ")
_THIRD_PERSON = re.compile(r"\W*[A-Za-z]+s\b")
_NEW_THING = re.compile(r"\W*[A-Z][a-z]+(?: up)? an? ")


def force_of(unit: Unit) -> Force:
    if unit.kind not in ("para", "item") or unit.key.endswith(("?", "？")):
        return Force.NONE
    if unit.checked is False:
        return Force.ORDERS
    return _force_of_text(unit.key[:_READ_CHARACTERS])


@lru_cache(maxsize=16384)
def _force_of_text(text: str) -> Force:
    return max(map(_force_of_clause, _CLAUSE_END.split(_CODE_OR_REMARK.sub("", text))))


def _force_of_clause(clause: str) -> Force:
    words = terms(clause)
    found = matches(words)
    if any("words.negation" in match.lists for match in found) or _MEASURE.search(clause):
        return Force.NONE  # it sets a limit to what is built
    acts = [match for match in found if "words.action" in match.lists]
    needs = [match for match in found if "words.modal" in match.lists]
    asking = [need for need in needs if any(act.start == need.end for act in acts)]
    if _is_an_order(clause, words, acts) or any("words.demand" in need.lists for need in asking):
        return Force.ORDERS
    if asking:
        return Force.ASKS
    if words[:1] == ("we",):
        return Force.NONE  # it tells of the authors' plans
    if needs or _has_a_verb(clause, words, acts):
        return Force.DESCRIBES
    return Force.NONE


def _has_a_verb(clause: str, words: Terms, acts: list[Match]) -> bool:
    return bool(_VERB_AND_OBJECT.search(clause)) or any(_is_a_verb(act, clause, words) for act in acts)


def _is_an_order(clause: str, words: Terms, acts: list[Match]) -> bool:
    """Whether it is like `Implement the retries` or `Show a banner`. `Keep functions short` is a rule."""
    if len(words) < 3 or _THIRD_PERSON.match(clause):
        return False
    opening = next((act for act in acts if act.start == 0), None)
    if not opening:
        return False
    return "words.building" in opening.lists or bool(_NEW_THING.match(clause))


def _is_a_verb(act: Match, clause: str, words: Terms) -> bool:
    """Whether the word opens a sentence, or follows its subject as in `The page lists tools`."""
    if len(words) < act.end + 2:
        return False
    return act.start == 0 or bool(re.search(rf"(?i)\b(?:the|it|each)\b.* {re.escape(words[act.start])}e?s ", clause))


def describes_the_product(units: list[Unit]) -> bool:
    """Whether most of its statements say what the product does."""
    forces = [force_of(unit) for unit in units if unit.kind in ("para", "item")]
    return 2 * forces.count(Force.NONE) < len(forces)


def is_log_entry(text: str) -> bool:
    """Whether it opens with a date, and asks for nothing."""
    date = _DATE.match(text)
    if not date:
        return False
    rest = text[date.end() :]
    is_an_order = first_is_from(matches(terms(rest[:40])), "words.action")
    return not is_an_order and "words.modal" not in lists_in(rest)
