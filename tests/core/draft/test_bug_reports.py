import pytest

from planner.core.draft.bugs import bugfix_backlog, find_bugs
from planner.core.prd.parse import parse


def bugs(text):
    report = parse(text)
    found = find_bugs(report)
    return [item.title for item in bugfix_backlog(report, found).subtasks()] if found else []


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (
            "# QA\n## Summary\nTwo.\n## Minor: a typo\n### Expected\nNone.\n"
            "## Critical: a crash\nBoom.\n## What worked\nMost.",
            ["Critical: a crash", "Minor: a typo"],
        ),
        ("# QA\n## Minor issues\n- A typo\n## Critical issues\n- A crash\n", ["A crash", "A typo"]),
        (
            "## Bug 1: Typo\nSeverity: low\n## Bug 2: Slow\nSlow.\n## Bug 3: Crash\n**Severity**: High",
            ["Bug 3: Crash", "Bug 2: Slow", "Bug 1: Typo"],
        ),
        ("- [low] A typo\n- A crash (critical)\n- [x] A leak\n", ["A crash", "A typo"]),
        ("# Login fails\n## Steps to reproduce\n1. Log in\n## Expected\nIt works.\n", ["Login fails"]),
        ("# QA\n## Summary\nNo bugs found.\n## What worked\n- Lending\n", []),
        ("# QA\n\nAll tests passed.\n", []),
        ("# QA\n## Bugs\nNone.\n", []),
    ],
)
def test_the_worst_bug_comes_first_and_none_is_invented(report, expected):
    assert bugs(report) == expected


def test_a_report_without_headings_is_quoted_whole():
    report = parse("Booking fails.\n\nSteps:\n1. Pick a kiln\n2. Book\n")
    (bug,) = bugfix_backlog(report, find_bugs(report)).subtasks()
    assert "Pick a kiln" in bug.text
