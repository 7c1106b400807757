import pytest
from hypothesis import given, strategies as st

from planner.core.backlog.checks import check_backlog
from planner.core.draft.outline import draft_backlog
from planner.core.prd.parse import parse
from tests.sandbox import CORPUS, PRD, assert_strict, needs_corpus
from tests.system.depth import sample


def draft(text):
    backlog, _ = draft_backlog(parse(text))
    assert_strict(backlog)
    assert backlog.subtasks() and not list(check_backlog(backlog))
    return backlog


def titles(text):
    return [item.title for item in draft(text).subtasks()]


def test_each_requirement_and_prose_section_is_a_subtask_that_quotes_it():
    subtasks = draft(PRD).subtasks()
    assert [item.title[:9] for item in subtasks] == ["FR-001: A", "FR-002: A", "FR-003: B", "Sign-in", "Reminders"]
    assert [item.selectors for item in subtasks] == [["h2.1"]] * 3 + [["h2.2"], ["h2.3"]]
    assert "for up to 7 days" in subtasks[1].text and "photo" not in subtasks[1].text
    assert not any(item.dependencies for item in subtasks)


def test_headings_give_phases_milestones_and_tasks():
    backlog = draft(
        "# App\n## Core\n### Storage\n#### Disk\n- [x] Read\n- [ ] Write\n## Extras\n### UI\n#### Menu\nA menu.\n"
    )
    assert [item.title for item in backlog.walk()][:5] == ["Core", "Storage", "Disk", "Read", "Write"]
    assert [backlog.items[name].status for name in ("P1.M1.T1.S1", "P1", "P2")] == [
        "Complete",
        "Implementing",
        "Planned",
    ]


@pytest.mark.parametrize(
    "heading", ["Contents", "9. Glossary", "Background", "Non-goals", "Out of scope", "Goals & Non-Goals", "用語集"]
)
def test_some_sections_make_no_work(heading):
    assert titles(f"# App\n## {heading}\nSome words.\n- one\n### Inner\nMore.\n## Search\nFind things.\n") == ["Search"]


def test_a_section_about_background_jobs_is_work():
    assert titles("# App\n## Background jobs\nRun nightly.\n## Search\nFind.\n") == ["Background jobs", "Search"]


@pytest.mark.parametrize(
    "criteria", ["### Acceptance criteria\n", "**Acceptance Criteria:**\n", "Acceptance criteria:\n\n"]
)
def test_acceptance_criteria_stay_inside_their_subtask(criteria):
    first, _ = draft(f"# App\n## Login\nUsers log in.\n\n{criteria}- [ ] Locks after 3 tries\n## B\nText.\n").subtasks()
    assert first.title == "Login" and "Locks after 3 tries" in first.text


def test_nested_checkboxes_are_subtasks_unless_they_are_criteria():
    text = "# A\n## Work\n- [ ] Parent\n  - [x] Child\n- US-3: Pay\n  - Acceptance criteria:\n    - [ ] Receipt\n"
    assert titles(text) == ["Parent", "Parent: Child", "US-3: Pay"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Count words.\n\nPrint the total.\n", ["Count words", "Print the total"]),
        ("It should do this:\n- add\n- list\n", ["add", "list"]),
        ("# A\nOne.\n# B\nTwo.\n", ["A", "B"]),
        ("# T\n#### Deep\nOne.\n## Shallow\nTwo.\n", ["Deep", "Shallow"]),
        ("# メモ\n## 概要\n説明。\n## 機能\n- 検索\n- 共有\n", ["検索", "共有"]),
        ("# T\n## Needs\n| Id | Text |\n|-|-|\n| FR-1 | Add |\n| FR-2 | List |\n", ["FR-1: Add", "FR-2: List"]),
        ("# T\n## Needs\nFR-1: Add\nFR-2: List\n", ["FR-1: Add", "FR-2: List"]),
        ("#\xa0T\n##\xa0Features\n-\xa0[\xa0]\xa0Add\n-\xa0List\n", ["Add", "List"]),
        ("# Only a title\n", ["Only a title"]),
        ("# T\n## Overview\nA clock.\n", ["Overview"]),
    ],
)
def test_any_shape_of_prd_drafts(text, expected):
    assert titles(text) == expected


def test_only_stated_dependencies_are_drafted_and_never_a_loop():
    text = "# T\n## Needs\n- FR-1: Add. Depends on FR-2.\n- FR-2: List, after FR-1.\n- FR-3: Like FR-1.\n"
    assert sum(len(item.dependencies) for item in draft(text).subtasks()) == 1


LINES = [
    "# A",
    "## B",
    "#### ",
    "- [ ] x",
    "  - [x] y",
    "- FR-1: z",
    "```",
    "> q",
    "| a |",
    "|-|",
    "",
    "text",
    "---",
    "😀" * 150,
]


@given(st.lists(st.sampled_from(LINES), max_size=14))
def test_every_draft_is_strict(lines):
    assert titles("\n".join(["word", *lines]))


@needs_corpus
def test_real_documents_draft():
    paths = [*CORPUS.glob("projects/*/plan/0*/prd_snapshot.md"), *CORPUS.glob("specs/**/*.md")]
    assert all(titles(path.read_bytes().decode()) for path in sample(sorted(paths), every=5)) and paths


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("Send the list of firings to Dr. Green.", "Send the list of firings to Dr. Green"),
        ("Ship the glazes by U.S. Mail. It is cheap.", "Ship the glazes by U.S. Mail"),
        ("Compare gas kilns vs. Raku kilns.", "Compare gas kilns vs. Raku kilns"),
        ("Make it so that late pots are shown in red.", "Make it so that late pots are shown in red"),
        ("As a potter, I want a kiln, so that I can fire.", "As a potter, I want a kiln"),
    ],
)
def test_a_title_is_the_whole_first_sentence(line, title):
    assert titles(f"# Studio\n\n## Features\n\n- {line}\n") == [title]
