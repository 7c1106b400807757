"""The questions that a PRD lists, and which of them it has decided."""

import re
from typing import NamedTuple

from planner.core.prd.document import Document, Role, Section, Unit
from planner.core.prd.requirement_ids import REQUIREMENT_ID
from planner.core.prd.shape import cells_of, headers_of, is_lead_in, is_metadata, says_nothing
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
        return join_units(self.units, self.heading or None)

    @property
    def asks(self) -> bool:
        """Whether it has the form of a question, as an entry in a log of decisions has not."""
        return bool(_QUESTION_MARK.search(_CODE.sub("", self.key)))

    @property
    def key(self) -> str:
        parts = [self.heading, *(unit.labelled_key.strip() for unit in self.units)]
        return " ".join(part for part in parts if part)


def decisions_in(document: Document) -> list[PrdQuestion]:
    return [question for section in document.sections for question in questions_in(section) if question.is_decided]


def questions_in(section: Section) -> list[PrdQuestion]:
    """Returns a section's questions. Among the rules, as under `Design decisions`, a statement is none."""
    heading = _heading_of_questions(section)
    if heading is None:
        return []
    units = [unit for unit in section.units if unit.kind != "header" and not is_metadata(unit)]
    heading_is_the_question = section is not heading and _QUESTION_MARK.search(section.name)
    if units and heading_is_the_question:
        found = [PrdQuestion(units, section.name, False)]
    else:
        found = [PrdQuestion(group, "", False) for group in _grouped(units)]
    if section.role is Role.RULE:
        found = [question for question in found if question.asks]
    is_settled = _says_decided(heading.name)
    return [question._replace(is_decided=_is_decided(question, is_settled)) for question in found]


def _heading_of_questions(section: Section) -> Section | None:
    if section.role not in (Role.CONTEXT, Role.RULE):
        return None
    for above in (section, *section.ancestors()):
        if above.role is Role.WORK or _is_a_title(above):
            continue
        if "words.questions" in lists_in(above.name):
            return above
    return None


def _is_a_title(section: Section) -> bool:
    return section.level <= 1 and bool(section.children)


def _grouped(units: list[Unit]) -> list[list[Unit]]:
    """Groups the units by question. An answer in a paragraph or an item of its own stays with its question."""
    groups: list[list[Unit]] = []
    for unit in units:
        if groups and _continues(groups[-1], unit):
            groups[-1].append(unit)
        else:
            groups.append([unit])
    return [group for group in groups if any(map(_has_content, group))]


def _has_content(unit: Unit) -> bool:
    return not is_lead_in(unit) and not says_nothing(unit)


def _continues(group: list[Unit], unit: Unit) -> bool:
    first = group[0]
    if unit.under == first.line or unit.kind == "code":
        return True
    if unit.kind == "row" or _QUESTION_MARK.search(unit.key):
        return False
    if not _QUESTION_MARK.search(first.key):
        return False
    if unit.kind != "item":
        return first.kind != "item" or _opens_an_answer(unit.key)
    if first.kind == "para":
        return True
    return len(group) == 1 and _opens_an_answer(unit.key)


def _is_decided(question: PrdQuestion, is_settled: bool) -> bool:
    """Whether a question has its answer. It `is_settled` if its heading says so, as `Resolved questions` does."""
    first = question.units[0]
    if first.kind == "row" and not question.heading:
        return _is_decided_row(first, is_settled)
    text = _CODE.sub("code", question.key[:_LONGEST_READ])
    for label in reversed(list(_LABEL.finditer(text.replace("?", ".").replace("？", ".")))):
        if _names_an_answer(label[1]):
            return _is_an_answer(text[label.end() :])
    asked, *after = _QUESTION_MARK.split(text, maxsplit=1)
    first_word = " ".join(terms(asked)[:1])
    is_marked = is_settled or bool(first.checked) or _names_an_answer(first_word)
    if after:
        return _answers_the_question(after[0], is_marked=is_marked or "~~" in asked)
    if struck := _STRUCK.match(text):
        return _is_an_answer(text[struck.end() :])
    return is_marked and not _puts_it_off(re.split(r"[:：—–(]", text)[-1])


def _answers_the_question(text: str, *, is_marked: bool) -> bool:
    """Whether the text after a question mark is an answer. The question `is_marked` if it is ticked or struck, say."""
    if letter := _LETTER_A.search(text):
        return _is_an_answer(text[letter.end() :])
    if not _is_an_answer(text):
        return False
    return is_marked or _opens_an_answer(text)


def _is_decided_row(row: Unit, is_settled: bool) -> bool:
    cells = cells_of(row)
    if any(map(_puts_it_off, cells[1:])):
        return False
    columns = [column for header in headers_of(row) for column in enumerate(cells_of(header))]
    answers = [place for place, name in columns if _names_an_answer(name)]
    if answers:
        return answers[-1] < len(cells) and _is_an_answer(cells[answers[-1]])
    return is_settled or any(opens_with(cell, "words.decided") for cell in cells[1:])


def _names_an_answer(label: str) -> bool:
    """Whether it is like `Answer`, `Final decision` or `Resolved 2025-03-01`. `Decision needed` is not."""
    words = [word for word in terms(label) if not word.isdigit()]
    return len(words) <= 4 and _says_decided(" ".join(words))


def _says_decided(text: str) -> bool:
    lists = lists_in(text)
    return "words.decided" in lists and "words.undecided" not in lists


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
    """Whether it is like `Still open`. A longer remark may use such a word for something else."""
    return len(terms(remark)) <= 3 and "words.undecided" in lists_in(remark)


def _first_clause(text: str) -> str:
    return re.split(r"[.,:;!—–(。，：]| - ", text.lstrip(" ~—–-([✅→>"), maxsplit=1)[0].strip()
