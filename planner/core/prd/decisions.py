"""The questions that a PRD lists, and which of them it has decided."""

import re
from typing import NamedTuple

from planner.core.prd.document import Document, Role, Section, Unit
from planner.core.prd.requirement_ids import REQUIREMENT_ID
from planner.core.prd.shape import cells_of, is_lead_in, is_metadata, says_nothing
from planner.core.prd.targets import join_units
from planner.core.prd.vocabulary import lists_in, opens_with, terms

_QUESTION_MARK = re.compile(r"\?(?![\w=.])|？")
_ARROW = re.compile(r"[\s~)\"”]*(?:→|⇒|[-=]+>)")
_LABEL = re.compile(r"([^.:：;,()—→。]{1,40})[:：]")
_LETTER_A = re.compile(r"(?:^\W*|→ ?)A[0-9]* ?[:：](?!.*\bB ?[:：])")  # and not the first of several options
_STRUCK = re.compile(r"~~.+?~~")
_CODE = re.compile(r"`[^`]*`")
_LONGEST_READ = 3000


class PrdQuestion(NamedTuple):
    units: list[Unit]
    heading: str  # if the question is a heading, and the units are all that is under it
    is_decided: bool

    @property
    def text(self) -> str:
        return join_units(self.units, [self.heading] if self.heading else [])

    @property
    def asks(self) -> bool:
        """Whether it has the form of a question, as an entry in a log of decisions has not."""
        return bool(_QUESTION_MARK.search(_CODE.sub("", self.key)))

    @property
    def key(self) -> str:
        return " ".join(filter(None, [self.heading, *(f"{unit.label} {unit.key}".strip() for unit in self.units)]))


def decisions_in(document: Document) -> list[PrdQuestion]:
    return [question for section in document.sections for question in questions_in(section) if question.is_decided]


def questions_in(section: Section) -> list[PrdQuestion]:
    """Among the rules, as under `Design decisions`, a statement is a rule and only a question counts."""
    heading = _heading_of_questions(section)
    if heading is None:
        return []
    units = [unit for unit in section.units if unit.kind != "header" and not is_metadata(unit)]
    said = lists_in(heading.name)
    is_settled = "words.decided" in said and "words.undecided" not in said
    if units and section is not heading and _QUESTION_MARK.search(section.name):
        found = [PrdQuestion(units, section.name, False)]
    else:
        found = [PrdQuestion(group, "", False) for group in _grouped(units)]
    if section.role is Role.RULE:
        found = [question for question in found if question.asks]
    return [question._replace(is_decided=_is_decided(question, is_settled)) for question in found]


def _heading_of_questions(section: Section) -> Section | None:
    if section.role not in (Role.CONTEXT, Role.RULE):
        return None
    for above in (section, *section.ancestors()):
        is_title = above.level <= 1 and bool(above.children) and not above.parent
        if above.role is not Role.WORK and not is_title and "words.questions" in lists_in(above.name):
            return above
    return None


def _grouped(units: list[Unit]) -> list[list[Unit]]:
    """An answer in a paragraph or an item of its own stays with its question."""
    groups: list[list[Unit]] = []
    for unit in units:
        if groups and _continues(groups[-1], unit):
            groups[-1].append(unit)
        else:
            groups.append([unit])
    return [group for group in groups if not all(is_lead_in(unit) or says_nothing(unit) for unit in group)]


def _continues(group: list[Unit], unit: Unit) -> bool:
    if unit.under == group[0].line or unit.kind == "code":
        return True
    if unit.kind == "row" or _QUESTION_MARK.search(unit.key) or not _QUESTION_MARK.search(group[0].key):
        return False
    if unit.kind != "item":
        return group[0].kind != "item" or _opens_an_answer(unit.key)
    return group[0].kind == "para" or (len(group) == 1 and _opens_an_answer(unit.key))


def _is_decided(question: PrdQuestion, is_settled: bool) -> bool:
    """`is_settled` is whether its heading says so, as `Resolved questions` does."""
    first = question.units[0]
    if first.kind == "row" and not question.heading:
        return _is_decided_row(first, is_settled)
    text = _CODE.sub("code", question.key[:_LONGEST_READ])
    asked, *after = _QUESTION_MARK.split(text, maxsplit=1)
    for label in reversed(list(_LABEL.finditer(text.replace("?", ".").replace("？", ".")))):
        if _names_an_answer(label[1]):
            return _is_an_answer(text[label.end() :])
    if after and (letter := _LETTER_A.search(after[0])):
        return _is_an_answer(after[0][letter.end() :])
    is_marked = is_settled or bool(first.checked) or _names_an_answer(" ".join(terms(asked)[:1]))
    if not after:
        if struck := _STRUCK.match(text):
            return _is_an_answer(text[struck.end() :])
        return is_marked and not _puts_it_off(re.split(r"[:：—–(]", text)[-1])
    return _is_an_answer(after[0]) and (is_marked or "~~" in asked or _opens_an_answer(after[0]))


def _is_decided_row(row: Unit, is_settled: bool) -> bool:
    headers = [unit for unit in row.section.units if unit.kind == "header" and unit.block == row.block]
    cells = cells_of(row)
    if any(map(_puts_it_off, cells[1:])):
        return False
    answers = [place for header in headers for place, name in enumerate(cells_of(header)) if _names_an_answer(name)]
    if answers:
        return answers[-1] < len(cells) and _is_an_answer(cells[answers[-1]])
    return is_settled or any(opens_with(cell, "words.decided") for cell in cells[1:])


def _names_an_answer(label: str) -> bool:
    """As `Answer`, `Final decision` and `Resolved 2025-03-01` do, and `Decision needed` does not."""
    words = [word for word in terms(label) if not word.isdigit()]
    said = lists_in(" ".join(words))
    return len(words) <= 4 and "words.decided" in said and "words.undecided" not in said


def _opens_an_answer(text: str) -> bool:
    if _ARROW.match(text) or _LETTER_A.match(text):
        return True
    if REQUIREMENT_ID.match(text.lstrip()):
        return True
    opening = _first_clause(text)
    return _names_an_answer(opening) or opening.casefold() in ("yes", "no")


def _is_an_answer(text: str) -> bool:
    if not terms(text) or text.rstrip(" ~)").endswith(("?", "？")):
        return False
    if opens_with(text, "words.nothing") and opens_with(text, "words.undecided"):
        return False
    return not _puts_it_off(_first_clause(text))


def _puts_it_off(remark: str) -> bool:
    """As `Still open` does. A longer remark may use such a word for something else."""
    return len(terms(remark)) <= 3 and "words.undecided" in lists_in(remark)


def _first_clause(text: str) -> str:
    return re.split(r"[.,:;!—–(。，：]| - ", text.lstrip(" ~—–-([✅→>"), maxsplit=1)[0].strip()
