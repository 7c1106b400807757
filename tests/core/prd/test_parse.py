import pytest

from planner.core.prd.parse import parse
from planner.core.prd.targets import Selectors
from planner.core.prd.words import split_number
from tests.sandbox import PRD


def titles(text):
    return [section.title for section in parse(text).sections[1:]]


@pytest.mark.parametrize(
    "code",
    [
        "```\n# install\n```",
        "~~~sh\n# install\n~~~",
        "````\n```\n# install\n```\n````",
        "    # install",
        "<!--\n# x\n-->",
    ],
)
def test_a_comment_in_code_is_no_section(code):
    assert titles(f"# A\n\n{code}\n\n## B\n") == ["A", "B"]


@pytest.mark.parametrize(
    "opening", ["---\ntitle: x\n---\n", "---\n# note\na: 1\n...\n", "<context>\n", "</a>\n<PRD>\n"]
)
def test_what_precedes_the_first_heading_hides_and_invents_nothing(opening):
    assert titles(f"{opening}# A\ntext\n") == ["A"]


def test_underlined_headings_count_and_quoted_ones_do_not():
    assert titles("A\n===\n\n> # quoted\n\n- # listed\n\nB\n---\n") == ["A", "B"]


@pytest.mark.parametrize(
    ("title", "parts"),
    [
        ("6.1 Flags", ("6.1", "Flags")),
        ("6. Flags", ("6", "Flags")),
        ("Requirement 3: Search", ("3", "Search")),
        ("E12. Reload", ("E12", "Reload")),
        ("100 concurrent users", ("", "100 concurrent users")),
        ("2.5 seconds to load", ("", "2.5 seconds to load")),
        ("UTF-8 input", ("", "UTF-8 input")),
    ],
)
def test_outline_numbers(title, parts):
    assert split_number(title) == parts


TEXT = "# T\n\n## A\n\n### A1\n\n## B\n\n```\nx\n```\n\n### B1\n"


@pytest.mark.parametrize(
    ("selector", "found"),
    [("h2.1", ["B"]), ("h2.1/h3.0", ["A1"]), ("h3.1 B1", ["B1"]), ("code.0", ["B"]), ("h2.9", []), ("x", [])],
)
def test_selectors(selector, found):
    assert [target.section.title for target in Selectors(parse(TEXT)).resolve(selector)] == found


def test_an_index_that_disagrees_with_the_snapshot_decides():
    selectors = Selectors(parse(TEXT), "h1.0 T\n h2.0 B\n h2.1 Gone\n")
    assert [target.section.title for target in selectors.resolve_all(["h2.0", "h2.1"])] == ["B"]


@pytest.mark.parametrize(
    "edit",
    [
        ("## 3.", "```\n## 3."),
        ("## 3.", "<!--\n## 3."),
        ("## 3.", "## Non-goals\n\n### 3."),
        ("7 days", "14 days\n\nand no more"),
        ("# ", "---\nowner: x\n---\n# "),
    ],
)
def test_what_is_remembered_of_one_revision_changes_nothing_in_the_next(edit):
    def described(document):
        sections = [(part.selector, part.line, part.text, part.reading) for part in document.sections]
        return sections, [(unit.block, unit.line, unit.text, unit.role) for unit in document.units]

    memo, revised = {}, PRD.replace(*edit, 1)
    parse(PRD, memo=memo)
    assert revised != PRD
    assert described(parse(revised, memo=memo)) == described(parse(revised))
