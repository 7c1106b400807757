import pytest

from planner.core.draft.bugs import bugfix_backlog, find_bugs
from planner.core.draft.raw_reports import with_a_heading_for_each_bug
from planner.core.prd.parse import parse

PYTEST = """\
\x1b[1m=========== test session starts ===========\x1b[0m
test_kiln.py FF.
================= FAILURES =================
\x1b[31m________________ test_price ________________\x1b[0m
>       weigh()
_ _ _ _ _ _ _ _ _ _ _ _
E       assert 6 == 7
----------- Captured stdout call -----------
# a comment
```
______________ test_join[full] _____________
E       KeyError: 'head'
================== PASSES ==================
_________________ test_cool ________________
========= short test summary info ==========
FAILED test_kiln.py::test_price - assert 6 == 7
FAILED test_kiln.py::test_join[full] - KeyError: 'head'
======= 2 failed, 1 passed in 0.03s ========
"""
JEST_FILE = """\
 FAIL  src/kiln.test.ts (5.2 s)
  ● Console

    console.log
  ● kiln › price

    assert 6 == 7

  ● kiln › join

    KeyError: 'head'

"""
LOGS = {
    "pytest": PYTEST,
    "pytest's summary": PYTEST[PYTEST.index("FAILED") :],
    "unittest": "".join(
        f"{'=' * 70}\n{line}\n{'-' * 70}\n{error}\n\n"
        for line, error in [("FAIL: test_price (k.T)", "assert 6 == 7"), ("ERROR: test_join (k.T)", "KeyError: 'head'")]
    ),
    "jest": f"{JEST_FILE}Summary of all failing tests\n{JEST_FILE}Test Suites: 1 failed, 1 total\n",
    "vitest": "⎯⎯ Failed Tests 2 ⎯⎯\n\n FAIL  k.test.js > price\nassert 6 == 7\n- Expected\n⎯⎯[1/2]⎯\n\n"
    " FAIL  k.test.js > join\nKeyError: 'head'\n⎯⎯[2/2]⎯\n",
    "mocha": "  kiln\n    1) price\n    2) join\n\n  0 passing (5ms)\n  2 failing\n\n"
    "  1) kiln\n       price:\n     assert 6 == 7\n\n  2) kiln\n       join:\n     KeyError: 'head'\n",
    "tap": "TAP version 13\n# Subtest: price\nnot ok 1 - price\n  assert 6 == 7\nok 2 - cool\n"
    "not ok 3 - join\n  KeyError: 'head'\n1..3\n",
    "cargo": "running 2 tests\n\nfailures:\n\n---- k::price stdout ----\nassert 6 == 7\n\n---- k::join stdout ----\n"
    "KeyError: 'head'\n\nfailures:\n    k::join\n\ntest result: \x1b[31mFAILED\x1b(B\x1b[m. 2 failed\n",
    "go": "=== RUN   Test_price\n    assert 6 == 7\n--- FAIL: Test_price (0.00s)\n--- FAIL: TestQueue (0.00s)\n"
    "    --- FAIL: TestQueue/join (0.00s)\n        KeyError: 'head'\nFAIL\n",
}
DOOR = "the door stays locked after a firing"
BILL = "the bill shows grams for a heavy load"


def bugs(text):
    report = parse(with_a_heading_for_each_bug(text))
    return bugfix_backlog(report, find_bugs(report)).subtasks() if report.units else []


@pytest.mark.parametrize("runner", LOGS)
def test_each_failing_test_is_a_bug_with_its_own_error(runner):
    price, join = bugs(LOGS[runner])
    assert "price" in price.title and "6 == 7" in price.text and "head" not in price.text
    assert "join" in join.title and "KeyError: 'head'" in join.text and "6 == 7" not in join.text
    assert "\x1b" not in price.text + join.text


def test_a_log_that_names_no_failing_test():
    assert bugs("=== test session starts ===\n\n=== 3 passed in 0.1s ===\n") == []
    (bug,) = bugs("./kiln.go:3: undefined: Price\nFAIL\tkiln [build failed]\n")
    assert "undefined: Price" in bug.text


def test_what_a_person_wrote_above_a_log_is_in_each_bug():
    assert ["only on Windows" in bug.text for bug in bugs(f"These fail only on Windows:\n\n{PYTEST}")] == [True, True]


@pytest.mark.parametrize(
    "report",
    [
        f"## Issue 1: Prices\n\n{JEST_FILE}",
        f"Prices are wrong.\n\n```\n{JEST_FILE}```\n",
        "The door jams, though all is green:\n\n3 passed in 0.1s\n",
        "● The door jams\n● The bill is wrong\n",
        "# Door\n\nThe door stays locked after a firing.\n\nIt should open at 50 degrees.\n\nI use the east kiln.\n",
        "First, open the booking page.\n\nSecond, press Book twice.\n\nFinally, the page shows two bookings.\n",
        "The door should open when cool.\n\nExpected: a green lamp should show.\n\nActual: nothing.\n",
        "# Bugs\n\nI found some problems today.\n\n- The door jams\n- The bill is wrong\n\nPlease look at them soon.\n",
    ],
)
def test_other_reports_stay_as_they_are(report):
    assert with_a_heading_for_each_bug(report) == report


@pytest.mark.parametrize(
    "report",
    [
        f"# QA\n\nThere are two problems.\n\nFirstly, {DOOR}.\n\n1. Fire\n2. Wait\n\nSecondly, {BILL}.\n\nThanks!\n",
        f"Hi,\n\nI hit a couple of issues.\n\n{DOOR}.\n\nIt opens next day.\n\n{BILL}.\n",
        f"# QA\n\n## Summary\n\nPoor.\n\n## Bugs\n\n{DOOR}.\n\n{BILL}.\n",
        f"**Bug 1:** {DOOR}.\n\nExpected: it opens.\n\n**Bug 2:** {BILL}.\n",
        f"{DOOR}.\n\nAnother problem is that {BILL}.\n",
        f"{DOOR}.\n\nAlso, {BILL}.\n",
        f"Seen on Monday evening.\n\nFirst, {DOOR}.\n\nSecond, {BILL}.\n",
        f"{DOOR}. It should open.\n\n{BILL}. It should show kilos.\n",
    ],
)
def test_prose_is_split_where_it_turns_to_another_bug(report):
    door, bill = bugs(report)
    assert (door.title.lower(), bill.title.lower()) == (f"bug 1: {DOOR}", f"bug 2: {BILL}")
    assert "grams" not in door.text and "locked" not in bill.text


def test_the_log_is_kept_as_given_and_a_second_run_of_it_resumes(shed):
    shed.write("log.txt", PYTEST.replace("\n", "\r\n").encode())
    made = shed.json("bugfix", "log.txt")
    assert shed.read(f"{made['path']}/TEST_RESULTS.md") == PYTEST
    assert shed.codes() == []
    shed.write("log.txt", PYTEST.replace("0.03s", "0.04s"))
    assert shed.json("bugfix", "log.txt")["action"] == "resumed"
